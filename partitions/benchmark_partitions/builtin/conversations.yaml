# Five months of invented chats at two lengths, 25 questions and six strategies: 300 attempts.
# The shorter history is about 1,200 tokens, so the usual context budget of 2,000 would hold all of it.
suites:
  chats:
    kind: conversations
    data: sample:chats.jsonl
    tasks: sample:chats-tasks.yaml
    scales: [1200, 3500]
    context_budget: 400
models:
  granite: {embedded: ibm-granite/granite-4.0-350m}
strategies: [none, full, recent, bm25, lookup, oracle]
harnesses: [direct]
devices:
  local: {context_window: 4096}
