# Every target sets up .venv first. EXTRAS=dev,train,spark also installs what the training and Spark tests need.
PYTHON ?= python3
EXTRAS ?= dev
BIN := $(CURDIR)/.venv/bin
INSTALLED := .venv/installed-$(EXTRAS)
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint interop bench scores

demo: $(INSTALLED)
	$(BIN)/cas-annotators enrich examples -o out/demo --dictionary examples/dictionary.bsv
	$(BIN)/cas-annotators export out/demo --format html -o out/report
	@$(BIN)/python examples/show.py out/demo/ctakes/*.xmi out/demo/clamp/oncology.xmi
	@echo "Open out/report/index.html to see every note marked up."

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

interop: $(INSTALLED)
	PYTHON=$(BIN)/python interop/run

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.speed

# Every figure of docs/scores.md. It needs EXTRAS=dev,train,spark, Maven and the reference data, and takes about two hours.
# A benchmark that misses a target fails, and the others still run.
SCORES := ellipsis phrases layouts status coreference ctakes_coreference mapping ctakes_lookup worth \
	speed "speed report memory" batch ctakes_time "review --notes 1000" "omop_vocabulary 1"
scores: $(INSTALLED)
	@status=0; for name in $(SCORES); do echo "## $$name"; $(BIN)/python -m benchmarks.$$name || status=1; done; exit $$status

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$(EXTRAS)]"
	@touch $@
