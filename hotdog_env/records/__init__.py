"""Game records: versioned JSON Lines that say what happened. docs/formats.md describes them.

May import `observation`, `engine`, `game` and `support`.
"""

from hotdog_env.records.game_record import GameRecord, check_game, last_observations
from hotdog_env.records.inspecting import check_appendable, holds_games_of
from hotdog_env.records.reading import (
    Entry,
    NotARecordError,
    entries_in,
    read_entries,
    read_records,
)
from hotdog_env.records.writing import append_game, game_line, header_line, without_last_draws

__all__ = [
    "Entry",
    "GameRecord",
    "NotARecordError",
    "append_game",
    "check_appendable",
    "check_game",
    "entries_in",
    "game_line",
    "header_line",
    "holds_games_of",
    "last_observations",
    "read_entries",
    "read_records",
    "without_last_draws",
]
