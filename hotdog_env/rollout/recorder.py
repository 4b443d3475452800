"""`Recorder`: keeps what it takes to tell a runner's games again."""

from collections.abc import Sequence

import numpy as np

from hotdog_env.engine.narrator import Narrator, retell
from hotdog_env.game.views import Table
from hotdog_env.records.writing import game_line
from hotdog_env.rollout.runner import Runner
from hotdog_env.support.arrays import Array


class Recorder:
    """A `StepListener` that copies the tables once, and from then on keeps only the actions."""

    def __init__(self, runner: Runner, new_games: bool) -> None:
        """Make it just before the runner's `restart` if `new_games`, or else between two steps."""
        self._runner = runner
        self._new_games = new_games
        self._stated = runner.tables.first_round
        self._before = runner.tables.records.copy()
        self._rows = [np.empty(0, np.int64)]
        self._actions = [np.empty((0, runner.tables.layout.num_players), np.uint8)]

    def before_step(self, rows: Array, probabilities: Array, actions: Array) -> None:
        """What is played is known only once masked actions have been replaced."""

    def after_step(self, rows: Array) -> None:
        """Keep the actions."""
        self._rows.append(rows)
        self._actions.append(self._runner.played(rows))

    def frames(self, row: int = 0) -> list[Table]:
        """One table after each opening of fists and each die pick so far, with its events."""
        narrator = Narrator(self._runner.tables.games, self._before[row : row + 1])
        if self._new_games:
            narrator.begin_next_game(self._stated)
        return retell(narrator, self._actions_by_table()[row])

    def game_lines(self, names: Sequence[Sequence[str]], deals: Sequence[int | None]) -> str:
        """A record's line for each table's new game, given its seats' names and its deal."""
        games = self._runner.tables.games
        return "".join(
            game_line(
                games, self._before[row : row + 1], actions, names[row], deals[row], self._stated
            )
            for row, actions in enumerate(self._actions_by_table())
        )

    def _actions_by_table(self) -> list[Array]:
        """For each table, its (steps, seats) actions."""
        rows = np.concatenate(self._rows)
        actions = np.concatenate(self._actions)
        steps = np.bincount(rows, minlength=len(self._before))
        return np.split(actions[rows.argsort(kind="stable")], np.cumsum(steps)[:-1])
