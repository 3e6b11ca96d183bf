# The built-in `code` study with the 3B model, on three tasks: 6 attempts.
suites:
  code: {kind: code, data: sample:code, tasks_per_behaviour: 2, limit: 3}
models:
  smollm3: {embedded: HuggingFaceTB/SmolLM3-3B, max_output: 160}
strategies: [shell, code-tools]
devices:
  local: {context_window: 4096}
token_allowance: 6000
