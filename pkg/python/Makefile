# The development environment is .venv. It uses Python 3.10, the oldest that the package supports, if that is installed.
PYTHON ?= $(shell PYENV_VERSION=3.10 python3.10 -c 'import sys; print(sys.executable)' 2>/dev/null || echo python3)
COUNTERSIGN_BIN ?= $(abspath ../../bin/countersign)
export COUNTERSIGN_BIN

BIN = .venv/bin
SOURCES = . ../../examples/refund.py ../../examples/payments

.PHONY: install generate check test

install: .venv/installed

.venv/installed: requirements-dev.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --requirement requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	touch $@

generate: install
	$(BIN)/python scripts/generate.py ../../contracts/openapi.json src/countersign

check: install
	fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && \
	$(BIN)/python scripts/generate.py ../../contracts/openapi.json "$$fresh" && \
	for file in api.py types.py; do \
		diff -u src/countersign/$$file "$$fresh/$$file" || { echo "run make -C pkg/python generate"; exit 1; }; \
	done
	$(BIN)/ruff check --config pyproject.toml $(SOURCES)
	$(BIN)/ruff format --config pyproject.toml --check $(SOURCES)
	$(BIN)/mypy src scripts tests/typed.py $(filter-out .,$(SOURCES))

test: install
	$(BIN)/pytest -q
