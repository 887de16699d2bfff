PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
INSTALL := $(PIP) install $(PIP_OPTIONS) -c constraints.txt
# Between them these use every dependency.
CORE_TESTS ?= tests/compatibility tests/ledger/store tests/ledger/decisions tests/ledger/signing \
	tests/ledger/admin/test_approvals.py tests/cli/readers tests/cli/render \
	tests/cli/server/test_bad_weather.py tests/cli/server/workbench/test_forms.py \
	--ignore tests/ledger/decisions/test_taking_back.py \
	--ignore tests/cli/readers/test_fuzz.py --ignore tests/compatibility/test_released_manual.py
CORE_JUDGES := freezegun httpx hypothesis openpyxl playwright psycopg-pool pycryptodome pypdf \
	pytest pytest-xdist xlwt
# One more process than cores, since many tests wait for a server.
PYTEST := -q -n 3 --dist worksteal
# The evidence file's templates, under ledger/, are a frozen format.
TEMPLATES := cli/render/templates cli/server/workbench/templates

.PHONY: demo serve test test-lowest format lint bench faults

demo: .venv/run
	$(BIN)/pitledger demo

serve: .venv/run
	$(BIN)/pitledger demo --serve $(ARGS)

test: .venv/test
	$(BIN)/pytest $(PYTEST)

test-lowest: .venv/lowest/ready
	.venv/lowest/bin/pytest $(PYTEST) $(CORE_TESTS)

format: .venv/test
	$(BIN)/ruff format .
	@# djlint exits with 1 when it has changed a file.
	$(BIN)/djlint --reformat --quiet $(TEMPLATES) || $(BIN)/djlint --check $(TEMPLATES)

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djlint --check $(TEMPLATES)
	@# djlint does not wrap text or expressions, so a line that is too long is broken by hand.
	! grep -rnE --include='*.html' '.{121}' $(TEMPLATES)
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/test
	$(BIN)/python -m tests.benchmarks $(ARGS)

faults: .venv/test
	$(BIN)/python -m tests.faults $(ARGS)

# The pinned pip reads an index much faster than the one that comes with Python 3.11.
$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(INSTALL) --upgrade pip

.venv/run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[test]'
	touch $@ .venv/run

# Each dependency at exactly the lower bound that pyproject.toml states, and the rest as pinned.
.venv/lowest/ready: pyproject.toml constraints.txt | .venv/test
	$(PYTHON) -m venv --clear --without-pip $(@D)
	sed -nE '/^dependencies/,/^]/ s/^ *"([a-z0-9-]+)[^>]*>=([0-9.]+).*/\1==\2/p' $< >$(@D)/bounds.txt
	sed 's/=.*//; s/-/./g' $(@D)/bounds.txt | grep -viwf - constraints.txt >$(@D)/rest.txt
	$(PIP) --python $(@D) install $(PIP_OPTIONS) -c $(@D)/bounds.txt -c $(@D)/rest.txt \
		-e . $(CORE_JUDGES)
	touch $@
