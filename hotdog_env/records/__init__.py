"""Game records: versioned JSON Lines that say what happened. docs/formats.md describes them.

May import `observation`, `engine`, `game` and `support`.
"""

from hotdog_env.records.game_record import GameRecord
from hotdog_env.records.inspecting import check_appendable, holds_games_of
from hotdog_env.records.reading import read_records, records_in
from hotdog_env.records.writing import game_line, header_line, without_last_round

__all__ = [
    "GameRecord",
    "check_appendable",
    "game_line",
    "header_line",
    "holds_games_of",
    "read_records",
    "records_in",
    "without_last_round",
]
