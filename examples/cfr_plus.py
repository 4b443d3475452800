"""CFR+ on one hand of poker at three players, where it has no guarantee, checked by the judge.

python examples/cfr_plus.py [PLAYERS]
"""

import sys

from hotdog_agents import exploit, solve, win_chances

RULES = "poker-hand"
players = int(sys.argv[1]) if len(sys.argv) > 1 else 3

solved = solve(RULES, players)
print(f"{solved.iterations} iterations of CFR+ give {solved.exploitability:.6f}")

# `optimal` plays that strategy, so the judge finds the same figure by asking it.
for agent in ("optimal", "odds"):
    print(f"{agent}: exploitability {exploit(agent, RULES, players).exploitability:.6f}")

chances = win_chances(["odds", *["optimal"] * (players - 1)], RULES)
print(f"among the others, odds wins {chances[0]:.4f}, where its share is {1 / players:.4f}")
