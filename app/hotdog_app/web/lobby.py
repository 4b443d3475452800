"""What the page may choose from. The browser sends only these keys, never a path or a module."""

import contextlib
import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from hotdog_agents.policies.loading import load_agent, shipped_network
from hotdog_agents.solver import GameSize, load_value_function
from hotdog_env.errors import HotDogError, brief
from hotdog_env.policy import AnyPolicy
from hotdog_env.rules import MAX_PLAYERS, MIN_PLAYERS, PRESETS, Rules, label, without_round_limit

BUILT_IN = ("trained", "optimal", "odds", "threshold:10", "threshold:6", "random")
PLAYERS = range(MIN_PLAYERS, MAX_PLAYERS + 1)


class Refusal(HotDogError):
    """A request that is turned down. The page translates `code`."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Lobby:
    def __init__(self, rules: Rules, rivals: Sequence[str], other_rules: bool = False) -> None:
        """`rules` and `rivals` are the set-up that the page starts with."""
        self.rules = {name: Rules.load(name) for name in PRESETS}
        chosen = label(rules) if label(rules) in PRESETS else "custom"
        self.rules[chosen], self._start = rules, {"rules": chosen, "rivals": list(rivals)}
        self._policies: dict[tuple[str, int], dict[str, AnyPolicy | None]] = {}
        self._solved = {without_round_limit(game): Future[None]() for game in self.rules.values()}
        self.locks = {name: threading.Lock() for name in rivals if name not in BUILT_IN}
        for name in rivals:
            if name != "optimal" or len(rivals) > 1:
                load_agent(name, rules, len(rivals) + 1, allow_other_rules=other_rules)
        for key, game in self.rules.items():
            for players in PLAYERS:
                self._policies[key, players] = self._fitting(game, players, other_rules)

    def _fitting(
        self, rules: Rules, players: int, other_rules: bool
    ) -> dict[str, AnyPolicy | None]:
        found: dict[str, AnyPolicy | None] = {}
        for name in (*self.locks, *BUILT_IN):
            with contextlib.suppress(HotDogError), warnings.catch_warnings(action="ignore"):
                if name == "optimal" and players == 2:
                    GameSize.of(rules).check_solvable()
                    found[name] = None  # made once the solver is ready
                elif name != "trained" or shipped_network(rules, players):
                    found[name] = load_agent(name, rules, players, allow_other_rules=other_rules)
        return found

    def solve_all(self) -> None:
        """Ready the solver for each set of rules. This runs beside the games, and holds up none."""
        for rules, done in self._solved.items():
            try:
                load_value_function(rules)
                done.set_result(None)
            except HotDogError as error:
                done.set_exception(error)

    def solver(self, rules: Rules) -> str:
        """`ready`, `pending`, or `none` for rules that it will not solve."""
        done = self._solved.get(without_round_limit(rules))
        if done is not None and not done.done():
            return "pending"
        return "none" if done is None or done.exception() else "ready"

    def options(self) -> dict[str, Any]:
        agents = {key: {n: list(self._policies[key, n]) for n in PLAYERS} for key in self.rules}
        return {"agents": agents, "start": self._start}

    def seat(self, key: object, agents: object, person: bool) -> tuple[Rules, list[AnyPolicy]]:
        if not isinstance(key, str) or key not in self.rules:
            raise Refusal(400, "bad_request", f"the rules {brief(key)} are not on offer")
        if not isinstance(agents, list) or len(agents) + person not in PLAYERS:
            raise Refusal(400, "bad_request", "a game has 2 to 4 seats")
        rules, offered = self.rules[key], self._policies[key, len(agents) + person]
        for name in agents:
            if not isinstance(name, str) or name not in offered:
                raise Refusal(400, "bad_request", f"the agent {brief(name)} is not on offer here")
        if "optimal" in agents and self.solver(rules) != "ready":
            raise Refusal(503, "solving", "the solver is still working on these rules")
        return rules, [offered[name] or load_agent(name, rules) for name in agents]
