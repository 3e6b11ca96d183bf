# Four ways to process a year of daily weather, between the floor and the ceiling. The sample is invented.
suites:
  weather:
    kind: series
    data: sample:harborview-weather.csv
    last: 365
    context_budget: 400
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 512}
strategies: [none, rules, extract, compressed, agentic, oracle]
harnesses: [direct]
devices:
  local: {context_window: 4096}
