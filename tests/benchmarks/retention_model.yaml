# The language-model policies, on the first episodes of each source, beside three others on the same ones.
# Granite 4.0 350M chose `add` at 167 of 169 blind steps, so it scored as keep-first does: 0.79 on the public episodes
# and 0.04 on the generated ones. Neither feedback nor the fallback changed a score.
suites:
  public: {kind: retention, data: ../../../shared/data/retention/episodes.json, limit: 9}
  generated: {kind: retention, episodes: 1}
  feedback:
    kind: retention
    data: ../../../shared/data/retention/episodes.json
    limit: 9
    feedback: true
    strategies: [model]
models:
  granite: {embedded: ibm-granite/granite-4.0-350m, max_output: 32}
strategies: [keep-first, keywords, model, model-fallback, oracle]
