"""OpenSpiel's own value iteration solves a very small game, and agrees with our solver."""

import sys
import tempfile
from pathlib import Path

import pyspiel
from open_spiel.python.algorithms.value_iteration import value_iteration

import hotdog_env.openspiel  # noqa: F401  (registers the game)
from hotdog_agents import solve

RULES = """
coins = [1, 2]
doubler = false
refill = false
kennel = 2
bones = []
dice = [[1], [2]]
max_rounds = 100000
"""

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "small.toml")
    path.write_text(RULES)
    ours = solve(path).value
    game = pyspiel.load_game("python_hotdog_v1", {"rules": str(path), "max_idle_rounds": 6})
sys.setrecursionlimit(20_000)  # OpenSpiel finds the states by a depth-first walk
values = value_iteration(game, depth_limit=-1, threshold=1e-6, cyclic_game=True)


def worth(state: pyspiel.State) -> float:
    if not state.is_chance_node():
        return values[str(state)]
    return sum(chance * worth(state.child(outcome)) for outcome, chance in state.chance_outcomes())


theirs = (1 + worth(game.new_initial_state().child(0))) / 2  # seat 0 rolls; from -1..1 to a chance
print(f"the roller's chance to win: OpenSpiel {theirs:.7f}, hotdog solve {ours:.7f}")
