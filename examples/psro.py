"""PSRO on one hand of poker, with exact payoffs and exact best responses.

python examples/psro.py [ITERATIONS]

Each iteration solves the game between the agents found so far, and adds the best response to that
mixture. Nothing is sampled, so the curve is the method's own.
"""

import sys

import numpy as np
from scipy.optimize import linprog

from hotdog_agents import Mixture, exploit, load_agent, win_chances

RULES = "poker-hand"
iterations = int(sys.argv[1]) if len(sys.argv) > 1 else 50


def maximin(payoffs):
    """The mixture of rows that does best against the worst column, by linear programming."""
    count = len(payoffs)
    solved = linprog(
        c=[0] * count + [-1],  # the weights, and then what they guarantee
        A_ub=np.column_stack([-payoffs.T, np.ones(count)]),
        b_ub=np.zeros(count),
        A_eq=[[1] * count + [0]],
        b_eq=[1],
    )
    return np.maximum(solved.x[:count], 0)  # the solver may give -1e-17


population = [load_agent("random", RULES)]
payoffs = np.array([[0.5]])  # the row's chance to beat the column
for iteration in range(iterations + 1):
    found = exploit(Mixture(population, maximin(payoffs), RULES), RULES)
    print(f"iteration {iteration}: exploitability {found.exploitability:.6f}")

    wins = np.array([win_chances([found.best_response, old], RULES)[0] for old in population])
    payoffs = np.block([[payoffs, 1 - wins[:, None]], [wins, 0.5]])
    population.append(found.best_response)
