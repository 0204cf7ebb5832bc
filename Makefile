PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# Empty until the versions have been pinned.
PINS := $(wildcard constraints.txt)

.PHONY: install demo test bench

install: $(INSTALLED)

$(INSTALLED): pyproject.toml $(PINS)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "driftpanel needs Python 3.11 or later; try: make PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(PINS:%=--constraint %) --editable '.[dev]'
	$(BIN)/python -m monitor.privacy.models
	@touch $@

demo: install
	$(BIN)/driftpanel demo

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# DATA is the folder that holds the public data sets.
bench: install
	$(BIN)/python -m benchmarks.intake
