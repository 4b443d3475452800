"""Playing and replaying in a terminal.

It may import `play`, `hotdog_app.console`, `hotdog_agents` and `hotdog_env`.
"""

from hotdog_app.terminal.game import play_match
from hotdog_app.terminal.replay import ShownGame, list_games, show_replay, step_through

__all__ = ["ShownGame", "list_games", "play_match", "show_replay", "step_through"]
