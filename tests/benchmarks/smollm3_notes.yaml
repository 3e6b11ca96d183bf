# notes.yaml at its shorter history, with the 3B model as writer and reader: 10 attempts.
suites:
  chats:
    kind: conversations
    data: sample:chats.jsonl
    tasks: sample:chats-tasks.yaml
    scales: [1200]
    limit: 5
    context_budget: 400
models:
  smollm3: {embedded: HuggingFaceTB/SmolLM3-3B}
strategies: [lookup, files]
harnesses: [direct]
devices:
  local: {ram: 4GB, context_window: 4096}
