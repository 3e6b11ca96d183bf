# The sample at two lengths of history: 12 questions and four strategies, 96 attempts.
suites:
  chats:
    kind: conversations
    data: sample:chats.jsonl
    tasks: sample:chats-tasks.yaml
    scales: [1200, 2000]
    limit: 12
    context_budget: 400
models:
  granite: {embedded: ibm-granite/granite-4.0-350m}
strategies: [full, lookup, files, files-free]
harnesses: [direct]
devices:
  local: {context_window: 4096}
