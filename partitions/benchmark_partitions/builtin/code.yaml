# A shell against structural tools, on a generated repository: two tasks of each of five types, three strategies.
suites:
  code: {kind: code, data: sample:code, tasks_per_behaviour: 2}
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 160}
devices:
  local: {context_window: 4096}
token_allowance: 6000
