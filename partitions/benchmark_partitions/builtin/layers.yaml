# What a runtime and a memory add to the embedded model: 18 templates, two variants of each, and five arms.
suites:
  layers: {kind: layers}
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 128}
harnesses: [direct, langgraph]
devices:
  local: {context_window: 4096}
