# The policies that need no language model: ctxbench run tests/benchmarks/retention_policies.yaml
# The 24 public episodes are those of the GitHub repository Gnanu-drive/Long_Horizon_Memory. Most are short and mostly
# relevant, so a policy that reads nothing passes 18. Mean scores, on them and on the 300 generated ones:
#   random 0.23, 0.10; keep-first 0.70, 0.12; keep-latest 0.70, 0.15; keywords 0.69, 0.12; embeddings 0.58, 0.30;
#   oracle 0.96, 0.94. `embeddings` sees the topic, but not whose fact a message is.
suites:
  public: {kind: retention, data: ../../../shared/data/retention/episodes.json}
  generated: {kind: retention, episodes: 100}
strategies: [random, keep-first, keep-latest, keywords, embeddings, oracle]
