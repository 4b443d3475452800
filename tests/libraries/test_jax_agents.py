"""Networks inside `jit`, and agent files from JAX's arrays."""

import dataclasses
import shutil

import jax
import numpy as np
import pytest

import hotdog_agents
from hotdog_agents.jax import load_agent, save_agent
from hotdog_agents.policies.networks.network import Normalisation
from hotdog_env import HotDogError
from support import SAMPLES, TINY, positions, random_network, run_script, tolerance

ODD_NETWORKS = {
    "tanh": {"activation": "tanh"},
    "greedy": {"head": "greedy"},
    "unmasked": {"masking": "replace"},
    "normalised": {"normalisation": Normalisation(*np.full((3, 44), [[0.2], [0.5], [1.0]]))},
}


def assert_plays_alike(agent, rules, players=2):
    observations, masks = positions(rules, players)
    expected = hotdog_agents.load_agent(agent, rules, players).probabilities(observations, masks)
    found = jax.jit(load_agent(agent, rules, players).probabilities)(observations, masks)
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(("rules", "players"), [("no-refill", 2), ("poker", 3), ("standard", 4)])
def test_a_shipped_agent_plays_as_it_does_outside_jax(rules, players):
    assert_plays_alike("trained", rules, players)


@pytest.mark.parametrize("changes", ODD_NETWORKS.values(), ids=ODD_NETWORKS)
def test_so_does_every_kind_of_agent_file(changes):
    assert_plays_alike(dataclasses.replace(random_network(TINY), **changes), TINY)


def test_actions_follow_the_probabilities():
    agent, samples = load_agent(random_network(TINY), TINY), 20_000
    observations, masks = (np.tile(part[:2], (samples, 1, 1)) for part in positions(TINY))
    actions = jax.jit(agent.act)(jax.random.key(0), observations, masks)
    shares = np.eye(5)[actions].mean(axis=0)
    expected = agent.probabilities(observations[0], masks[0])
    np.testing.assert_allclose(shares, expected, atol=tolerance(0.5, samples))
    assert not shares[masks[0] == 0].any()


def test_a_shipped_opponent_in_a_jitted_loop_wins_as_in_the_arena(tmp_path):
    out = run_script("examples/libraries/jax_opponent.py", [], tmp_path)
    games, percent = (float(word.strip("%").replace(",", "")) for word in out.split()[-3::2])
    arena = hotdog_agents.bench(["trained", "random"], games=20_000).agents[0]
    margin = tolerance(arena.win_rate, games) + tolerance(arena.win_rate, arena.games)
    assert percent / 100 == pytest.approx(arena.win_rate, abs=margin)


def test_saved_layers_play_everywhere(tmp_path):
    network, path = random_network(TINY), tmp_path / "mine.safetensors"
    save_agent(jax.device_put(network.layers), path, TINY)
    seen = positions(TINY)
    found = hotdog_agents.load_agent(path, TINY).probabilities(*seen)
    assert np.array_equal(found, network.probabilities(*seen))


def test_bad_input_is_named(tmp_path):
    first, last = random_network(TINY).layers
    path = tmp_path / "mine.safetensors"
    run = shutil.copytree(SAMPLES / "v2" / "ppo-run", tmp_path / "run")
    for call, words in [
        (lambda: load_agent("odds"), "odds is no network"),
        (lambda: load_agent("optimal"), "optimal is no network"),
        (lambda: load_agent("trained").probabilities(np.zeros(7), np.ones(5)), r"\(\.\.\., 48\)"),
        (lambda: save_agent({"params": {}}, path, TINY), "list of"),
        (lambda: save_agent([first, last], run / "agent.safetensors", TINY), "will not write over"),
        (lambda: save_agent([first], path, TINY), "last layer has 16 outputs instead of 5"),
        (lambda: save_agent([first, (last[0] * np.nan, last[1])], path, TINY), "finite"),
        (lambda: save_agent([first, last], path), "takes 44 inputs.* has 48"),
        (lambda: save_agent([first, last], path, TINY, activation="gelu"), "activation"),
    ]:
        with pytest.raises(HotDogError, match=words):
            call()
    assert not path.exists()
