"""The one coach of the terminal and the browser."""

import numpy as np
import pytest

from hotdog_agents import load_agent
from hotdog_agents.solver import load_value_function
from hotdog_app.play import Coach, Match, Turn
from hotdog_env import Action
from support import TINY

GAMES = 400


def played(names, seed):
    """A game's turns, and whether seat 0 won."""
    match = Match(TINY, names, [load_agent(name, TINY) for name in names], seed, person=False)
    turns = []
    while (table := match.table()).phase != "over":
        observations, _ = match.show()
        turns.append(Turn(table, observations, match.step(Action.STOP).actions))
    return turns, table.winner == 0


@pytest.mark.parametrize("names", [["random", "optimal"], ["optimal", "random"]])
def test_mistakes_explain_the_results_and_luck_has_mean_zero(names):
    """Luck is what the mistakes leave over, so wrong costs would show as luck that lasts."""
    coach = Coach(load_value_function(TINY))
    own, rival, luck = np.array([coach.review(*played(names, seed)) for seed in range(GAMES)]).T
    error = luck.std() / np.sqrt(GAMES)
    assert luck.mean() == pytest.approx(0, abs=4 * error)
    of_random, of_optimal = (-own, rival) if names[0] == "random" else (rival, -own)
    assert of_random.mean() > 4 * error
    assert of_optimal == pytest.approx(0, abs=1e-5)


def test_the_costliest_decisions_come_first():
    coach = Coach(load_value_function(TINY))
    turns = [turn for seed in range(10) for turn in played(["random", "odds"], seed)[0]]
    costs = [decision.cost for decision in coach.costliest(turns, len(turns))]
    assert len(costs) > 2
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == pytest.approx(-coach.review(turns, 1).own, abs=1e-3)
    assert [decision.cost for decision in coach.costliest(turns, 2)] == costs[:2]
