"""What the terminal and the browser share: one game being played or replayed, and its coach.

Nothing here prints or knows of HTTP. It may import `hotdog_agents` and `hotdog_env`.
"""

from hotdog_app.play.coach import Coach, Turn
from hotdog_app.play.decisions import PUPIL, Decision, best_actions, decimals_for
from hotdog_app.play.listing import no_such_game, open_nearest, summary
from hotdog_app.play.match import Match, Step, agent_hashes
from hotdog_app.play.names import seat_names, short_names
from hotdog_app.play.outlook import (
    Tie,
    awaits_decision,
    can_refill,
    has_near_limit,
    landings,
    left_in_bag,
    replayed_tables,
    ties,
)
from hotdog_app.play.replay import Replay
from hotdog_app.play.review import Account, Ledger, Review

__all__ = [
    "PUPIL",
    "Account",
    "Coach",
    "Decision",
    "Ledger",
    "Match",
    "Replay",
    "Review",
    "Step",
    "Tie",
    "Turn",
    "agent_hashes",
    "awaits_decision",
    "best_actions",
    "can_refill",
    "decimals_for",
    "has_near_limit",
    "landings",
    "left_in_bag",
    "no_such_game",
    "open_nearest",
    "replayed_tables",
    "seat_names",
    "short_names",
    "summary",
    "ties",
]
