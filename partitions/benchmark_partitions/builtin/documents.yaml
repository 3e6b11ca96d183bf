# Two models, two invented documents, nine questions on each and four strategies: 144 attempts.
suites:
  manuals:
    kind: documents
    data: sample:manuals
    tasks: sample:manuals-tasks.yaml
    stores: each
    context_budget: 300
models:
  granite: {embedded: ibm-granite/granite-4.0-350m}
  smollm: {embedded: HuggingFaceTB/SmolLM2-360M-Instruct}
roles: {selector: granite}  # the open questions are scored once you name a stronger model as `judge`
strategies: [none, full, selected, compressed]
harnesses: [direct]
devices:
  local: {context_window: 4096}
