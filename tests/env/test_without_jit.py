"""`NUMBA_DISABLE_JIT=1`, with which people debug kernels, gives the same games, and no warning."""

import json
import os
import subprocess
import sys
import zlib

import gymnasium
import numpy as np
import pytest

from hotdog_agents import bench
from hotdog_env import BatchEnv, Rules, hotdog_v1

STEPS = 15
SHORT = {"kennel": 3, "bones": [2]}  # so that games end, and others begin
GAMES = [
    (2, Rules(**SHORT, coins=[1, 2, 3, 4, 5, 6, 70, 90])),  # two words of kinds; sums past a byte
    (3, Rules(**SHORT, hidden=True)),
    (4, Rules(**SHORT, refill=False)),
]


def legal(masks, random):
    """Mostly draws and refills."""
    return (masks * random.random(masks.shape) * [0.5, 1, 3, 1, 1]).argmax(axis=-1)


def aec(players, rules, random):
    env = hotdog_v1.env(players, rules, shaping=0.1)
    for _ in range(STEPS * players):
        if not env.agents:
            env.reset(seed=int(random.integers(2**63)))
        seen, _, terminated, truncated, _ = last = env.last()
        yield last
        env.step(None if terminated or truncated else legal(seen["action_mask"], random))
    yield env.table(), env.state()


def parallel(players, rules, random):
    env = hotdog_v1.parallel_env(players, rules)
    for _ in range(STEPS):
        if not env.agents:
            yield env.reset(seed=2**64 - 1)
        yield env.step({agent: random.integers(5) for agent in env.agents})  # masked ones too


def one_seat(players, rules, random):
    opponents = ["odds", "threshold:6", "random"][: players - 1]
    env = gymnasium.make("HotDog-v1", opponents=opponents, rules=rules)
    _, info = env.reset(seed=3)
    for _ in range(STEPS):
        *_, terminated, truncated, info = step = env.step(legal(info["action_mask"], random))
        yield step
        if terminated or truncated:
            _, info = env.reset()


def batch(players, rules, random):
    env = BatchEnv(9, players, rules)  # more than a tile
    step = env.reset(seed=4)
    for _ in range(STEPS // 3):
        step = env.step(legal(step.masks, random))
        yield step.observations, step.masks, step.rewards, step.terminated


def arena(players, rules, _):
    agents = ["odds", "random", "threshold:6", "threshold:9"][:players]
    result = bench(agents, rules, players, games=4, seed=5, fixed_seats=True)
    yield [(each.wins, each.bust_rate, each.stop_score) for each in result.agents]


def checksums():
    found = {}
    for play in (aec, parallel, one_seat, batch, arena):
        for players, rules in GAMES:
            with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
                seen = repr(list(play(players, rules, np.random.default_rng(players))))
            found[f"{play.__name__}, {players} players"] = zlib.crc32(seen.encode())
    return found


@pytest.mark.slow
def test_plain_python_plays_the_same_games():
    plain = subprocess.run(
        [sys.executable, "-W", "error", __file__],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert not plain.stderr
    assert json.loads(plain.stdout) == checksums()


if __name__ == "__main__":
    print(json.dumps(checksums()))
