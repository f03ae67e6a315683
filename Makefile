# Each target sets up what it needs in .venv, given only Python 3.11 to 3.14.
PYTHON ?= python3
# On Linux, pip's usual torch brings 3 GB of CUDA. Set this empty to take that one anyway.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

BIN := .venv/bin
PIP := $(BIN)/python -m pip
INSTALL := $(PIP) install --prefer-binary --no-compile --constraint constraints.txt
# On every core, which pip's own byte-compiling is not. A library's file may fail to compile.
COMPILE := $(BIN)/python -m compileall -qq -j0 -x '/tests?/' .venv/lib dormouse || true
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=auto --dist=worksteal

.PHONY: bench-code bench-injection run demo test quick soak lint reference screenshot messages interpreter

run: .venv/.installed
	@$(BIN)/dormouse $(ARGS)

# A chat with the fictional memory in data/, on a copy that is deleted afterwards.
demo: .venv/.installed
	@home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && cp -R data/. "$$home" && \
		$(BIN)/dormouse --home "$$home" chat

test: .venv/.developing
	$(PYTEST) $(ARGS)

quick: .venv/.developing
	$(PYTEST) -m 'not slow and not soak' $(ARGS)

soak: .venv/.developing
	$(PYTEST) -m soak $(ARGS)

lint: .venv/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

reference: .venv/.developing
	$(BIN)/python -m tests.release.reference > docs/reference.md

# The README's picture. It needs Chromium on PATH.
screenshot: .venv/.developing
	$(BIN)/python -m tests.view.browser

messages: .venv/.developing
	$(BIN)/python -m tests.release.messages

bench-code: .venv/.developing
	@$(INSTALL) --quiet jedi==0.20.2 >&2
	$(BIN)/python -m benchmarks.code_graph .venv/bench-code $(ARGS)

bench-injection: .venv/.developing .venv/agentdojo/.installed
	$(BIN)/python -m benchmarks.injection .venv/agentdojo/bin/python $(ARGS)

# An environment of its own, since it needs other versions of libraries that Dormouse uses.
.venv/agentdojo/.installed: .venv/.python
	@$(PYTHON) -m venv .venv/agentdojo
	@.venv/agentdojo/bin/python -m pip install --quiet agentdojo==0.1.35 >&2
	@touch $@

.venv/.installed: pyproject.toml constraints.txt .venv/.python
	@echo "Installing into .venv. The first time, this takes a few minutes." >&2
	@if [ "$$(uname)" = Linux ] && [ -n "$(TORCH_INDEX)" ] && \
		! $(PIP) config list | grep -E '\.(index-url|extra-index-url|find-links|no-index)=' >/dev/null; then \
		$(INSTALL) --no-deps --index-url $(TORCH_INDEX) torch >&2 || { \
			echo "torch's CPU build could not be fetched. Check the network, or take the" \
				"3 GB build with: make TORCH_INDEX=" >&2; exit 1; }; \
	fi
	@$(INSTALL) --editable '.$(EXTRAS)' >&2
	@$(COMPILE)
	@touch $@

# Set for its prerequisite too, so that a first install resolves the packages only once.
.venv/.developing: EXTRAS := [dev,voice]
.venv/.developing: .venv/.installed
	@$(INSTALL) --quiet --editable '.$(EXTRAS)' >&2
	@$(COMPILE)
	@touch $@

# Names the interpreter that made .venv. Asking for another one, as in `make PYTHON=python3.12`,
# makes it anew.
.venv/.python: $(if $(filter file,$(origin PYTHON)),,interpreter)
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and \
		"Dormouse needs Python 3.11 to 3.14. Name one, as in: make PYTHON=python3.12")'
	@wanted=$$($(PYTHON) -c 'import sys; print(sys.base_prefix, sys.version_info[:2])') && \
	if [ "$$wanted" != "$$(cat $@ 2>/dev/null)" ]; then \
		$(PYTHON) -m venv --clear .venv && echo "$$wanted" > $@; \
	fi
