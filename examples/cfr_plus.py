"""CFR+ for three players, with one strategy for all seats, on exact counterfactual values."""

import argparse

import numpy as np

from hotdog_agents import TabularGame, exploit

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--players", type=int, default=3)
parser.add_argument("--iterations", type=int, default=100)
args = parser.parse_args()

game = TabularGame("poker-hand", args.players)
uniform = game.masks / game.masks.sum(axis=1, keepdims=True)


def normalised(weights):
    totals = weights.sum(axis=1, keepdims=True)
    return np.divide(weights, totals, out=uniform.copy(), where=totals > 0)


regrets = np.zeros(game.masks.shape)
average = np.zeros(game.masks.shape)
for iteration in range(1, args.iterations + 1):
    policy = normalised(regrets)
    found = game.evaluate(policy)
    values = (policy * found.action_values).sum(axis=1, keepdims=True)
    advantages = (found.action_values - values) * game.masks
    regrets = np.maximum(regrets + found.rival_reach[:, None] * advantages, 0)
    average += iteration**2 * found.own_reach[:, None] * policy

print(f"exploitability: {exploit(game.agent(normalised(average))).exploitability:.5f}")
