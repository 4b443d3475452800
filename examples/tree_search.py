"""Choose each move by playing the game out from a snapshot, with no peek at the coins to come."""

import argparse

import numpy as np
import pettingzoo

import hotdog_env  # noqa: F401  (registers the game)
from hotdog_agents import load_agent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--games", type=int, default=10)
parser.add_argument("--playouts", type=int, default=20, help="for each legal action")
args = parser.parse_args()

env = pettingzoo.make("parallel", "hotdog_v1")
scratch = pettingzoo.make("parallel", "hotdog_v1")  # where the playouts happen
base_policy = load_agent("threshold:8")  # the rival, and both seats in a playout
random = np.random.default_rng(0)


def base_actions(seen: dict) -> dict[str, int]:
    observations = [view["observation"] for view in seen.values()]
    masks = [view["action_mask"] for view in seen.values()]
    actions = base_policy.probabilities(observations, masks).argmax(axis=1)
    return dict(zip(seen, actions, strict=True))


def playout(action: int, seed: int) -> float:
    seen, _ = scratch.restore(env.snapshot(), seed=seed)  # the seed gives fresh dice and coins
    seen, rewards, *_ = scratch.step({**base_actions(seen), "player_0": action})
    while scratch.agents:
        seen, rewards, *_ = scratch.step(base_actions(seen))
    return rewards["player_0"]


wins = 0
for game in range(args.games):
    seen, _ = env.reset(seed=game)
    while env.agents:
        seeds = random.integers(2**62, size=args.playouts)  # shared, so the actions meet equal luck
        legal = np.flatnonzero(seen["player_0"]["action_mask"])
        best = legal[0]
        if len(legal) > 1:
            best = legal[np.argmax([sum(playout(move, seed) for seed in seeds) for move in legal])]
        seen, rewards, *_ = env.step({**base_actions(seen), "player_0": best})
    wins += rewards["player_0"] > 0

print(f"The search won {wins} of {args.games} games against {base_policy.name}")
