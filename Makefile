PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test quick lint generate cluster benchmark

demo: .venv/installed
	rm -rf .halvard/demo
	"$(BIN)/halvard" run examples/digits/study.yaml --dir .halvard/demo

# The tests of faults mostly wait, so three processes, each with a cluster of its own, pay even on two cores.
test: lint .venv/installed-frameworks
	"$(BIN)/pytest" --numprocesses 3 --dist loadfile

quick: lint
	"$(BIN)/pytest" --numprocesses 2 --dist loadfile -m "not cluster and not frameworks"

lint: .venv/installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

generate: .venv/installed
	"$(BIN)/python" -m halvard.api.generate

cluster: .venv/installed
	"$(BIN)/python" -m tests.support.cluster

benchmark: .venv/installed
	"$(BIN)/python" -m benchmarks.overhead

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	"$(BIN)/pip" install --quiet --editable ".[dev]" torch==2.13.0
	touch $@

# The tests import little of these, so compiling all of it would be most of the cost.
.venv/installed-frameworks: .venv/installed-dev
	"$(BIN)/pip" install --quiet --no-compile --editable ".[frameworks]" torch==2.13.0
	touch $@
