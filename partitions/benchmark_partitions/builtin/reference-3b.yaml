# The first few of `reference`'s questions, with a 3B model. Run `ctxbench fetch` first.
suites:
  wikisql:
    kind: records
    data: public:wikisql
    split: held-out
    limit: 16
    context_budget: 300
    strategies: [none, bm25, sql, auto]
  wtq:
    kind: records
    data: public:wtq
    split: held-out
    limit: 16
    context_budget: 300
    strategies: [none, bm25, sql, auto]
  spider:
    kind: records
    data: public:spider
    split: held-out
    limit: 16
    context_budget: 300
    strategies: [none, bm25, sql, auto]
  databench:
    kind: records
    data: public:databench
    split: held-out
    limit: 16
    context_budget: 300
    strategies: [none, bm25, sql, auto]
  hotpotqa:
    kind: documents
    data: public:hotpotqa
    split: held-out
    limit: 16
    context_budget: 300
    strategies: [none, bm25, rerank]
  nq:
    kind: documents
    data: public:nq
    split: held-out
    limit: 16
    context_budget: 300
    strategies: [none, bm25, rerank]
  locomo:
    kind: conversations
    data: public:locomo
    history: conv-26
    open_tasks: false
    limit: 16
    context_budget: 300
    strategies: [none, bm25, rerank]
  weather:
    kind: series
    data: public:weather
    last: 365
    tasks_per_behaviour: 20
    limit: 16
    context_budget: 300
    strategies: [none, bm25, auto]
  buses:
    kind: records
    data: public:buses
    scales: [1000]
    tasks_per_behaviour: 8
    reworded: true
    limit: 16
    context_budget: 300
    strategies: [none, bm25, auto]
models:
  smollm3: {embedded: HuggingFaceTB/SmolLM3-3B, max_output: 128}
harnesses: [direct]
devices:
  1core-4gb: {cores: 1, ram: 4GB, context_window: 2048}
