# The same questions on LangGraph and OpenClaw. Each suite has one store, since OpenClaw starts once for each.
# ctxbench run tests/benchmarks/harnesses.yaml takes about half an hour on two cores. XQuAD is by Google DeepMind
# (CC BY-SA 4.0).
suites:
  xquad:
    kind: documents
    data: ../../../shared/data/documents/xquad.en.json
    stores: one
    documents: 2
    limit: 16
    context_budget: 300
    strategies: [none, full, selected, compressed]
  records:
    kind: records
    data: sample:harborview
    scales: [1000]
    strategies: [lookup]
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 128}
  # The same model on a server of its own, so that answering does not push the articles out of its cache.
  selector: {embedded: ibm-granite/granite-4.0-350m, max_output: 768}
roles: {selector: selector}
answer_with: [granite]
harnesses: [langgraph, openclaw]
devices:
  local: {context_window: 8192}
