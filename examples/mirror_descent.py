"""Magnetic mirror descent (Sokota et al., 2023) for three players, from action values alone."""

import argparse

import numpy as np
from scipy.special import softmax

from hotdog_agents import TabularGame, exploit

STEP = 4.0

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--iterations", type=int, default=300)
args = parser.parse_args()

game = TabularGame("poker-hand", num_players=3)
illegal = np.where(game.masks, 0, -np.inf)

logits = np.zeros(game.masks.shape)
for temperature in np.geomspace(0.05, 0.005, args.iterations):  # the pull of a uniform magnet
    values = game.evaluate(softmax(logits + illegal, axis=1)).action_values
    logits = (logits + STEP * values) / (1 + STEP * temperature)

agent = game.agent(softmax(logits + illegal, axis=1))
print(f"exploitability: {exploit(agent).exploitability:.5f}")
