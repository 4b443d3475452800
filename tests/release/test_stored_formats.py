"""What earlier releases stored must open in this one. Add samples here; never remake them."""

import csv
import json

import numpy as np
import pytest

from hotdog_agents import load_agent, read_records
from hotdog_env import Rules
from manual import blocks
from support import SAMPLES, TINY, TINY_HIDDEN

V1 = SAMPLES / "v1"
V2 = SAMPLES / "v2"


def test_a_rules_file():
    assert Rules.load(V1 / "tiny.toml") == TINY


def test_an_agent_file_and_a_record_mean_what_they_meant():
    expected = json.loads((V1 / "expected.json").read_text())
    games = list(read_records(V1 / "games.jsonl"))
    assert [[p.position for p in game.tables()[-1].players] for game in games] == expected["ends"]
    arrays = games[0].arrays()
    observations, masks = arrays["observations"][:, 0], arrays["masks"][:, 0]
    np.testing.assert_allclose(observations, expected["observations"], atol=1e-6)
    found = load_agent(V1 / "ppo-run", games[0].rules).probabilities(observations, masks)
    np.testing.assert_allclose(found, expected["probabilities"], atol=1e-5)


@pytest.mark.parametrize("folder", [V1, V2], ids=["v1", "v2"])
def test_results_keep_their_keys_and_their_games(hotdog, folder):
    stored = json.loads((folder / "results.json").read_text())
    agents = [agent["name"] for agent in stored["agents"]]
    now = json.loads(hotdog("bench", *agents, "--games", 20, "--json", "--csv", "now.csv")[1])
    assert stored.keys() <= now.keys()
    for was, agent in zip(stored["agents"], now["agents"], strict=True):
        assert was.keys() <= agent.keys()
        assert was["wins"] == agent["wins"]
    with open(folder / "results.csv") as old, open("now.csv") as new:
        assert set(next(csv.reader(old))) <= set(next(csv.reader(new)))


def test_the_documented_record_and_rules_file_are_valid(tmp_path):
    header = (V1 / "games.jsonl").read_text().splitlines()[0]
    (tmp_path / "game").write_text(
        f"{header}\n{json.dumps(json.loads(blocks('formats.md', 'json')[-1]))}"
    )
    assert next(read_records(tmp_path / "game")).tables()[-1].winner == 0
    (tmp_path / "rules").write_text(blocks("rules.md", "toml")[0])
    assert Rules.load(tmp_path / "rules").kennel == 9


def test_an_agent_file_with_statistics_and_replaced_moves():
    expected = json.loads((V2 / "expected.json").read_text())
    agent = load_agent(V2 / "agent.safetensors", TINY)
    found = agent.probabilities(expected["observations"], expected["masks"])
    np.testing.assert_allclose(found, expected["probabilities"], atol=1e-5)


def test_a_record_without_deals():
    assert {game.deal for game in read_records(V1 / "games.jsonl")} == {None}


def test_a_record_with_hidden_coins_and_deals_means_what_it_meant():
    expected = json.loads((V2 / "expected-0.2.json").read_text())
    games = list(read_records(V2 / "games.jsonl"))
    assert {game.rules for game in games} == {Rules.load(V2 / "hidden.toml")} == {TINY_HIDDEN}
    assert [(game.deal, game.tables()[-1].winner) for game in games] == [
        *map(tuple, expected["ends"])
    ]
    assert games[0].arrays()["observations"][:, 0].tolist() == expected["observations"]


def test_a_judgement_keeps_its_keys_and_its_figure(hotdog):
    stored = json.loads((V2 / "exploitation.json").read_text())
    now = json.loads(hotdog("exploit", "threshold:3", "--rules", V2 / "hidden.toml", "--json")[1])
    assert stored.keys() <= now.keys()
    assert now["exploitability"] == pytest.approx(stored["exploitability"], abs=1e-9)
