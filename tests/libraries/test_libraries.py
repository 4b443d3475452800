"""Each library's example learns. A missing library is a failure here, not a skip."""

import re

import numpy as np
import pyspiel
import pytest
import supersuit
from open_spiel.python.algorithms import mcts
from pettingzoo.utils import aec_to_parallel

import hotdog_env.openspiel  # noqa: F401
from hotdog_agents import bench, exploit
from hotdog_env import Action, hotdog_v1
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
# These end with the judge, so they learn a game that it judges in a moment.
JUDGED = {
    "jax_ppo": ["--steps", "1000000"],
    "minari_cloning": ["--games", "200", "--steps", "500"],
}


def test_every_example_is_run():
    found = {path.stem for path in (ROOT / "examples" / "libraries").glob("*.py")}
    elsewhere = {
        "agilerl_dqn",
        "jax_opponent",
        "ray_sweep",
        "rllib_ppo",
        "trl_sft",
        "trl_grpo",
        "openspiel_deep_cfr",
    }
    assert found == {*STEPS, *JUDGED, *elsewhere, "openspiel_check", "optuna_pruning"}


@pytest.mark.parametrize("name", STEPS)
def test_a_training_example_learns(name, tmp_path):
    out = run_script(f"examples/libraries/{name}.py", ["--steps", str(STEPS[name])], tmp_path)
    assert_learned(out)
    if name.startswith("supersuit"):
        assert int(re.search(r"start (\d+) different", out)[1]) > 48


@pytest.mark.parametrize("name", JUDGED)
def test_a_judged_example_writes_an_agent_that_is_near_perfect(name, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    agent = tmp_path / "agent.safetensors"
    flags = [*JUDGED[name], "--rules", TINY_FILE, "--out", agent]
    out = run_script(f"examples/libraries/{name}.py", flags, tmp_path)
    assert bench([agent, "random"], TINY_FILE).agents[0].low > 0.7
    exploitability = exploit(agent, TINY_FILE).exploitability
    assert f"exploitability: {exploitability:.4f}" in out
    assert exploitability < 0.05 < exploit("threshold:1", TINY_FILE).exploitability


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
    game = pyspiel.load_game("python_hotdog_v1", {"players": players, "rules": rules})
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def test_openspiel_shows_the_environments_observation():
    env = hotdog_v1.parallel_env()
    seen, _ = env.reset(seed=1, options={"first_roller": 1})
    state, table = pyspiel.load_game("python_hotdog_v1").new_initial_state(), env.table()
    told = [f"die shows {face}" for face in table.dice] + [
        f"coin {p.coins[0]}" for p in table.players
    ]
    for words in ["seat 1 rolls first", *told]:
        state.apply_action(state.string_to_action(words))
    for seat, observation in enumerate(seen.values()):
        assert np.array_equal(state.observation_tensor(seat), observation["observation"])
        assert state.legal_actions_mask(seat) == observation["action_mask"].tolist()


def test_openspiels_turn_based_conversion_serves_its_python_mcts():
    game = pyspiel.convert_to_turn_based(pyspiel.load_game("python_hotdog_v1"))
    state, random = game.new_initial_state(), np.random.RandomState(0)
    while state.is_chance_node():
        state.apply_action(state.chance_outcomes()[-1][0])  # the first would be the poop
    bot = mcts.MCTSBot(game, 2, 3, mcts.RandomRolloutEvaluator(1, random), random_state=random)
    assert bot.step(state) in state.legal_actions() == [Action.STOP, Action.DRAW]


def test_supersuit_stacks_flat_observations_and_keeps_the_masks():
    env = supersuit.frame_stack_v1(hotdog_v1.parallel_env(flat=True), 3)
    seen, infos = env.reset(seed=0)
    assert (seen["player_0"].shape, infos["player_0"]["action_mask"].shape) == ((3 * 48,), (5,))


def test_pettingzoo_refuses_to_make_the_aec_form_parallel():
    with pytest.raises(AssertionError, match="not generally safe"):
        aec_to_parallel(hotdog_v1.env())
