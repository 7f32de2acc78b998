PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-fast test-faults test-install test-releases test-frameworks bench docs lint format chart reference pins clean

demo: .venv/.all
	$(BIN)/farshore demo

# Tests often wait for a process, so it takes three workers to keep two cores busy.
test: .venv/.dev
	$(BIN)/pytest --numprocesses=3 --dist=loadgroup $(ARGS)

test-fast: .venv/.dev
	$(BIN)/pytest --fast --numprocesses=2 $(ARGS)

# Each of these starts a cluster of its own.
test-install: .venv/.dev
	$(BIN)/pytest tests/install --numprocesses=2 $(ARGS)

# Each released commit is installed from the git history, under the cache folder, on first use.
test-releases: .venv/.dev
	$(BIN)/pytest tests/releases --numprocesses=2 $(ARGS)

# A crash after every write of every kind, and more. CI runs a seeded sample: ARGS=--sample=1.
test-faults: .venv/.dev
	$(BIN)/pytest tests/faults --numprocesses=2 --dist=worksteal --timeout=3600 $(ARGS)

# Each framework is installed into a venv of its own, under the cache folder, on first use.
test-frameworks: .venv/.dev
	$(BIN)/pytest tests/frameworks --timeout=900 $(ARGS)

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

# The pages are gathered with the files that they link to, so that links also work in a repository.
docs: .venv/.docs
	rm -rf build/manual && mkdir -p build/manual
	git ls-files -z --cached --others --exclude-standard '*.md' docs examples charts deploy \
	  | xargs -0 cp --parents --target-directory=build/manual
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

chart: .venv/.dev
	$(BIN)/python -m farshore.install.chart charts/farshore

reference: .venv/.dev
	$(BIN)/python -m farshore.client.reference docs/reference

# Records what .venv holds. To move a pin, upgrade the package there first.
pins:
	$(BIN)/pip freeze --exclude-editable > constraints.txt

clean:
	rm -rf .venv

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Farshore needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.all .venv/.dev .venv/.docs: .venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
