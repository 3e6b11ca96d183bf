# 60 XQuAD questions from 20 articles, each article its own store.
suites:
  xquad:
    kind: documents
    data: ../../../shared/data/documents/xquad.en.json
    stores: each
    documents: 20
    limit: 60
    context_budget: 300
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 512}
strategies: [none, full, selected, compressed, lookup, oracle]
harnesses: [direct]
devices:
  local: {context_window: 4096}
