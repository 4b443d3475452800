PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Few of the installed modules are ever imported, so Python compiles each at its first import. It
# must be allowed to keep the result, or every process that a test starts compiles torch anew.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
unexport PYTHONDONTWRITEBYTECODE
# RLlib pins an older Gymnasium, so it has an environment of its own.
RLLIB := $(VENV)-rllib
# AgileRL needs an older PettingZoo and TensorDict. Its environment holds those, and borrows the rest.
AGILERL := $(VENV)-agilerl
AGILERL_PINS := pettingzoo==1.26.1 tensordict==0.13.0
SITE_PACKAGES := -c 'import site; print(site.getsitepackages()[0])'
LOWER := $(VENV)-lower
# These two come from conda-forge, by micromamba: the newest Python that is admitted, and llama.cpp.
NEWEST := $(VENV)-newest
LLAMA := $(VENV)-llama
CONDA := micromamba create --quiet --yes --channel conda-forge
# These reach every dependency.
LOWER_TESTS := tests/release tests/env/test_pettingzoo.py tests/env/test_one_seat.py \
	tests/env/test_compile_cache.py tests/env/test_records.py tests/train/test_comparing.py \
	tests/agents/test_sb3_models.py tests/app/test_command.py
NEWEST_TESTS := tests/release/test_stored_formats.py tests/release/test_stored_runs.py \
	tests/agents/test_text.py tests/agents/test_parallel.py tests/agents/test_sb3_models.py \
	tests/env/test_pettingzoo.py tests/app/test_web_server.py
MODEL_TESTS := tests/libraries/test_hugging_face.py tests/libraries/test_llama_server.py
# Other libraries, and old versions, warn of their own code. There only our warnings are errors.
OURS_ONLY := -o 'filterwarnings=error:::hotdog_.*'
DEMO_MINUTES ?= 1

.PHONY: demo test test-slow lint check-wheel peers test-libraries test-adapters test-ray \
	test-jax test-agilerl test-lower-bounds test-newest-python test-language-models

demo: $(VENV)/.installed
	@run=runs/demo-$$(date +%Y%m%d-%H%M%S); \
	$(BIN)/hotdog train --out $$run --minutes $(DEMO_MINUTES) || exit; \
	if [ -t 0 ]; then \
		printf '\nPlay a game against it now? [Y/n] '; read answer || answer=n; \
		case $$answer in [nN]*) ;; *) $(BIN)/hotdog play --against $$run ;; esac; \
	fi

test: $(VENV)/.installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "not slow"

test-slow: $(VENV)/.installed
	$(BIN)/pytest -m slow

lint: $(VENV)/.libraries  # mypy reads their types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-wheel: $(VENV)/.installed
	$(BIN)/python tools/check_wheel.py

test-libraries: test-adapters test-lower-bounds test-newest-python test-ray test-jax \
	test-language-models test-agilerl

test-adapters: $(VENV)/.libraries
	$(BIN)/pytest $(OURS_ONLY) tests/libraries --ignore tests/libraries/test_ray.py \
		--ignore tests/libraries/test_agilerl.py --ignore-glob '*/test_jax*.py' \
		$(addprefix --ignore ,$(MODEL_TESTS))

test-language-models: $(VENV)/.libraries $(LLAMA)/.installed
	LLAMA_SERVER=$(abspath $(LLAMA))/bin/llama-server $(BIN)/pytest $(OURS_ONLY) $(MODEL_TESTS)

test-jax: $(VENV)/.libraries
	$(BIN)/pytest $(OURS_ONLY) tests/libraries/test_jax*.py

test-agilerl: $(AGILERL)/.installed
	tools/loopback_only.sh $(AGILERL)/bin/python -m pytest $(OURS_ONLY) tests/libraries/test_agilerl.py

# Ray's workers give way to all other work unless told not to, and would wait for the other tests.
test-ray: $(RLLIB)/.installed
	RAY_worker_niceness=0 tools/loopback_only.sh $(RLLIB)/bin/pytest $(OURS_ONLY) tests/libraries/test_ray.py

test-lower-bounds: $(LOWER)/.installed
	$(LOWER)/bin/pytest $(OURS_ONLY) -m "not slow" $(LOWER_TESTS)

test-newest-python: $(NEWEST)/.installed
	$(NEWEST)/bin/pytest -m "not slow" $(NEWEST_TESTS)

peers: $(VENV)/.installed
	$(INSTALL) --group peers

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "Python 3.11 to 3.14 is needed: try make PYTHON=python3.12")'
	@echo "Setting up $(VENV). The first time, this takes a few minutes."
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(INSTALL) --editable ".[train,render,web,llm]" --group dev
	touch $@

$(VENV)/.libraries: $(VENV)/.installed
	$(INSTALL) --editable ".[hf,jax,minari]" --group libraries
	touch $@

$(RLLIB)/.installed: pyproject.toml constraints.txt
	test -x $(RLLIB)/bin/python || $(PYTHON) -m venv $(RLLIB)
	$(RLLIB)/bin/python -m pip install --quiet "pip>=25.1"
	grep -v '^gymnasium==' constraints.txt > $(RLLIB)/constraints.txt
	$(RLLIB)/bin/python -m pip install --quiet --no-compile --constraint $(RLLIB)/constraints.txt \
		--editable ".[train,render,rllib]" --group test
	touch $@

$(AGILERL)/.installed: $(VENV)/.libraries
	$(BIN)/python -m venv --clear --without-pip $(AGILERL)
	echo "import site; site.addsitedir('$$($(BIN)/python $(SITE_PACKAGES))')" \
		> "$$($(AGILERL)/bin/python $(SITE_PACKAGES))/borrowed.pth"
	grep -Ev '^(pettingzoo|tensordict)==' constraints.txt > $(AGILERL)/constraints.txt
	$(AGILERL)/bin/python -m pip install --quiet --no-compile --no-warn-conflicts \
		--constraint $(AGILERL)/constraints.txt $(AGILERL_PINS) --group agilerl
	touch $@

$(LOWER)/.installed: pyproject.toml constraints.txt tools/lower_bounds.py
	test -x $(LOWER)/bin/python || $(PYTHON) -m venv $(LOWER)
	$(LOWER)/bin/python -m pip install --quiet "pip>=25.1"
	$(LOWER)/bin/python tools/lower_bounds.py > $(LOWER)/constraints.txt
	$(LOWER)/bin/python -m pip install --quiet --no-compile --constraint $(LOWER)/constraints.txt \
		--editable ".[train,render,web]" --group test
	touch $@

$(NEWEST)/.installed: pyproject.toml constraints.txt
	$(CONDA) --prefix $(abspath $(NEWEST)) python=3.14 'pip>=25.1'
	$(NEWEST)/bin/python -m pip install --quiet --no-compile --constraint constraints.txt \
		--editable ".[train,render,web,llm]" --group test
	touch $@

$(LLAMA)/.installed:
	$(CONDA) --prefix $(abspath $(LLAMA)) 'llama.cpp=*=cpu*'
	touch $@
