"""Train OpenSpiel's Deep CFR on a small bag, and judge its policy exactly.

That policy also sees the order of its coins, so one row of a TabularGame has several of its states.
Their mean, weighted by how often its own draws and moves reach each, plays just as it does.
"""

import tempfile
from pathlib import Path

import numpy as np
import pyspiel
from open_spiel.python.pytorch.deep_cfr import DeepCFRSolver

import hotdog_env.openspiel  # noqa: F401  (registers the game)
from hotdog_agents import TabularGame, exploit

RULES = (
    "coins = [1, 2, 4]\ndoubler = false\nrefill = false\nhidden = true\nkennel = 1\nbones = []\n"
)
RULES += "dice = [[1], [1]]\n"

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "small.toml")
    path.write_text(RULES)
    game = TabularGame(path, num_players=2)
    path.write_text(RULES + "max_rounds = 1")  # OpenSpiel walks the whole tree
    spiel = pyspiel.load_game("python_hotdog_turns", {"rules": str(path), "max_idle_rounds": 1})

solver = DeepCFRSolver(spiel, (32,), (32,), 8, 40, 1e-2, 128, 128, 10**5, 300, 60)
solver.solve()
weights = 1e-30 * game.masks.astype(float)  # uniform, where the policy never comes


def add_up(state: pyspiel.State, reach: np.ndarray) -> None:
    """`reach` is, for each seat, the chance of the coins and of that seat's own moves."""
    if state.is_chance_node():
        for outcome, chance in state.chance_outcomes():
            add_up(state.child(outcome), reach * chance)
    elif not state.is_terminal():
        seat, row = state.current_player(), game.rows(np.float32(state.observation_tensor()))
        chances = solver.action_probabilities(state)
        for action in state.legal_actions():
            chance = chances[action] / sum(chances.values())
            weights[row, action] += reach[seat] * chance
            add_up(state.child(action), reach * np.where(np.arange(2) == seat, chance, 1))


add_up(spiel.new_initial_state(), np.ones(2))
agent = game.agent(weights / weights.sum(axis=1, keepdims=True))
print(f"Deep CFR's exploitability: {exploit(agent).exploitability:.4f}")
print(f"random's: {exploit('random', game.rules).exploitability:.4f}")
