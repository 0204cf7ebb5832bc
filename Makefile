PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
EXTRAS := aws,azure,google,dev
PIP := -m pip install --quiet --disable-pip-version-check

.PHONY: install demo test bench round-trips pins

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "driftpanel needs Python 3.11 or later; try: make PYTHON=python3.11" >&2; exit 1; }
	@echo "Installing into .venv; this takes a minute or two."
	$(PYTHON) -m venv .venv
	$(BIN)/python $(PIP) --no-compile --constraint constraints.txt --editable '.[$(EXTRAS)]'
	@# pip would compile on one core. As with pip, a package's stray file that does not compile is no error.
	-$(BIN)/python -m compileall -qq -j 0 .venv/lib alerts detectors monitor
	$(BIN)/python -m monitor.privacy.models
	@touch $@

demo: install
	$(BIN)/driftpanel demo

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@# Many tests wait for a lease, a time-out or a server, so even two cores keep three workers busy.
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

# `make bench DATA=FOLDER` runs them all, and `make bench-race` runs one. See docs/benchmarks.md.
PLAIN := false_pages paging_causes paging paging_replies estimates tripwire guarantee round_trip.report formats \
	litellm_proxy oncall reports intake daemon llama redacted_prompts
USE_DATA := race backtest checks rehearse compare judge redaction commands
NEED_DATA := answers real_routes tripwire_llama starts
BENCHMARKS := $(PLAIN) $(USE_DATA) $(if $(DATA),$(NEED_DATA))

# One that fails does not cost the others their hours.
bench:
	$(MAKE) --keep-going $(BENCHMARKS:%=bench-%)

bench-%: .tools/bench/installed
	OMP_NUM_THREADS=1 LITELLM=$(CURDIR)/.tools/litellm/bin/litellm \
		.tools/bench/bin/python -m benchmarks.$* $(if $(filter $*,$(PLAIN)),,$(DATA))

bench-litellm_proxy: .tools/litellm/bin/litellm

# Records tests/data/round_trip again. Needs Node and npm as well.
round-trips: .tools/bench/installed $(patsubst %,.tools/round_trip/%/installed,tracers litellm node)
	.tools/bench/bin/python -m benchmarks.round_trip.record

# The peers and the proxy bring many packages of their own, so each gets an environment apart.
.tools/bench/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .tools/bench
	.tools/bench/bin/python $(PIP) --constraint constraints.txt --editable '.[$(EXTRAS),bench]'
	@touch $@

.tools/litellm/bin/litellm:
	$(PYTHON) -m venv .tools/litellm
	.tools/litellm/bin/python $(PIP) 'litellm[proxy]==1.108.22'

.tools/round_trip/%/installed: benchmarks/round_trip/environments/%.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python $(PIP) --requirement $<
	@touch $@

.tools/round_trip/node/installed: benchmarks/round_trip/environments/package.json
	mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && npm install --silent --no-audit --no-fund --ignore-scripts
	@touch $@

pins:
	uv pip compile pyproject.toml --extra $(EXTRAS) --universal --python-version 3.11 --no-header --no-annotate \
		--quiet --output-file constraints.txt
	@# A constraint binds only what is installed, so its platform markers say nothing.
	sed -i.bak 's/ ;.*//' constraints.txt && rm constraints.txt.bak
