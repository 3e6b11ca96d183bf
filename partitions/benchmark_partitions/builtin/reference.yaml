# People's questions from public sets, a series and a bus feed, with a 350M model. Run `ctxbench fetch` first.
suites:
  wikisql:
    kind: records
    data: public:wikisql
    split: held-out
    limit: 100
    context_budget: 300
    strategies: [none, bm25, lookup, sql, auto]
  wtq:
    kind: records
    data: public:wtq
    split: held-out
    limit: 100
    context_budget: 300
    strategies: [none, bm25, lookup, sql, auto]
  spider:
    kind: records
    data: public:spider
    split: held-out
    limit: 100
    context_budget: 300
    strategies: [none, bm25, sql, auto]
  databench:
    kind: records
    data: public:databench
    split: held-out
    limit: 100
    context_budget: 300
    strategies: [none, bm25, sql, auto]
  hotpotqa:
    kind: documents
    data: public:hotpotqa
    split: held-out
    limit: 100
    context_budget: 300
    strategies: [none, bm25, lookup, rerank]
  nq:
    kind: documents
    data: public:nq
    split: held-out
    limit: 100
    context_budget: 300
    strategies: [none, bm25, lookup, rerank]
  locomo:
    kind: conversations
    data: public:locomo
    history: conv-26
    open_tasks: false
    limit: 100
    context_budget: 300
    strategies: [none, bm25, lookup, rerank]
  weather:
    kind: series
    data: public:weather
    last: 365
    tasks_per_behaviour: 20
    limit: 100
    context_budget: 300
    strategies: [none, bm25, rules, auto]
  buses:
    kind: records
    data: public:buses
    scales: [1000]
    tasks_per_behaviour: 8
    reworded: true
    limit: 100
    context_budget: 300
    strategies: [none, bm25, lookup, auto]
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 128}
harnesses: [direct]
devices:
  1core-1gb: {cores: 1, ram: 1GB, context_window: 2048}
