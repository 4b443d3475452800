"""Playing and replaying in a terminal.

It may import `play`, `hotdog_train.console`, `hotdog_agents` and `hotdog_env`.
"""

from hotdog_app.terminal.game import play_match, show_replay
from hotdog_app.terminal.screen import seat_names

__all__ = ["play_match", "seat_names", "show_replay"]
