# For `python tests/benchmarks/judge_agreement.py tests/benchmarks/smollm3_judge.yaml`, which reads only the model.
suites:
  records: {kind: records, data: "sample:harborview"}
models:
  smollm3: {embedded: HuggingFaceTB/SmolLM3-3B}
