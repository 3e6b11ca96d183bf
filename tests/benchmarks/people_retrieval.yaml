# What reaches the model on all six sets: ctxbench run tests/benchmarks/people_retrieval.yaml --no-models
suites:
  wikisql: {kind: records, data: ../../../shared/data/people/wikisql/questions.jsonl, split: held-out, limit: 300, context_budget: 300}
  wtq: {kind: records, data: ../../../shared/data/people/wtq/questions.jsonl, split: held-out, limit: 300, context_budget: 300}
  spider: {kind: records, data: ../../../shared/data/people/spider/questions.jsonl, split: held-out, limit: 300, context_budget: 300}
  databench: {kind: records, data: ../../../shared/data/people/databench/questions.jsonl, split: held-out, limit: 300, context_budget: 300}
  hotpotqa: {kind: documents, data: ../../../shared/data/people/hotpotqa/questions.jsonl, split: held-out, limit: 300, context_budget: 300}
  nq: {kind: documents, data: ../../../shared/data/people/nq/questions.jsonl, split: held-out, limit: 300, context_budget: 300}
answer_with: []
