# What to keep in eight slots: eight policies, on ten generated episodes at each of three difficulties.
suites:
  retention: {kind: retention}
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 32}
