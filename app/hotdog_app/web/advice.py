"""The coach's view of a game, as the page is sent it."""

from typing import Any

from hotdog_agents.solver import ValueFunction
from hotdog_app.play import Coach, Decision, Turn
from hotdog_app.web.games import Game

REVIEWED_DECISIONS = 3


def advice(game: Game, value_function: ValueFunction) -> dict[str, Any]:
    """Ask the coach about a two-player game. Only one thread may do so at a time.

    Args:
        game: Live or replayed. Moves can go on while the solver works.
        value_function: Of its rules.

    Returns:
        `turn`, the steps played; `values`, seat 0's chance to win at each position so far;
        `chances`, the same after each of its actions now; and, once the game is over, `review`.
    """
    with game.lock:
        positions = list(game.positions)
        steps = list(game.steps)
        over = game.over
        winner = game.winner
    if game.coach is None:
        game.coach = Coach(value_function)
    coach = game.coach

    explanations = [coach.explain(position.observations[0]) for position in positions]
    values = [explanation.value for explanation in explanations]
    if winner is not None:
        values.append(1.0 if winner == 0 else 0.0)
    chances = {} if over else explanations[-1].chances
    reply = {"turn": len(steps), "values": values, "chances": chances}
    if over and values:
        turns = [
            Turn(step.frames[0], position.observations, step.actions)
            for position, step in zip(positions, steps, strict=True)
        ]
        worst = [_plain(decision) for decision in coach.costliest(turns, REVIEWED_DECISIONS)]
        reply["review"] = {**coach.review(turns, values[-1])._asdict(), "worst": worst}
    return reply


def _plain(decision: Decision) -> dict[str, Any]:
    return {
        "round": decision.table.round,
        "dice": decision.table.dice,
        "seat": 0,
        "action": decision.action,
        "best": decision.best,
        "cost": decision.cost,
    }
