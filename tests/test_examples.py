"""The examples, the training scripts and the README's code run as they stand."""

import re
import runpy
import subprocess
import sys

import numpy as np
import pytest

from hotdog_agents import exploit
from support import ROOT, SMALL_RUN, TINY_FILE, TINY_REFILL

TRAINING = ["--out", "run", "--rules", TINY_FILE, "--steps", "60000", "--tables", "256"]
TRAINING += ["--eval-every", "60000", "--no-judge"]
TRAINING += ["--rollout", "4", "--batch-size", "256", "--hidden", "32", "--learning-rate", "0.01"]
# By script: its flags, a pattern for a number that it prints, and the least that it may be. The
# floors on wins lie between what the script's agent gets, and what one that had no skill would.
SCRIPTS = {
    "examples/aec_loop.py": ([], r"to (\d+)\.\n.* reaches the kennel first", 18),
    "examples/batch_loop.py": ([], r"seat 0 won (\S+)%", 60),
    "examples/gymnasium_loop.py": ([], r"won (\d+) of 100", 10),
    "examples/own_agent.py": ([], r"(?s)careful: wins (\S+)%.*exploitability.*: 0\.\d+", 50),
    "examples/tree_search.py": (["--games", "24", "--playouts", "4"], r"won (\d+) of", 8),
    "examples/offline_arrays.py": ([], r"Wrote (\S+) decisions", 1000),
    "train/train_ppo.py": (TRAINING, r"against threshold:6: wins (\S+)%", 55),
    "train/train_self_play.py": (TRAINING, r"against optimal: wins (\S+)%", 40),
    "train/train_dqn.py": (TRAINING, r"agent.safetensors: wins (\S+)%", 55),
    "examples/own_algorithm.py": (
        [*TRAINING[:4], "--tables", "64", "--steps", "100000", "--learning-rate", "0.01"],
        r"now wins (\S+)%",
        40,
    ),
}
JUDGED = ["train/train_mmd.py", "train/train_nfsp.py", "train/train_maskable_ppo.py"]
# By script: its arguments, a pattern for an exploitability that it prints, and the most for that.
SOLVING = {
    "examples/psro.py": (["10"], r"iteration 10: exploitability (\S+)", 0.01),
    "examples/cfr_plus.py": ([], r"exploitability: (\S+)", 0.001),
    "examples/mirror_descent.py": ([], r"exploitability: (\S+)", 0.001),
    "examples/exact_gradients.py": (["--iterations", "60"], r"exploitability: (\S+)", 0.08),
}


@pytest.mark.parametrize("script", SOLVING)
@pytest.mark.slow
def test_a_script_gets_near_an_equilibrium(script, monkeypatch, capsys):
    arguments, pattern, most = SOLVING[script]
    monkeypatch.setattr(sys, "argv", [script, *arguments])
    runpy.run_path(ROOT / script)
    assert 0 < float(re.search(pattern, capsys.readouterr().out)[1]) < most


@pytest.fixture
def run_here(tmp_path, monkeypatch, capsys):
    """Run a script in this process, which has its imports and its compiled code."""
    monkeypatch.chdir(tmp_path)

    def run(script, flags):
        monkeypatch.setattr(sys, "argv", [script, *map(str, flags)])
        try:
            runpy.run_path(str(ROOT / script), run_name="__main__")
        except SystemExit as ending:
            if ending.code:
                pytest.fail(capsys.readouterr().err)
        return capsys.readouterr().out

    return run


def test_every_script_is_listed():
    found = {
        f"{folder}/{path.name}"
        for folder in ("examples", "train")
        for path in (ROOT / folder).glob("*.py")
    }
    assert found == {*SCRIPTS, *JUDGED, *SOLVING}


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.slow
def test_a_script_prints_a_sensible_result(script, run_here):
    flags, pattern, least = SCRIPTS[script]
    number = re.search(pattern, run_here(script, flags))[1]
    assert float(number.replace(",", "")) >= least


@pytest.mark.parametrize("script", JUDGED)
@pytest.mark.slow
def test_a_baselines_script_halves_the_exploitability_of_random(script, run_here):
    printed = re.search(r"exploitability: (\S+)\s*$", run_here(script, TRAINING))[1]
    assert float(printed) < exploit("random", TINY_FILE).exploitability / 2


@pytest.mark.parametrize("script", JUDGED)
def test_a_baselines_script_gives_bounds_at_three_players(script, tmp_path, capsys):
    main = runpy.run_path(str(ROOT / script))["main"]
    main.__globals__["exploit"] = lambda *game, minutes: exploit(*game, minutes=0)
    main(
        out=tmp_path,
        **SMALL_RUN | {"rules": TINY_REFILL},
        num_players=3,
        steps=1000,
        eval_every=1000,
    )
    assert re.fullmatch(r"exploitability: from 0\.\d+ to 0\.6667\n", capsys.readouterr().out)


def test_importing_the_game_loads_neither_torch_nor_pygame_nor_the_agents():
    code = "import sys, hotdog_env; print({'torch', 'pygame', 'hotdog_agents'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_offline_arrays_keep_each_games_deal(tmp_path, run_here):
    run_here("examples/offline_arrays.py", [])
    arrays = np.load(tmp_path / "decisions.npz")
    ends = arrays["terminals"] | arrays["timeouts"]
    assert np.bincount(arrays["deals"][ends]).tolist() == [4] * 25  # two orders of two seats
