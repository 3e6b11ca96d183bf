# LongMemEval-S with a hosted model. Run `ctxbench plan` on it first: it builds notes for every question.
suites:
  longmemeval:
    kind: conversations
    data: ../../../shared/data/conversations/longmemeval_s_dev.json.gz
    context_budget: 2000
models:
  hosted:
    litellm: openai/gpt-4.1-mini
    price: {input: 0.40, cached_input: 0.10, output: 1.60}
    max_output: 1024
    concurrency: 8
roles: {selector: hosted, judge: hosted}
strategies: [full, lookup, files, files-free]
harnesses: [direct]
budget: {usd: 350}
