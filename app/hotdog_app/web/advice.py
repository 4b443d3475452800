"""The coach's view of a game, as the page is sent it."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_app.play.coach import Coach, StandIn, Turn
from hotdog_app.play.decisions import PUPIL, Decision, best_actions, decimals_for
from hotdog_app.play.review import Ledger
from hotdog_app.web.games import Game, Position
from hotdog_env import Action

_stand_in = functools.lru_cache(maxsize=32)(StandIn)


def advice(game: Game, value_function: ValueFunction) -> dict[str, Any]:
    """Ask the coach about a two-player game, which may go on meanwhile. One thread at a time may.

    Returns:
        - `turn`: the steps played.
        - `frame_values`: seat 0's chance to win at each frame, knowing nothing of later ones.
        - `chances`: the same after each of its actions now; `best`, those to mark; and
          `decimals`, as many as the percentages need.
        - `review`, once the game is over: the `Ledger`.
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
    reply: dict[str, Any] = {"turn": len(steps), "frame_values": frame_values, "chances": {}}
    present = observed.get(len(tables) - 1)
    if over:
        turns = [
            Turn(tables[position.frame], position.observations, step.actions)
            for position, step in zip(played, steps, strict=True)
        ]
        reply["review"] = _plain_ledger(coach.review(turns, tables[-1], present), played)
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
    return {"turn": turn, "stand_in": stand_in.name, "mix": [mix.get(each, 0) for each in Action]}


def _plain_ledger(ledger: Ledger, positions: Sequence[Position]) -> dict[str, Any]:
    accounts = []
    for account in ledger.accounts:
        listed = [_plain_decision(*line, positions) for line in account.listed]
        accounts.append({**account._asdict(), "listed": listed})
    return {**ledger._asdict(), "accounts": accounts}


def _plain_decision(
    decision: Decision, points: float, positions: Sequence[Position]
) -> dict[str, Any]:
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
        "points": points,
        "chances": decision.chances,
        "decimals": decimals_for(compared),
    }
