"""Choose each move by playing the game out from a snapshot, with no peek at the coins to come."""

import argparse

import numpy as np

from hotdog_agents import load_agent
from hotdog_env import hotdog_v0

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--games", type=int, default=10)
parser.add_argument("--playouts", type=int, default=20, help="for each legal action")
args = parser.parse_args()

env, scratch = hotdog_v0.parallel_env(), hotdog_v0.parallel_env()
habit, random = load_agent("threshold:8"), np.random.default_rng(0)


def by_habit(seen: dict) -> dict[str, int]:
    observations, masks = zip(*(view.values() for view in seen.values()), strict=True)
    return dict(zip(seen, habit.probabilities(observations, masks).argmax(axis=1), strict=True))


def playout(action: int, seed: int) -> float:
    seen, _ = scratch.restore(env.snapshot(), seed=seed)  # the seed gives fresh dice and coins
    seen, rewards, *_ = scratch.step({**by_habit(seen), "player_0": action})
    while scratch.agents:
        seen, rewards, *_ = scratch.step(by_habit(seen))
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
        seen, rewards, *_ = env.step({**by_habit(seen), "player_0": best})
    wins += rewards["player_0"] > 0

print(f"The search won {wins} of {args.games} games against {habit.name}")
