load_from:
  - python_module: {module_name: benchmark_assets.pipeline.definitions, location_name: ctxbench}
