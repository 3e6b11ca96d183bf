# A sweep of bm25 on 24 held-out WikiSQL questions, with the embedded model.
suites:
  wikisql: {kind: records, data: ../../../shared/data/people/wikisql/questions.jsonl, split: held-out, limit: 24}
strategies:
  - bm25: {top_k: [1, 3], context_budget: [150, 300]}
harnesses: [direct]
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 128}
race: true
