PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SHELL := bash
.SHELLFLAGS := -o pipefail -c

.PHONY: demo test lint

demo: $(VENV)/base-installed
	$(BIN)/udgraph parse examples/sample.txt | $(BIN)/udgraph show

test: $(VENV)/test-installed
	$(BIN)/pytest -n 2

lint: $(VENV)/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/base-installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e .
	touch $@

# PyTorch goes first, at the version that the bundled models were trained with.
$(VENV)/test-installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet -e ".[test]" $(addprefix -e ,$(wildcard packages/*))
	touch $@
