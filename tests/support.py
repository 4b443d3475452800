"""Rules, players and tolerances that several test files use."""

import dataclasses
import importlib
import math
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from hotdog_agents.policies.networks.network import Network
from hotdog_env import BatchEnv, Rules
from hotdog_env.observation.layout import Layout

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"
HOTDOG = [sys.executable, "-m", "hotdog_app"]
PRESETS = ["standard", "young", "no-refill"]

TINY_FILE = SAMPLES / "v1" / "tiny.toml"
TINY = Rules(coins=[1, 2, 3], refill=False, kennel=5, bones=[3], dice=[[1, "bone"], [2, 3]])
TINY_HIDDEN = dataclasses.replace(TINY, hidden=True)
TINY_REFILL = Rules(coins=[1, 2], kennel=4, bones=[2], dice=[[1, "bone"], [2, 3]])

# Each seat's exact chance to win, with the first roller uniform.
LINE_UPS = [
    ("standard", [6, 14], [0.520985251, 0.479014749]),
    ("standard", [4, 10, 20], [0.233642600, 0.434684417, 0.331672983]),
    ("standard", [8, 8, 16, 3], [0.265738235, 0.217341623, 0.502252894, 0.014667248]),
    ("young", [6, 14], [0.770440517, 0.229559483]),
    ("young", [4, 10, 20], [0.517078973, 0.411340494, 0.071580532]),
    ("young", [8, 8, 16, 3], [0.409670077, 0.334616724, 0.194251831, 0.061461367]),
    ("no-refill", [6, 14], [0.554191401, 0.445808599]),
    ("no-refill", [4, 10, 20], [0.276229283, 0.491096890, 0.232673827]),
    ("no-refill", [8, 8, 16, 3], [0.297651091, 0.244317397, 0.440674135, 0.017357377]),
]


def tolerance(chance, samples):
    """Four standard errors of a proportion."""
    return 4 * math.sqrt(chance * (1 - chance) / samples)


def standard_error(agent):
    return (agent.high - agent.low) / 2 / 1.96


def legal(masks, random):
    """A uniformly random legal action for each mask."""
    return ((random.random(np.shape(masks)) + 1e-9) * masks).argmax(axis=-1)


def positions(rules, players=2, tables=64, steps=40):
    """Observations and masks from random play, idle seats included."""
    batch, random, seen = BatchEnv(tables, players, rules), np.random.default_rng(0), []
    step = batch.reset(seed=0)
    for _ in range(steps):
        seen.append((step.observations, step.masks))
        step = batch.step(legal(step.masks * [0.4, 1, 1, 1, 1], random))
    return [np.concatenate(part).reshape(-1, part[0].shape[-1]) for part in zip(*seen, strict=True)]


def random_network(rules, players=2, seed=0, hidden=16):
    rules, random = Rules.load(rules), np.random.default_rng(seed)
    shapes = [(Layout(rules, players).width, hidden), (hidden, 5)]
    layers = [(random.normal(0, 0.5, s).astype("f4"), np.zeros(s[1], "f4")) for s in shapes]
    return Network(layers, Layout(rules, players))


@st.composite
def any_rules(draw, largest=False, hidden=None):
    """Rules from anywhere inside the limits. Small numbers are common, so that ties are."""
    value = st.integers(1, 99) if largest else st.integers(1, 4) | st.integers(1, 99)
    kennel = draw(st.integers(1, 200 if largest else 25))
    die = st.lists(value | st.just("bone"), min_size=1, max_size=20)
    return Rules(
        coins=draw(st.lists(value, min_size=1, max_size=20)),
        doubler=draw(st.booleans()),
        poops=draw(st.integers(1, 5)),
        refill=draw(st.booleans()),
        kennel=kennel,
        bones=draw(st.lists(st.integers(1, kennel - 1), max_size=6)) if kennel > 1 else [],
        dice=[draw(die), draw(die)],
        max_rounds=draw(st.sampled_from([1, 2, 5, 200])),
        hidden=draw(st.booleans() if hidden is None else hidden),
    )


def pettingzoo_checks():
    """`pettingzoo.test`, whose import warns of PettingZoo's own old ways."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The old environment creation API")
        return importlib.import_module("pettingzoo.test")


def run_script(script, flags, folder):
    command = [sys.executable, ROOT / script, *flags]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_sound(agent, observations, masks):
    chances = agent.probabilities(observations, masks)
    assert chances.min() >= 0
    assert not (chances * (1 - masks)).any()
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-6)


SMALL_RUN = {"rules": TINY, "tables": 256, "rollout": 4, "batch_size": 256, "hidden": [32]}
