"""Thousands of tables at once: `odds` in seat 0 against `threshold:6` in seat 1."""

import numpy as np

from hotdog_agents import load_agent
from hotdog_env import BatchEnv

agents = [load_agent("odds"), load_agent("threshold:6")]
batch = BatchEnv(num_tables=4096, num_players=2)
step = batch.reset(seed=1)
actions = np.zeros((4096, 2), np.int64)
games = wins = 0

for _ in range(300):
    for seat, agent in enumerate(agents):
        probabilities = agent.probabilities(step.observations[:, seat], step.masks[:, seat])
        actions[:, seat] = probabilities.argmax(axis=1)  # neither of these two mixes
    step = batch.step(actions, out=step)  # finished tables restart by themselves
    games += np.sum(step.terminated | step.truncated)
    wins += np.sum(step.rewards[:, 0] > 0)

print(f"seat 0 won {wins / games:.1%} of {games:,} games")
