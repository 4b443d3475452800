"""Writing down games that the engine played."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hotdog_agents.records import FORMAT, FORMAT_VERSION
from hotdog_env.engine import chance, state
from hotdog_env.engine.game import answer, seats
from hotdog_env.engine.jit import allocating
from hotdog_env.engine.state import DRAWING, OPENING, PICKING, REFILL, ROLLING, STOP, Array
from hotdog_env.rules import Rules, as_dict
from hotdog_env.settings import Settings
from hotdog_env.table import coin_of, face_of

ROLL, COIN, ACTION, PICK = range(4)


@allocating
def _transcribe(games: Array, tables: Array, actions: Array) -> list[tuple[int, int, int]]:
    """Play the table's next episode by these actions, and log (what, seat, value) as it goes."""
    game, table = games[0], tables[0]
    chance.begin_episode(game, table, table.episode + 1)
    log = [(ROLL, np.int64(table.roller), np.int64(0))]
    for step in range(len(actions) + 1):
        while table.phase == ROLLING or table.phase == OPENING:
            if table.phase == ROLLING:
                faces = chance.face(game, table, 0), chance.face(game, table, 1)
                log.append((ROLL, np.int64(faces[0]), np.int64(faces[1])))
            else:
                for seat in seats(game):
                    if table.seats[seat].status == DRAWING:
                        log.append((COIN, np.int64(seat), np.int64(chance.coin(game, table, seat))))
            chance.happen(game, table)
        if step < len(actions):
            for seat in seats(game):
                action = np.int64(actions[step, seat])
                if table.phase == PICKING:
                    if seat == table.first:
                        log.append((PICK, np.int64(seat), action - state.TAKE_DIE_0))
                elif table.seats[seat].status == DRAWING and action in (STOP, REFILL):
                    log.append((ACTION, np.int64(seat), action))
            answer(game, table, actions[step])
    return log  # type: ignore[return-value]


def header_line(rules: Rules, players: int, details: Mapping[str, Any]) -> str:
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "rules": as_dict(rules)}
    return json.dumps({**header, "num_players": players, **details}) + "\n"


def game_line(settings: Settings, before: Array, actions: Array, names: Sequence[str]) -> str:
    """The record of the episode that follows the table `before`, played by these legal actions."""
    tables, game = before.copy(), settings.games[0]
    (_, first_roller, _), *log = _transcribe(settings.games, tables, actions)
    coins = [coin_of(game, kind) for kind in range(game["kinds"])]
    rounds: list[dict[str, Any]] = []
    for what, seat, value in log:
        if what == ROLL:
            rounds.append({"dice": [face_of(seat), face_of(value)], "draws": [[] for _ in names]})
        elif what == PICK:
            rounds[-1]["die"] = value
        else:
            word = coins[value] if what == COIN else "stop" if value == STOP else "refill"
            rounds[-1]["draws"][seat].append(word)
    phase, winner = tables[0]["phase"], int(tables[0]["winner"])
    line = {
        "seats": list(names),
        "first_roller": first_roller,
        "positions": game["start"][: len(names)].tolist(),
        "rounds": rounds,
        "ending": {state.WON: "won", state.TRUNCATED: "truncated"}.get(phase, "unfinished"),
        "winner": winner if phase == state.WON else None,
    }
    return json.dumps(line, separators=(",", ":")) + "\n"
