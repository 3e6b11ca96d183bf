# Four ways to process this machine's own sensors, between the floor and the ceiling.
suites:
  sensors:
    kind: series
    data: {source: sensors}
    context_budget: 400
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 512}
strategies: [none, rules, extract, compressed, agentic, oracle]
harnesses: [direct]
devices:
  local: {context_window: 4096}
