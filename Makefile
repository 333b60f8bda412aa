PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OLDEST := build/oldest

.PHONY: demo test lint docs test-oldest

demo: $(VENV)/.base
	$(BIN)/mupeg demo

# Two processes with two threads each would spend their time waiting for one another.
test: $(VENV)/.test
	$(MAKE) --jobs 2 lint docs
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: $(VENV)/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.docs
	$(BIN)/mkdocs build --strict

# pip cannot choose the lowest versions, so uv does. The tests are among those that need no extra.
test-oldest:
	$(PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/pip install --quiet uv hypothesis pytest
	$(OLDEST)/bin/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --editable .
	$(OLDEST)/bin/pytest tests/splits tests/cli/test_console.py tests/cli/test_commands.py \
		$(addprefix tests/bench/,editions hub media views)

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.docs: $(VENV)/.base
	$(BIN)/pip install --quiet --editable ".[docs]"
	touch $@

# trackeval and trackers bring in the OpenCV build that needs a desktop, over the headless one's files.
# Few of the installed modules are ever imported, so they are not compiled in advance.
$(VENV)/.test: $(VENV)/.base
	$(BIN)/pip install --quiet --no-compile --editable ".[test]"
	$(BIN)/pip uninstall --quiet --yes opencv-python
	$(BIN)/pip install --quiet --force-reinstall --no-deps opencv-python-headless
	touch $@ $(VENV)/.docs
