PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
DEMO_MINUTES ?= 1

.PHONY: demo test lint check-wheel peers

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

peers: $(VENV)/.installed
	$(INSTALL) --group peers

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.12")'
	@echo "Setting up $(VENV). The first time, this takes a few minutes."
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(INSTALL) --editable ".[train,render]" --group dev
	touch $@
