PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow lint install openenv

run: install
	$(BIN)/ctxbench run $(ARGS)

# The tests start hundreds of processes, which would each compile the source again. They also wait a lot.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n 3 --dist loadfile --no-loadscope-reorder

test: install
	$(PYTEST) -m 'not slow' $(ARGS)

test-slow: install
	$(PYTEST) -m slow $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

install: .venv/installed

# OpenEnv's client, for one test. Its pins clash with ours, and it needs few of its dependencies.
openenv: install
	$(BIN)/uv venv -q --allow-existing --python $(BIN)/python .venv/openenv
	$(BIN)/uv pip install -q --native-tls --python .venv/openenv fastapi==0.168.5 fastmcp==3.4.17 requests websockets
	$(BIN)/uv pip install -q --native-tls --python .venv/openenv --no-deps openenv==0.10.0

# `dagster asset` does not read workspace.yaml, so `activate` tells it where the definitions are.
.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("ctxbench needs Python 3.11 or later. Set PYTHON, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt uv
	$(BIN)/uv pip install -q --native-tls --compile-bytecode --python $(BIN)/python -c constraints.txt -e '.[dev]'
	printf 'export DAGSTER_CLI_ASSET_%s_MODULE_NAME=benchmark_assets.pipeline.definitions\n' MATERIALIZE LIST >> $(BIN)/activate
	touch $@
