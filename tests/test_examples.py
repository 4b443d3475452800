"""The examples, the training scripts and the README's code run as they stand."""

import re
import subprocess
import sys

import pytest

from support import ROOT, TINY_FILE, run_script

BRIEFLY = ["--out", "run", "--steps", "2000", "--tables", "64", "--rules", TINY_FILE]
SCRIPTS = {
    "examples/aec_loop.py": ([], "wins"),
    "examples/batch_loop.py": ([], "seat 0 won"),
    "examples/gymnasium_loop.py": ([], "won"),
    "examples/own_agent.py": ([], "exploitability"),
    "examples/tree_search.py": (["--games", "1", "--playouts", "2"], "won"),
    "examples/offline_arrays.py": ([], "decisions"),
    "train/train_ppo.py": (BRIEFLY, "against threshold:6"),
    "train/train_self_play.py": (BRIEFLY, "against optimal"),
    "train/train_dqn.py": (BRIEFLY, "rated"),
}


def test_every_script_is_listed():
    found = {
        f"{folder}/{path.name}"
        for folder in ("examples", "train")
        for path in (ROOT / folder).glob("*.py")
    }
    assert found == set(SCRIPTS)


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_runs(script, tmp_path):
    flags, expected = SCRIPTS[script]
    assert expected in run_script(script, flags, tmp_path)


def test_the_readmes_code_runs(capsys):
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL):
        exec(block, {})
    assert capsys.readouterr().out


def test_importing_the_game_loads_neither_torch_nor_pygame_nor_the_agents():
    code = "import sys, hotdog_env; print({'torch', 'pygame', 'hotdog_agents'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
