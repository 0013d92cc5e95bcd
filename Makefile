PYTHON ?= python3.12
INSTALLED := .venv/.installed
INSTALLED_DEV := .venv/.installed-dev

DATA_DIRECTORY ?= ../shared/datasets

.PHONY: demo test lint install benchmark

demo: $(INSTALLED)
	.venv/bin/sidelight demo

# Many tests start a process, and without cached bytecode each would compile torch again.
test: $(INSTALLED_DEV)
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= .venv/bin/pytest -q --numprocesses 2 --dist loadfile

lint: $(INSTALLED_DEV)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy src
	.venv/bin/lint-imports

install: $(INSTALLED)

benchmark: $(INSTALLED) .venv-peers/.installed
	.venv/bin/python benchmarks/speed.py $(DATA_DIRECTORY)

.venv-peers/.installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --no-compile --requirement $<
	touch $@

.venv/bin/python:
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | .venv/bin/python
	.venv/bin/python -m pip install --quiet --no-compile --constraint constraints.txt --editable .
	touch $@

$(INSTALLED_DEV): pyproject.toml constraints.txt | .venv/bin/python
	.venv/bin/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@ $(INSTALLED)
