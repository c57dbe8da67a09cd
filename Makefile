PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# Wheels only: without one, pip would spend minutes compiling numpy or scipy.
INSTALL := $(PIP) --only-binary :all: --editable
CHECK_PYTHON := -c "import sys; sys.exit(sys.version_info < (3, 14) and 'textdyn needs Python 3.14 or later: delete any .venv and run make PYTHON=python3.14')"
NO_WHEEL := { echo "pip failed. If a library has no wheel for this Python, delete .venv and run make PYTHON=python3.14" >&2; exit 1; }

.PHONY: reproduce test test-all lab book refresh benchmarks pins

# Every notebook at the papers' sizes, into results/.
reproduce: .venv/.installed
	$(BIN)/python -m textdyn reproduce --out results

# Lint, types, tests, and every notebook in quick mode.
test: .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# Also the checks that need other tools, a browser, a Dask cluster or an install from scratch.
test-all: test .venv/.installed-peers
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m extended -rs

lab: .venv/.installed
	$(BIN)/jupyter lab --notebook-dir . notebooks/00_start_here.ipynb

# The notebooks and the manual as a static site, in book/. REPOSITORY=ADDRESS adds launch buttons.
book: .venv/.installed-book
	$(BIN)/python -m tools.book --repository "$(REPOSITORY)"

# The committed notebooks, figures and results page. Needs the books: textdyn fetch all.
refresh: .venv/.installed
	$(BIN)/python -m tools.refresh

benchmarks: .venv/.installed-peers
	$(BIN)/python -m benchmarks

# The latest releases, by name and version only, for every platform and Python.
pins: .venv/.installed
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --upgrade --all-extras --universal --fork-strategy fewest \
		--no-header --no-annotate --output-file constraints.txt

# CleverCSV has no wheel for Python 3.15. Its one C file compiles in seconds, so it is exempt.
.venv/.installed: pyproject.toml constraints.txt
	@test -d $(BIN) || { $(PYTHON) $(CHECK_PYTHON) && $(PYTHON) -m venv .venv; }
	@$(BIN)/python $(CHECK_PYTHON)
	@$(PIP) --no-deps clevercsv || $(NO_WHEEL)
	@echo "Installing the libraries into .venv"
	@$(INSTALL) . || $(NO_WHEEL)
	touch $@

.venv/.installed-test: .venv/.installed
	@$(INSTALL) ".[test]" || $(NO_WHEEL)
	touch $@

# Some peers have no wheel, and need a C++ compiler.
.venv/.installed-peers: .venv/.installed-test
	$(BIN)/python -m pip show --quiet gensim || $(BIN)/python -m tools.install_gensim
	$(PIP) --prefer-binary --editable ".[book,dask,peers]"
	touch $@

.venv/.installed-book: .venv/.installed
	@$(INSTALL) ".[book]" || $(NO_WHEEL)
	touch $@
