"""What the terminal and the browser share: one game being played or replayed, and its coach.

Nothing here prints or knows of HTTP. It may import `hotdog_agents` and `hotdog_env`.
"""

from hotdog_app.play.coach import Coach, Decision, Turn
from hotdog_app.play.match import Match, Mixes, Step
from hotdog_app.play.outlook import landings, left_in_bag, replayed_tables
from hotdog_app.play.replay import Replay

__all__ = [
    "Coach",
    "Decision",
    "Match",
    "Mixes",
    "Replay",
    "Step",
    "Turn",
    "landings",
    "left_in_bag",
    "replayed_tables",
]
