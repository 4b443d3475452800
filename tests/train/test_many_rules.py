"""One agent for many rules."""

import dataclasses
import json

import numpy as np
import pytest

from hotdog_agents import bench, exploit, load_agent
from hotdog_agents.policies.networks.agent_file import read_agent_file
from hotdog_env import HotDogError, Rules, rule_suite
from hotdog_train import train
from support import SAMPLES, positions

SMALL = {"tables": 64, "rollout": 8, "batch_size": 256, "hidden": [32]}


@pytest.mark.parametrize("algo", ["ppo", "mmd", "dqn", "nfsp"])
@pytest.mark.slow
def test_it_learns_to_play_bags_that_it_never_saw(algo, tmp_path):
    run = train(
        tmp_path, algo=algo, rules=rule_suite("bags")[:12], steps=80_000, eval_every=80_000, **SMALL
    )
    for bag in rule_suite("bags", "test")[:2]:
        assert exploit(run.agent, bag).exploitability < exploit("random", bag).exploitability / 2


def test_a_portable_network_folds_into_an_ordinary_one():
    path, rules = (
        SAMPLES / "v4" / "portable-run" / "agent.safetensors",
        rule_suite("races", "test")[0],
    )
    stored, folded = read_agent_file(path, ""), load_agent(path, rules)
    unfolded = dataclasses.replace(stored, layout=dataclasses.replace(stored.layout, rules=rules))
    assert (stored.layout.features, folded.layout.features) == ("portable", "full")
    seen = positions(rules)
    np.testing.assert_allclose(
        folded.probabilities(*seen), unfolded.probabilities(*seen), atol=1e-5
    )
    with pytest.raises(HotDogError, match="any rules with hidden coins"):
        load_agent(path, "standard")


@pytest.mark.slow
def test_the_commands_take_several_rules_and_suites(hotdog):
    flags = "--out", "run", "--steps", 500, "--eval-every", 500, "--tables", 16, "--hidden", 8
    assert hotdog("train", "--rules", "poker-hand", "--rules", "poker-short", *flags)[0] == 0
    with open("run/settings.json") as file:
        assert [each["kennel"] for each in json.load(file)["settings"]["variants"]] == [1, 6]
    assert "by --suite" in hotdog("compare", "run")[2]

    judged = json.loads(hotdog("exploit", "run", "--suite", "bags", "--json")[1])["test"]
    figures = [each["exploitability"] for each in judged["figures"]]
    assert figures[3] == exploit("run", rule_suite("bags", "test")[3]).exploitability
    assert (judged["mean"], judged["worst"]) == (pytest.approx(np.mean(figures)), max(figures))
    compared = json.loads(hotdog("compare", "run", "--suite", "bags", "--json")[1])
    assert compared["methods"][0]["final"]["value"] == pytest.approx(judged["mean"])
    played = json.loads(
        hotdog("bench", "run", "--suite", "bags", "--against", "random", "--games", 20, "--json")[1]
    )
    assert len(played["train"]["figures"]) == 100


def test_what_needs_a_single_set_of_rules_is_refused(tmp_path):
    for setting in ({"algo": "maskable-ppo"}, {"init": "odds"}, {"pool_share": 0.5}):
        with pytest.raises(HotDogError, match="needs a single set of rules"):
            train(tmp_path, suite="bags", **setting)


@pytest.mark.parametrize("suite", ["boxes", "races"])
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.slow
def test_the_generalist_beats_odds_under_rules_that_it_never_saw(suite, players):
    rules = rule_suite(suite, "test")[0]
    assert (
        bench(["generalist"], rules, players, against="odds", games=6000).agents[0].low
        > 1 / players
    )


def test_under_a_rules_file_the_generalist_is_the_rival_within_its_limits(hotdog, tmp_path):
    (tmp_path / "box.toml").write_text("coins = [1, 2, 2, 3, 3, 6]")
    assert "You play against generalist" in hotdog("play", "--rules", "box.toml")[2]
    (tmp_path / "long.toml").write_text("kennel = 41")
    assert "you play against odds" in hotdog("play", "--rules", "long.toml")[2]
    with pytest.raises(HotDogError, match="up to 40 spaces"):
        load_agent("generalist", Rules(kennel=41))
