# Retrieval at three scales, and the embedded model's answers at one. The data is an invented bus network.
# `--data` with no study's name is tried with these settings, which suit any records.
suites:
  records:
    kind: records
    data: sample:harborview
    scales: [250, 1000, 5000]
    answer_scales: [1000]
models:
  granite: {embedded: ibm-granite/granite-4.0-350m}
harnesses: [langgraph]
devices:
  local: {context_window: 4096}
race: true
