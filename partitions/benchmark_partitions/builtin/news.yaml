# Four ways to process a news feed, between the floor and the ceiling. The sample is invented.
suites:
  news:
    kind: records
    data: sample:harborview-news.rss
    scales: [60]
    context_budget: 400
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 512}
strategies: [none, rules, extract, compressed, agentic, oracle]
harnesses: [direct]
devices:
  local: {context_window: 4096}
