"""Naming shipped networks and factories, and playing one observation with `act`."""

import hashlib
import sys

import numpy as np
import pytest

from hotdog_agents import FunctionPolicy, act, bench, load_agent
from hotdog_agents.policies.loading import file_hash
from hotdog_env import Action, HotDogError, Rules, hotdog_v1

# The first 12 digits of the SHA-256 of each release's networks, from two players up.
RELEASED = {
    ("0.1", "no-refill"): ["2f677de49348"],
    ("0.1", "standard"): ["b2c2624f612d", "04f4cdb9ef07", "6ddf7b7f4f3e"],
    ("0.1", "young"): ["5a420cc9e666"],
    ("0.2", "no-refill"): ["6fae7f0ecd15", "fdafb25d296b", "a2dc127297bc"],
    ("0.2", "poker"): ["c5a1801b00b6", "f3b7d35a9ee3", "2335e58bb820"],
    ("0.2", "standard"): ["d185bab38560", "6857e377e272", "6c12c5d655ab"],
    ("0.2", "young"): ["dc6b039f3952", "d767a94baf53", "01a329bd330b"],
    ("0.3", "poker"): ["5023759ffe19", "63de1b076d4e", "17ef4f0fd59f"],
    ("0.3", "poker-hand"): ["120d0abeed90", "f79ca86c2b56", "9231e014780c"],
    ("0.3", "poker-short"): ["874c8139d7bc", "55a7746379fc", "3d357ef407ef"],
}
FACTORY = """
import pathlib
from hotdog_agents import load_agent

def make(path, rules, num_players):
    return load_agent(pathlib.Path(path).read_text(), rules, num_players)

ready = load_agent("random")
"""


@pytest.mark.parametrize(("release", "preset"), RELEASED)
def test_each_releases_networks_are_kept_to_the_byte(release, preset):
    for players, expected in enumerate(RELEASED[release, preset], start=2):
        digest = file_hash(f"Trained@{release}", Rules.load(preset), players)
        assert digest[:12] == expected
        assert file_hash(f"trained:{preset}@{release}", Rules(kennel=30), players) == digest


def test_a_presets_network_plays_other_rules_that_it_fits():
    rules = Rules(kennel=20)
    assert bench(["trained:standard", "random"], rules, games=200).agents[0].low > 0.5
    with pytest.raises(HotDogError, match="use generalist or odds"):
        load_agent("trained", rules)
    with pytest.raises(HotDogError, match="does not fit"):
        load_agent("trained:standard", "poker")
    with pytest.raises(HotDogError, match=r"the first release with one is 0\.2"):
        load_agent("trained@0.1", "poker")
    with pytest.raises(HotDogError, match="names no release"):
        load_agent("trained@0.9")


def test_a_factory_is_given_its_argument_whose_file_is_an_input(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "with_argument", raising=False)
    (tmp_path / "with_argument.py").write_text(FACTORY)
    checkpoint = tmp_path / "step: 1.txt"
    checkpoint.write_text("threshold:7")
    name = f"with_argument:make:{checkpoint}"
    named = bench([name, "random"], games=100).agents[0]
    assert named.win_rate == bench(["threshold:7", "random"], games=100).agents[0].win_rate
    assert named.sha256 == hashlib.sha256(b"threshold:7").hexdigest()
    with pytest.raises(HotDogError, match="already uses"):
        bench([name, "random"], games=100, record=checkpoint)
    with pytest.raises(HotDogError, match="cannot take an argument"):
        load_agent("with_argument:ready:7")


def opening(**options):
    env = hotdog_v1.env(**options)
    env.reset(seed=1)
    observation, *_, info = env.last()
    return observation, info


def test_act_plays_whole_games_in_either_form():
    agent = load_agent("odds", "poker", 3)
    env = hotdog_v1.parallel_env(num_players=3, rules="poker")
    observations, _ = env.reset(seed=0)
    while env.agents:
        actions = {name: act(agent, observations[name], 0) for name in env.agents}
        assert all(observations[name]["action_mask"][actions[name]] for name in actions)
        observations, rewards, *_ = env.step(actions)
    assert max(rewards.values()) == 1
    vector, info = opening(flat=True)
    assert act("threshold:30", vector, mask=info["action_mask"]) == Action.DRAW


def test_act_samples_the_agents_mix():
    agent = FunctionPolicy(lambda observation, mask: [0.2, 0.8, 0, 0, 0])
    observation, _ = opening()
    rng = np.random.default_rng(0)
    draws = 2000
    share = np.mean([act(agent, observation, rng) == 0 for _ in range(draws)])
    assert abs(share - 0.2) < 4 * (0.2 * 0.8 / draws) ** 0.5
    assert len({act(agent, observation, 5) for _ in range(20)}) == 1


def test_act_names_what_is_wrong():
    observation, _ = opening()
    vector = observation["observation"]
    cheat = FunctionPolicy(lambda observation, mask: Action.TAKE_DIE_0)
    for arguments, cause in [
        (("odds", vector), "holds no mask"),
        (("odds", {"observation": vector, "action_mask": np.zeros(5)}), "no action is legal"),
        (("odds", {**observation, "observation": [vector, vector]}), "one vector"),
        (("odds", opening(num_players=3)[0]), "odds"),
        ((cheat, observation), "masked"),
    ]:
        with pytest.raises(HotDogError, match=cause):
            act(*arguments)
