# The generated episodes of retention_model.yaml, where the 350M model only ever added, with the 3B model.
suites:
  generated: {kind: retention, episodes: 1}
models:
  smollm3: {embedded: HuggingFaceTB/SmolLM3-3B, max_output: 32}
strategies: [keep-first, keywords, model, oracle]
