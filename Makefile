PYTHON ?= python3
# Where to get PyTorch, such as its CPU-only index. By default pip decides.
TORCH_INDEX ?=

BIN := .venv/bin
READY := .venv/.installed
NODE_READY := node_modules/.installed

.PHONY: demo test lint wheel-check

demo: $(READY)
	$(BIN)/pubsift demo

# Hundreds of tests start the command, which would compile it anew where Python caches no bytecode.
test: $(READY)
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest

lint: $(READY) $(NODE_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

wheel-check: $(READY)
	TORCH_INDEX='$(TORCH_INDEX)' bash .ci/check-wheel

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet torch==2.13.0 $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX))
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

$(NODE_READY): package.json package-lock.json
	npm ci --no-audit --no-fund
	touch $@
