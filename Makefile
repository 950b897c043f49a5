PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-fast lint bench

run: .venv/.run
	$(BIN)/pca-lens

test: .venv/.dev
	$(BIN)/pytest

test-fast: .venv/.dev
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1 \
		$(BIN)/pytest -n auto --dist worksteal -m "not browser and not cluster and not slow"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -e .
	touch $@

.venv/.dev: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -e ".[dev,spss,dask,figures]"
	touch $@ .venv/.run
