"""Each library's example learns. A missing library is a failure here, not a skip."""

import re

import numpy as np
import pyspiel
import pytest

import hotdog_env.openspiel  # noqa: F401
from hotdog_env import hotdog_v0
from libraries.learning import assert_learned
from support import ROOT, TINY_FILE, run_script

# Just enough to learn.
STEPS = {
    "sb3_ppo": 100_000,
    "sb3_maskable_subproc": 16_000,
    "supersuit_shared_policy": 100_000,
    "torchrl_mappo": 6_000,
    "tianshou_dqn": 24_000,
    "torch_ppo": 300_000,
}


def test_every_example_is_run():
    found = {path.stem for path in (ROOT / "examples" / "libraries").glob("*.py")}
    assert found == {
        *STEPS,
        "openspiel_check",
        "optuna_pruning",
        "rllib_ppo",
        "ray_sweep",
        "jax_ppo",
        "jax_opponent",
    }


@pytest.mark.parametrize("name", STEPS)
def test_a_training_example_learns(name, tmp_path):
    out = run_script(f"examples/libraries/{name}.py", ["--steps", str(STEPS[name])], tmp_path)
    assert_learned(out)
    if name.startswith("supersuit"):
        assert int(re.search(r"start (\d+) different", out)[1]) > 48


def test_optuna_prunes_bad_runs_and_finds_a_good_one(tmp_path):
    flags = ["--rules", TINY_FILE, "--trials", "6", "--steps", "60000"]
    out = run_script("examples/libraries/optuna_pruning.py", flags, tmp_path)
    assert 0 < int(re.search(r"Pruned (\d+) of 6", out)[1]) < 6
    assert float(re.search(r"about (\S+):", out)[1]) < 0.1


def test_openspiels_value_iteration_agrees_with_the_solver(tmp_path):
    out = run_script("examples/libraries/openspiel_check.py", [], tmp_path)
    theirs, ours = map(float, re.findall(r"0\.\d+", out))
    assert theirs == pytest.approx(ours, abs=1e-5)
    assert abs(ours - 0.5) > 1e-3  # agreeing on one half would prove little


@pytest.mark.parametrize(("players", "rules"), [(2, "standard"), (3, "young"), (4, "no-refill")])
def test_openspiels_random_simulations(players, rules):
    game = pyspiel.load_game("python_hotdog", {"players": players, "rules": rules})
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def test_openspiel_shows_the_environments_observation():
    env = hotdog_v0.parallel_env()
    seen, _ = env.reset(seed=1, options={"first_roller": 1})
    state, table = pyspiel.load_game("python_hotdog").new_initial_state(), env.table()
    told = [f"die shows {face}" for face in table.dice] + [
        f"coin {p.coins[0]}" for p in table.players
    ]
    for words in ["seat 1 rolls first", *told]:
        state.apply_action(state.string_to_action(words))
    for seat, observation in enumerate(seen.values()):
        assert np.array_equal(state.observation_tensor(seat), observation["observation"])
        assert state.legal_actions_mask(seat) == observation["action_mask"].tolist()
