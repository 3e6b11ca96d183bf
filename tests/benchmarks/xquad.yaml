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
  # The same model on a server of its own, so that answering does not push an article out of its cache.
  selector: {embedded: ibm-granite/granite-4.0-350m, max_output: 512}
roles: {selector: selector}
answer_with: [granite]
strategies: [none, full, selected, compressed, lookup, oracle]
harnesses: [direct]
devices:
  local: {context_window: 4096}
