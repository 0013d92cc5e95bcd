PYTHON ?= python3.12
INSTALLED := .venv/.installed
INSTALLED_DEV := .venv/.installed-dev

.PHONY: demo test lint install

demo: $(INSTALLED)
	.venv/bin/sidelight demo

test: $(INSTALLED_DEV)
	.venv/bin/pytest -q

lint: $(INSTALLED_DEV)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy src
	.venv/bin/lint-imports

install: $(INSTALLED)

.venv/bin/python:
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | .venv/bin/python
	.venv/bin/python -m pip install --quiet --no-compile --constraint constraints.txt --editable .
	touch $@

$(INSTALLED_DEV): pyproject.toml constraints.txt | .venv/bin/python
	.venv/bin/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@ $(INSTALLED)
