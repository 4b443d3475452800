"""The game in plain Python: its rules as data, its actions, and what a spectator sees.

Nothing here plays; that is `engine`. May import `support`.
"""

from hotdog_env.game.actions import (
    DRAW,
    NUM_ACTIONS,
    REFILL,
    STOP,
    TAKE_DIE_0,
    TAKE_DIE_1,
    Action,
    check_action,
    check_actions,
    illegal_action,
)
from hotdog_env.game.hiding import seen_by
from hotdog_env.game.rules import (
    MAX_COINS,
    MAX_FACES,
    MAX_KENNEL,
    MAX_PLAYERS,
    MAX_POOPS,
    MAX_ROUNDS,
    MAX_VALUE,
    MIN_PLAYERS,
    PRESETS,
    SCORE_CAP,
    Coin,
    Face,
    Rules,
    RulesLike,
    check_players,
    full_bag,
    without_round_limit,
)
from hotdog_env.game.start import Start, check_start, check_starts
from hotdog_env.game.stored_rules import as_dict, from_dict, label
from hotdog_env.game.views import Event, EventKind, Phase, Player, SeenCoin, Status, Table

__all__ = [
    "DRAW",
    "MAX_COINS",
    "MAX_FACES",
    "MAX_KENNEL",
    "MAX_PLAYERS",
    "MAX_POOPS",
    "MAX_ROUNDS",
    "MAX_VALUE",
    "MIN_PLAYERS",
    "NUM_ACTIONS",
    "PRESETS",
    "REFILL",
    "SCORE_CAP",
    "STOP",
    "TAKE_DIE_0",
    "TAKE_DIE_1",
    "Action",
    "Coin",
    "Event",
    "EventKind",
    "Face",
    "Phase",
    "Player",
    "Rules",
    "RulesLike",
    "SeenCoin",
    "Start",
    "Status",
    "Table",
    "as_dict",
    "check_action",
    "check_actions",
    "check_players",
    "check_start",
    "check_starts",
    "from_dict",
    "full_bag",
    "illegal_action",
    "label",
    "seen_by",
    "without_round_limit",
]
