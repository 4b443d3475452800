PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# RLlib pins an older Gymnasium, so it has an environment of its own.
RLLIB := $(VENV)-rllib
CORE_TESTS := tests/env tests/release tests/train tests/agents/test_agents.py
DEMO_MINUTES ?= 1

.PHONY: demo test lint check-wheel peers test-libraries test-adapters test-ray test-lower-bounds

demo: $(VENV)/.installed
	@run=runs/demo-$$(date +%Y%m%d-%H%M%S); \
	$(BIN)/hotdog train --out $$run --minutes $(DEMO_MINUTES) || exit; \
	if [ -t 0 ]; then \
		printf '\nPlay a game against it now? [Y/n] '; read answer || answer=n; \
		case $$answer in [nN]*) ;; *) $(BIN)/hotdog play --against $$run ;; esac; \
	fi

test: $(VENV)/.installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-wheel: $(VENV)/.installed
	$(BIN)/python tools/check_wheel.py

test-libraries: test-adapters test-ray test-lower-bounds

test-adapters: $(VENV)/.libraries
	$(BIN)/pytest tests/libraries --ignore tests/libraries/test_ray.py

test-ray: $(RLLIB)/.installed
	tools/loopback_only.sh $(RLLIB)/bin/pytest tests/libraries/test_ray.py

test-lower-bounds: $(RLLIB)/.installed
	$(RLLIB)/bin/pytest $(CORE_TESTS)

peers: $(VENV)/.installed
	$(INSTALL) --group peers

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.12")'
	@echo "Setting up $(VENV). The first time, this takes a few minutes."
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(INSTALL) --editable ".[train,render,web]" --group dev
	touch $@

$(VENV)/.libraries: $(VENV)/.installed
	$(INSTALL) --group libraries
	touch $@

$(RLLIB)/.installed: pyproject.toml constraints.txt
	test -x $(RLLIB)/bin/python || $(PYTHON) -m venv $(RLLIB)
	$(RLLIB)/bin/python -m pip install --quiet "pip>=25.1"
	grep -v '^gymnasium==' constraints.txt > $(RLLIB)/constraints.txt
	$(RLLIB)/bin/python -m pip install --quiet --constraint $(RLLIB)/constraints.txt \
		--editable ".[train,render,rllib]" --group test
	touch $@
