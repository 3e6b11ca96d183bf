# The policies that need no language model: ctxbench run tests/benchmarks/retention_policies.yaml
suites:
  public: {kind: retention, data: ../../../shared/data/retention/episodes.json}
  generated: {kind: retention, episodes: 100}
strategies: [random, keep-first, keep-latest, keywords, embeddings, oracle]
