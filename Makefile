# Every target first installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin
# Tests that need an extra skip without it; CI adds `beam` and `eval`.
EXTRAS ?= dev
# For `make model`: the public speech and text, and where to work.
SHARED ?= ../shared
WORK ?= out/model

.PHONY: quickstart test lint model

quickstart: .venv/base
	$(BIN)/emotts quickstart --out out/quickstart

test: .venv/$(EXTRAS)
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Trains the bundled model again. Run it again after an interruption, and it goes on.
model: .venv/base
	$(BIN)/emotts prepare $(SHARED)/speech --config small --out $(WORK)/data
	$(BIN)/emotts train --config small --data $(WORK)/data --workdir $(WORK)/run \
		--config.tobi.prominence_file=$(SHARED)/text/helsinki_prosody/dev.txt
	$(BIN)/emotts export --checkpoint $(WORK)/run --out emotts_jax/checkpoint/bundled --overwrite

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/$(EXTRAS): pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[$(EXTRAS)]"
	touch $@ .venv/base
