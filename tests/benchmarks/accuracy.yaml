# The real model on 120 tasks. docs/benchmarks.md has the commands and the results.
suites:
  rutgers:
    kind: records
    data: ../../../shared/data/gtfs/rutgers-2025
    scales: [5000]
    tasks_per_behaviour: 20
strategies: [keyword, bm25, lookup, oracle]
devices:
  local: {context_window: 4096}
seed: 200
