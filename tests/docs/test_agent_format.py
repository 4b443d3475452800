"""Agent files that are written from docs/formats.md alone, with no code of the project's."""

import hashlib
import itertools
import json
import re

import numpy as np
import pytest
from safetensors.numpy import save_file

from hotdog_agents import load_agent
from hotdog_env import Action, observation_fields
from manual import DOCS, blocks, quoted, table
from support import positions

PAGE = "formats.md"


def documented_rules(preset):
    rules = json.loads(blocks(PAGE, "json")[0])
    if preset != "standard":
        changes = re.search(rf"`{preset}` has (.*?)[,.]", (DOCS / PAGE).read_text())[1]
        rules |= json.loads(f"{{{', '.join(quoted(changes))}}}")
    return rules


def documented_fields(rules, players, features):
    hidden = rules.get("hidden", False)
    letters = {"n": players, "k": len(set(rules["coins"])), "h": 1 if hidden else players}
    words = {"hidden": hidden, "full": features == "full"}
    fields, end = {}, 0
    for names, size, condition in table(PAGE, "Fields"):
        for name in quoted(names) if eval(condition or "True", words) else []:
            fields[name] = [end, end + eval(size, letters)]
            end = fields[name][1]
    return fields, end


def documented_metadata(**chosen):
    """A key that is not chosen takes the first value that the page gives it."""
    values = {key.strip("`"): value for key, value, _ in table(PAGE, r"Key \| Value")}
    return {key: chosen.get(key) or quoted(value)[0] for key, value in values.items()}


@pytest.mark.parametrize(
    ("preset", "players", "features"),
    [
        ("standard", 2, "full"),
        ("young", 3, "basic"),
        ("no-refill", 4, "full"),
        ("poker", 2, "basic"),
        ("poker", 3, "full"),
    ],
)
def test_a_file_written_from_the_tables_plays_as_they_say(preset, players, features, tmp_path):
    rules = documented_rules(preset)
    fields, inputs = documented_fields(rules, players, features)
    random = np.random.default_rng(0)
    tensors = {f"input.{part}": random.uniform(0.5, 1, inputs) for part in ("mean", "std", "clip")}
    for depth, (ins, outs) in enumerate(itertools.pairwise([inputs, 8, 5])):
        tensors[f"layers.{depth}.weight"] = random.normal(size=(outs, ins)).astype("f4")
        tensors[f"layers.{depth}.bias"] = random.normal(size=outs).astype("f4")
    hashed = b"".join(name.encode() + tensors[name].tobytes() for name in sorted(tensors))
    metadata = documented_metadata(
        num_players=str(players),
        rules=json.dumps(rules),
        observation_layout=json.dumps({"version": "v1", "features": features, "fields": fields}),
        checksum=hashlib.sha256(hashed).hexdigest(),
    )
    save_file(tensors, tmp_path / "agent", metadata)

    observations, masks = positions(preset, players, tables=8, steps=10)
    scaled = (observations[:, :inputs] - tensors["input.mean"]) / tensors["input.std"]
    clipped = scaled.clip(-tensors["input.clip"], tensors["input.clip"])
    hidden = np.maximum(clipped @ tensors["layers.0.weight"].T + tensors["layers.0.bias"], 0)
    weights = masks * np.exp(hidden @ tensors["layers.1.weight"].T + tensors["layers.1.bias"])
    found = load_agent(tmp_path / "agent", preset, players).probabilities(observations, masks)
    np.testing.assert_allclose(found, weights / weights.sum(axis=1, keepdims=True), atol=1e-4)


def test_the_example_stops_at_ten_and_takes_the_high_die(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = blocks(PAGE, "python")
    assert "hotdog_" not in example
    exec(example, {})
    observations, masks = positions("standard")
    actions = load_agent("ten.safetensors").probabilities(observations, masks).argmax(axis=1)
    scores = 32 * observations[:, observation_fields()["score"].start]
    drawing, picking = masks[:, Action.DRAW] == 1, masks[:, Action.TAKE_DIE_1] == 1
    assert set(actions[drawing & (scores < 10)]) == {Action.DRAW}
    assert set(actions[drawing & (scores >= 10)]) == {Action.STOP}
    assert set(actions[picking]) == {Action.TAKE_DIE_1}
