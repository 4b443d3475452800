"""Solving the rules on offer while games go on, and saying how far that has got."""

from collections.abc import Iterable
from concurrent.futures import Future
from http import HTTPStatus
from typing import Any

from hotdog_agents.budget import Pace
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.solution import load_value_function
from hotdog_app.web.guards import Refusal
from hotdog_app.web.offers import solver_obstacle
from hotdog_env.game.rules import Rules, without_round_limit


class Solver:
    """The value functions that the coach and `optimal` share, solved in the order given."""

    def __init__(self, rule_sets: Iterable[Rules]) -> None:
        unlimited = [without_round_limit(rules) for rules in rule_sets]
        self._obstacles = {rules: solver_obstacle(rules, players=2) for rules in unlimited}
        self._results: dict[Rules, Future[ValueFunction]] = {
            rules: Future() for rules, obstacle in self._obstacles.items() if obstacle is None
        }
        self._progress = {rules: Pace() for rules in self._results}

    def solve_all(self) -> None:
        """Load each value function. This runs beside the games, and holds up none."""
        for rules, result in self._results.items():
            try:
                result.set_result(load_value_function(rules, self._progress[rules]))
            except Exception as error:  # or else the page would wait for ever
                result.set_exception(error)

    def status(self, rules: Rules, players: int = 2) -> dict[str, Any]:
        """`solver`, which is "ready"; "pending", with its `progress`; or "none", with `why`."""
        rules = without_round_limit(rules)
        if players != 2:
            return {"solver": "none", "why": "two_players"}
        if rules not in self._obstacles:
            return {"solver": "none", "why": "not_offered"}
        if obstacle := self._obstacles[rules]:
            return {"solver": "none", "why": obstacle["code"]}
        result = self._results[rules]
        if not result.done():
            pace = self._progress[rules]
            progress = {"stage": pace.stage, "share": pace.share, "seconds_left": pace.seconds_left}
            return {"solver": "pending", "progress": progress if pace.stage else None}
        return {"solver": "none", "why": "failed"} if result.exception() else {"solver": "ready"}

    def value_function(self, rules: Rules) -> ValueFunction:
        """That of these rules. A `Refusal` is raised unless the status is "ready"."""
        status = self.status(rules)["solver"]
        if status == "none":
            raise Refusal("the solver has no solution for these rules")
        if status == "pending":
            message = "the solver is still working on these rules"
            raise Refusal(message, "solving", HTTPStatus.SERVICE_UNAVAILABLE)
        return self._results[without_round_limit(rules)].result()
