"""Writing down games that the engine played."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from hotdog_env.engine.chance import COIN, DIE
from hotdog_env.engine.narrator import ACTION, Narrator, transcribe
from hotdog_env.engine.state import WON, coin_of, face_of
from hotdog_env.game.actions import ACTION_WORDS, DRAW, TAKE_DIE_0
from hotdog_env.game.rules import Rules, as_dict
from hotdog_env.game.start import FirstRound
from hotdog_env.records.game_record import FORMAT, FORMAT_VERSION, ending_of
from hotdog_env.records.reading import read_entries
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, versions
from hotdog_env.support.files import StrPath, append_lines, is_stream

_COMPACT_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def header_line(rules: Rules, num_players: int, details: Mapping[str, Any]) -> str:
    """The line that a record starts with. `details` are its `seed`, `agents` and `versions`."""
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "rules": as_dict(rules),
        "num_players": num_players,
        **details,
    }
    return json.dumps(header) + "\n"


def game_line(
    games: Array,
    before: Array,
    actions: Array,
    names: Sequence[str],
    deal: int | None = None,
    stated: FirstRound | None = None,
) -> str:
    """The line for one game.

    Args:
        games: The packed game.
        before: (1,) the table just before the game began.
        actions: (steps, seats) uint8: the legal actions that were played.
        names: Who sat in each seat.
        deal: The number that it shares with the same dice and coins in other orders of the seats.
        stated: What was given of its first round, and not left to chance.
    """
    narrator = Narrator(games, before)
    narrator.begin_next_game(stated)
    tables = narrator.tables
    table = tables[0]
    first_roller = narrator.frames[0].roller if narrator.frames else int(table["roller"])
    coins = [coin_of(games[0], kind) for kind in range(games["kinds"][0])]
    rounds: list[dict[str, Any]] = []
    dice: list[object] = []  # of the round in hand
    draws: list[list[object]] = []  # likewise, by seat
    if stated is not None:
        draws = [list(each) for each in stated.draws]
        rounds.append({"dice": narrator.view().dice, "draws": draws})
    for what, index, value in transcribe(games, tables, actions):
        if what == COIN:
            draws[index].append(coins[value])
        elif what == ACTION:
            if value == DRAW:  # it is told by its coin
                continue
            if value >= TAKE_DIE_0:
                rounds[-1]["die"] = value - TAKE_DIE_0
            else:
                draws[index].append(ACTION_WORDS[value])
        elif what == DIE:
            if index == 0:
                dice = []
                draws = [[] for _ in names]
                rounds.append({"dice": dice, "draws": draws})
            dice.append(face_of(value))
    line = {
        "seats": list(names),
        "first_roller": first_roller,
        "positions": table["players"]["start_position"][: len(names)].tolist(),
        "rounds": rounds,
        "ending": ending_of(table["phase"]),
        "winner": int(table["winner"]) if table["phase"] == WON else None,
    }
    if deal is not None:
        line["deal"] = deal
    return _compact(line)


def append_game(path: StrPath, rules: Rules, num_players: int, line: str) -> None:
    """Add one game's line to a record file, under a header of its own."""
    check_appendable(path)
    append_lines(path, header_line(rules, num_players, {"versions": versions()}) + line)


def without_last_draws(line: str) -> str:
    """The line of an unfinished game, with only the dice of the round that is in progress."""
    game = json.loads(line)
    game["rounds"][-1]["draws"] = [[] for _ in game["seats"]]
    return _compact(game)


def up_to_round(record: str, last_round: int) -> str:
    """The text of a record of one game, without the rounds after this one."""
    header, line = record.splitlines(keepends=True)
    game = json.loads(line)
    if len(game["rounds"]) > last_round:
        game |= {"rounds": game["rounds"][:last_round], "ending": "unfinished", "winner": None}
    return header + _compact(game)


def _compact(game: dict[str, Any]) -> str:
    return _COMPACT_JSON.encode(game) + "\n"


def check_appendable(path: StrPath) -> None:
    """Refuse a file that holds something other than a record. A damaged record takes more games."""
    if os.path.isfile(path) and os.path.getsize(path) > 0 and not is_stream(path):
        try:
            next(read_entries(path), None)
        except HotDogError as error:
            raise HotDogError(f"will not write over a file that is no record: {error}") from None
