# What fits where: two models, three strategies and three sets of limits on this machine, on 12 tasks.
suites:
  records:
    kind: records
    data: sample:harborview
    scales: [1000]
    tasks_per_behaviour: 2
    context_budget: 300
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 64, context_window: 2048}
  smollm: {embedded: HuggingFaceTB/SmolLM2-135M-Instruct, max_output: 64, context_window: 2048}
strategies: [none, bm25, lookup]
harnesses: [direct]
devices: [1core-512mb, 1core-1gb, 2core-2gb]
