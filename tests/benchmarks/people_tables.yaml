# People's questions about tables: the held-out parts, with the embedded model.
suites:
  wikisql: {kind: records, data: ../../../shared/data/people/wikisql/questions.jsonl, split: held-out, limit: 150, context_budget: 300}
  wtq: {kind: records, data: ../../../shared/data/people/wtq/questions.jsonl, split: held-out, limit: 150, context_budget: 300}
  spider: {kind: records, data: ../../../shared/data/people/spider/questions.jsonl, split: held-out, limit: 150, context_budget: 300}
  databench: {kind: records, data: ../../../shared/data/people/databench/questions.jsonl, split: held-out, limit: 150, context_budget: 300}
strategies: [none, bm25, lookup, rules, sql, auto]
harnesses: [direct]
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 128}
