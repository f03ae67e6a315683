# Each target sets up what it needs in .venv, given only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run demo test lint reference

run: .venv/.installed
	@$(BIN)/dormouse $(ARGS)

# A chat with the fictional memory in data/, on a copy that is deleted afterwards.
demo: .venv/.installed
	@home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && cp -R data/. "$$home" && \
		$(BIN)/dormouse --home "$$home" chat

test: .venv/.developing
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/.developing
	$(BIN)/python -m tests.release.reference > docs/reference.md

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Dormouse needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	@echo "Installing into .venv. The first time, this takes a few minutes." >&2
	@$(PYTHON) -m venv .venv
	@$(PIP) --editable .
	@touch $@

.venv/.developing: .venv/.installed
	@$(PIP) --editable '.[dev,voice]'
	@touch $@
