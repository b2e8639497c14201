# `make train` and `make test` need only make and Python 3.11 or 3.12. Runs go to runs/.
VENV ?= .venv
BIN := $(VENV)/bin
# uv reads none of pip's settings, so it is told of pip's index and wheels.
UV := VIRTUAL_ENV=$(VENV) $(if $(PIP_INDEX_URL),UV_INDEX_URL=$(PIP_INDEX_URL)) $(if $(PIP_FIND_LINKS),UV_FIND_LINKS=$(PIP_FIND_LINKS)) $(BIN)/uv -q pip
READY := $(VENV)/.installed
QUIET := ALLENNLP_LOG_LEVEL=WARNING PYTHONWARNINGS=ignore::FutureWarning
PLUGIN := --include-package elcrf_allennlp
WORKERS ?= 2
NOTES ?= $(or $(ELCRF_DATA),data)/handover/documents
# These models are small, so they train on the CPU unless GPU=0 names a card. An idle OpenMP thread
# spins only briefly, or on a busy machine it would keep the core from the one that it waits for.
TRAINING := CUDA_VISIBLE_DEVICES=$(GPU) GOMP_SPINCOUNT=3000
TEST := OMP_NUM_THREADS=1 PYTHONWARNINGS=ignore::FutureWarning

# The first of some Pythons that runs and can make a virtual environment.
find_python = $(shell for p in $(1); do $$p -c 'import ensurepip' 2>/dev/null && echo $$p && break; done)
pyenv_python = $(wildcard $(or $(PYENV_ROOT),$(HOME)/.pyenv)/versions/$(1).*/bin/python)
PYTHON ?= $(call find_python,python3.11 python3.12 $(call pyenv_python,3.11) $(call pyenv_python,3.12))
CLASSIC_PYTHON ?= $(call find_python,python3.10 $(call pyenv_python,3.10))

.PHONY: train test lint umass parse parser cutter splitter callouts hyphens matcher handover bench reproduce check-wheel test-release test-classic classic-python lock

# The config's schedule is for real citations. The samples are regular, and a short one gives as good a span F1 on them.
train: $(READY)
	$(QUIET) $(TRAINING) $(BIN)/allennlp train training_config/elcrf_citation.jsonnet -s runs/citation --force $(PLUGIN) \
	  --overrides "{'trainer.num_epochs': 2, 'trainer.optimizer.lr': 0.012, 'model.dropout': 0.3}"
	@$(BIN)/python -m experiments.show runs/citation/model.tar.gz fixtures/references.txt

test: $(READY)
	$(TEST) $(BIN)/pytest -q -n $(WORKERS) --dist worksteal -m 'not release' $(TESTS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	npx --yes @biomejs/biome@2.6.11 ci --error-on-warnings
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy elcrf_allennlp

umass: $(READY)
	data=$$($(BIN)/python -m experiments.data umass)/umass && \
	$(QUIET) $(TRAINING) $(BIN)/allennlp train training_config/elcrf_citation.jsonnet -s runs/umass --force $(PLUGIN) \
	  --overrides "{train_data_path: '$$data/training.docs', validation_data_path: '$$data/dev.docs'}" && \
	$(BIN)/python -m experiments.raw_text runs/umass/model.tar.gz "$$data/dev.docs" "$$data/testing.docs"

# The parse-only install, on any Python from 3.10.
parse: .venv-parse/.installed
	.venv-parse/bin/elcrf parse fixtures/references.txt --format bibtex

parser cutter splitter callouts: $(READY)
	$(QUIET) $(TRAINING) $(BIN)/allennlp train training_config/$@.jsonnet -s runs/$@ --force $(PLUGIN)
	$(BIN)/elcrf export runs/$@/model.tar.gz -o runs/$@/$@.elcrf
	test $@ != parser || $(BIN)/python -m elcrf_allennlp.recipes.kind_weights runs/$@/$@.elcrf runs/$@/kinds.npy

hyphens: $(READY)
	mkdir -p runs
	$(BIN)/python -m elcrf_allennlp.recipes.hyphen_weights runs/hyphens.npy

matcher: $(READY)
	mkdir -p runs
	$(BIN)/python -m elcrf_allennlp.recipes.match_weights runs/matcher.json

handover: $(READY)
	@test -d "$(NOTES)" || { echo "$(NOTES) is missing. docs/handover.md says where to get it."; exit 1; }
	$(QUIET) $(TRAINING) $(BIN)/elcrf train training_config/transformer_handover_extra.jsonnet -s runs/handover --force \
	  --overrides "{train_data_path: '$(NOTES)'}"
	$(BIN)/elcrf export runs/handover/model.tar.gz -o runs/handover/handover.elcrf
	$(BIN)/elcrf extract runs/handover/handover.elcrf fixtures/note.txt -o runs/handover/form.html
	@echo "Open runs/handover/form.html"

reproduce: $(READY)
	$(BIN)/python -m experiments.data umass
	$(QUIET) $(BIN)/python -m experiments.reproduce

# allennlp-models stays out of the environment, since AllenNLP imports it whenever it can.
bench: $(READY)
	$(BIN)/python -m benchmarks.chain --plot docs/images/speed.png
	$(BIN)/python -m benchmarks.scaling
	$(QUIET) $(BIN)/python -m benchmarks.runtime
	$(BIN)/python -m benchmarks.contention
	for name in encoders sums sides documents service merging runs; do OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.$$name || exit; done
	test -d runs/peers/allennlp_models || $(BIN)/pip install -q --no-deps --target runs/peers allennlp-models==2.10.1
	$(QUIET) $(BIN)/python -m benchmarks.epoch runs/peers

check-wheel: $(READY)
	bash .ci/check-wheel $(VENV)

# What `make test` leaves out: the long runs, Firefox, TeX, a real encoder, and Python 3.10.
test-release: $(READY)
	$(TEST) $(BIN)/pytest -q -n $(WORKERS) --dist worksteal -m release
	bash .ci/check-wheel $(VENV) thorough
	$(MAKE) test-classic TESTS="tests/test_released.py tests/engine tests/crf/test_module.py tests/export"

test-classic: .venv-classic/.installed
	$(TEST) .venv-classic/bin/pytest -q -n $(WORKERS) --dist worksteal $(TESTS)

classic-python:
	@echo $(CLASSIC_PYTHON)

$(READY): requirements/lock.txt setup.cfg
	@test -n "$(PYTHON)" || { echo "Install Python 3.11 or 3.12 with venv, or pass PYTHON=..."; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q uv
	$(UV) install --no-deps -r requirements/lock.txt
	$(UV) install --no-deps --no-build-isolation -e .
	touch $@

.venv-parse/.installed: parse_only/pyproject.toml
	$(or $(PYTHON),python3) -m venv .venv-parse
	.venv-parse/bin/pip install -q --no-compile -e ./parse_only
	touch $@

.venv-classic/.installed: setup.cfg
	@test -n "$(CLASSIC_PYTHON)" || { echo "Install Python 3.10, or pass CLASSIC_PYTHON=..."; exit 1; }
	$(CLASSIC_PYTHON) -m venv .venv-classic
	.venv-classic/bin/pip install -q --upgrade pip
	.venv-classic/bin/pip install -q -e '.[test]'
	touch $@

# AllenNLP is added by hand, because it declares libraries that no longer install.
lock:
	$(BIN)/uv pip compile setup.cfg --all-extras --universal --python-version 3.11 --no-header --no-annotate \
	  -q -c requirements/constraints.txt -o requirements/lock.txt
	echo allennlp==2.10.1 >> requirements/lock.txt
