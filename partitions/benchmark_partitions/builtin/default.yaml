# What should reach a 350M model on a small device, to answer questions on a table of 180 walking trails?
# The table is invented and a model wrote the 24 questions, so the pick is provisional.
suites:
  records:
    kind: records
    data: sample:trails.csv
    tasks: sample:trails-tasks.yaml
    context_budget: 200
models:
  granite: {embedded: ibm-granite/granite-4.0-350m}
# No data; the whole table; plain search; the model writes SQL; rules write it where they can.
strategies: [none, full, bm25, sql, auto]
harnesses: [langgraph]
devices:
  2core-2gb: {cores: 2, ram: 2GB, context_window: 2048}
race: true
