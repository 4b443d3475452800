"""The coach's view of a game, as the page is sent it."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_app.play.coach import Coach, StandIn, Turn
from hotdog_app.play.decisions import PUPIL, Decision, best_actions, decimals_for
from hotdog_app.play.review import Review
from hotdog_app.web.games import Game, Position
from hotdog_env import Action

_stand_in = functools.lru_cache(maxsize=32)(StandIn)


def advice(game: Game, value_function: ValueFunction) -> dict[str, Any]:
    """Ask the coach about a two-player game. Only one thread may do so at a time.

    Args:
        game: Live or replayed. Moves can go on while the solver works.
        value_function: Of its rules.

    Returns:
        These keys.

        - `turn`: the steps played.
        - `values`: seat 0's chance to win before each of them, and now.
        - `frame_values`: the same at each frame, knowing nothing of the frames after it.
        - `chances`: the same after each of its actions now; `best`, those to mark; and
          `decimals`, as many as the percentages need.
        - `review`, once the game is over.
    """
    with game.lock:
        tables = list(game.tables)
        positions = list(game.positions)
        steps = list(game.steps)
        over = game.over
    if game.coach is None:
        game.coach = Coach(value_function)
    coach = game.coach

    observed = {position.frame: position.observations[PUPIL] for position in positions}
    frame_values = [
        coach.chance_at(table, observed.get(frame)) for frame, table in enumerate(tables)
    ]
    played = positions[: len(steps)]
    reply: dict[str, Any] = {
        "turn": len(steps),
        "values": [*(frame_values[position.frame] for position in played), frame_values[-1]],
        "frame_values": frame_values,
        "chances": {},
    }
    present = observed.get(len(tables) - 1)
    if over:
        turns = [
            Turn(tables[position.frame], position.observations, step.actions)
            for position, step in zip(played, steps, strict=True)
        ]
        reply["review"] = _plain_review(coach.review(turns, tables[-1], present), played)
    else:
        explanation = coach.explain(positions[-1].observations[PUPIL])
        reply["chances"] = explanation.chances
        reply["best"] = best_actions(explanation)
        reply["decimals"] = decimals_for(explanation.chances.values())
    return reply


def stand_ins_advice(game: Game) -> dict[str, Any]:
    """Where there is no perfect play: the `turn`, and what a `stand_in` would do now."""
    with game.lock:
        turn, is_asked, position = len(game.steps), game.source.is_asked(), game.positions[-1:]
    if not is_asked:
        return {"turn": turn}
    stand_in = _stand_in(game.source.rules, len(game.source.names))
    mix = stand_in.mix(position[0].observations[PUPIL], position[0].masks[PUPIL])
    return {
        "turn": turn,
        "stand_in": stand_in.name,
        "mix": [mix.get(action, 0) for action in Action],
    }


def _plain_review(review: Review, positions: Sequence[Position]) -> dict[str, Any]:
    """The exact parts, and as `ledger` the rounded lines that the page shows."""
    ledger = review.ledger()
    accounts = []
    for account in ledger.accounts:
        listed = [
            {**_plain_decision(decision, positions), "points": points}
            for decision, points in account.listed
        ]
        accounts.append({**account._asdict(), "listed": listed})
    return {
        "own": review.own,
        "rival": review.rival,
        "luck": review.luck,
        "worst": [_plain_decision(decision, positions) for decision in review.costliest(PUPIL)],
        "ledger": {**ledger._asdict(), "accounts": accounts},
    }


def _plain_decision(decision: Decision, positions: Sequence[Position]) -> dict[str, Any]:
    table = decision.table
    compared = [decision.chances[decision.action], decision.chances[decision.best]]
    return {
        "frame": positions[decision.turn].frame,
        "round": table.round,
        "dice": table.dice,
        "players": [dataclasses.asdict(player) for player in table.players],
        "seat": decision.seat,
        "action": decision.action,
        "best": decision.best,
        "cost": decision.cost,
        "chances": decision.chances,
        "decimals": decimals_for(compared),
    }
