PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint develop reader

# Pass options like this: make run ARGS="--offline --port 9000"
run: .venv/run-installed
	$(BIN)/cutline models prepare
	$(BIN)/cutline serve $(ARGS)

test: develop
	$(BIN)/cutline models prepare
	$(BIN)/pytest -n 3 --dist loadfile $(ARGS)

lint: develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm install --no-package-lock --no-audit --no-fund
	npm run check

# Retrains the caption reader: see training/README.md.
reader: develop
	$(BIN)/python -m cutline_export.reader train training
	$(BIN)/python -m cutline_export.recipes reader
	$(BIN)/cutline models prepare
	$(BIN)/python -m benchmarks.posts $(DATA) posts tweets reworded 5pils --part development --write-only --folder build/cases
	$(BIN)/python -m cutline_export.reader calibrate training build/cases/*.jsonl

develop: .venv/develop-installed

$(BIN)/python:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("Cutline needs Python 3.11 to 3.14. Name one, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/run-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --no-cache-dir -e .
	touch $@

.venv/develop-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[export,dev]"
	touch $@ .venv/run-installed
