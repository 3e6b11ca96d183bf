# Five kinds of data, two models and two devices. Each suite has more tasks than its `limit` asks.
seed: 47
suites:
  records:
    kind: records
    data: sample:harborview
    scales: [1000]
    tasks_per_behaviour: 6
    reworded: true
    limit: 24
    context_budget: 300
    strategies: [none, full, bm25, hybrid, lookup, oracle]
  series:
    kind: series
    data: sample:harborview-weather.csv
    last: 365
    tasks_per_behaviour: 10
    limit: 24
    context_budget: 300
    strategies: [none, full, rules, extract, agentic, oracle]
  news:
    kind: records
    data: sample:harborview-news.rss
    scales: [60]
    tasks_per_behaviour: 12
    limit: 24
    context_budget: 300
    strategies: [none, bm25, rules, extract, lookup, oracle]
  documents:
    kind: documents
    data: sample:reference/documents
    tasks: sample:reference/documents-tasks.yaml
    stores: each
    limit: 24
    context_budget: 300
    strategies: [none, full, bm25, hybrid, lookup, oracle]
  conversations:
    kind: conversations
    data: sample:reference/chats.jsonl
    tasks: sample:reference/chats-tasks.yaml
    limit: 24
    context_budget: 300
    strategies: [none, full, bm25, hybrid, lookup, oracle]
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 128}
  smollm: {embedded: HuggingFaceTB/SmolLM2-135M-Instruct, max_output: 64}
roles: {selector: granite}
harnesses: [direct]
devices:
  2core-512mb: {cores: 2, ram: 512MB, context_window: 2048}
  2core-2gb: {cores: 2, ram: 2GB, context_window: 4096}
runs_on: {smollm: [2core-512mb]}
