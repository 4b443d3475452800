"""Solving the rules on offer while games go on, and saying how far that has got."""

import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future
from http import HTTPStatus
from typing import Any

from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.solution import load_value_function
from hotdog_app.web.guards import Refusal
from hotdog_app.web.offers import solver_obstacle
from hotdog_env.game.rules import Rules, without_round_limit

SECONDS_TO_MEASURE = 2.0  # of a stage, before its pace is believed


class ProgressLog:
    """A `Progress` that keeps the latest report, for other threads to read."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._what: str | None = None
        self._stage = 0
        self._share = 0.0
        self._measured_since = 0.0
        self._share_by_then = 0.0

    def __call__(self, what: str, done: float, total: float) -> None:
        """Take one report."""
        share = done / total if total else 1.0
        with self._lock:
            is_new_stage = what != self._what or share < self._share
            if is_new_stage:
                self._stage += 1
            # The first step may include compiling, so the pace is measured after it.
            if is_new_stage or self._share == 0:
                self._measured_since = time.monotonic()
                self._share_by_then = share
            self._what = what
            self._share = share

    def latest(self) -> dict[str, Any] | None:
        """The `stage`, from 1, the `share` of it that is done, and its `seconds_left` if known.

        Later stages are not known, and a stage slows as it goes on, so that is a least time.
        Before the first report there is nothing.
        """
        with self._lock:
            if self._stage == 0:
                return None
            seconds = time.monotonic() - self._measured_since
            gained = self._share - self._share_by_then
            seconds_left = None
            if seconds >= SECONDS_TO_MEASURE and gained > 0:
                seconds_left = seconds * (1 - self._share) / gained
            return {"stage": self._stage, "share": self._share, "seconds_left": seconds_left}


class Solver:
    """The value functions that the coach and `optimal` share.

    Args:
        rule_sets: Those on offer, in the order in which they are to be solved.
    """

    def __init__(self, rule_sets: Iterable[Rules]) -> None:
        unlimited = [without_round_limit(rules) for rules in rule_sets]
        self._obstacles = {rules: solver_obstacle(rules, players=2) for rules in unlimited}
        self._results: dict[Rules, Future[ValueFunction]] = {
            rules: Future() for rules, obstacle in self._obstacles.items() if obstacle is None
        }
        self._progress = {rules: ProgressLog() for rules in self._results}

    def solve_all(self) -> None:
        """Load each value function. This runs beside the games, and holds up none."""
        for rules, result in self._results.items():
            try:
                result.set_result(load_value_function(rules, self._progress[rules]))
            except Exception as error:  # or else the page would wait for ever
                result.set_exception(error)

    def status(self, rules: Rules, players: int = 2) -> dict[str, Any]:
        """Say how far `solve_all` is with a game.

        Args:
            rules: Any.
            players: The number of seats.

        Returns:
            `solver`, which is "ready"; "pending", with its `progress`; or "none", with `why`.
        """
        rules = without_round_limit(rules)
        if players != 2:
            return {"solver": "none", "why": "two_players"}
        if rules not in self._obstacles:
            return {"solver": "none", "why": "not_offered"}
        if obstacle := self._obstacles[rules]:
            return {"solver": "none", "why": obstacle.code}
        result = self._results[rules]
        if not result.done():
            return {"solver": "pending", "progress": self._progress[rules].latest()}
        return {"solver": "none", "why": "failed"} if result.exception() else {"solver": "ready"}

    def value_function(self, rules: Rules) -> ValueFunction:
        """Get a value function.

        Args:
            rules: Any.

        Returns:
            Theirs.

        Raises:
            Refusal: The status is not "ready".
        """
        status = self.status(rules)["solver"]
        if status == "none":
            raise Refusal("the solver has no solution for these rules")
        if status == "pending":
            message = "the solver is still working on these rules"
            raise Refusal(message, "solving", HTTPStatus.SERVICE_UNAVAILABLE)
        return self._results[without_round_limit(rules)].result()
