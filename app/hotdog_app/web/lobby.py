"""What the page may choose from. The browser sends only these keys, never a path or a module."""

import contextlib
import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import Future
from http import HTTPStatus
from typing import Any, Literal, NamedTuple

from hotdog_agents.policies import Optimal, load_agent, shipped_network
from hotdog_agents.solver import GameSize, ValueFunction, load_value_function
from hotdog_app.web.refusal import Refusal
from hotdog_env.game import (
    MAX_PLAYERS,
    MIN_PLAYERS,
    PRESETS,
    Rules,
    as_dict,
    label,
    without_round_limit,
)
from hotdog_env.rollout import AnyPolicy
from hotdog_env.support import HotDogError, brief

ALWAYS_OFFERED = ("trained", "optimal", "odds", "threshold:10", "threshold:6", "random")
PLAYER_COUNTS = range(MIN_PLAYERS, MAX_PLAYERS + 1)

SolverStatus = Literal["ready", "pending", "none"]
Offer = dict[str, AnyPolicy | None]  # by name; None for `optimal`, which waits for the solver


class SetUp(NamedTuple):
    """A game that the page asked for, checked.

    Attributes:
        rules: The chosen ones.
        names: Of the agents, in the order of their seats.
        policies: In the same order.
        locks: Of those that are the user's own, always in one order so that games cannot deadlock.
    """

    rules: Rules
    names: list[str]
    policies: list[AnyPolicy]
    locks: list[threading.Lock]


class Lobby:
    """The rules and the agents on offer: the presets and built-in agents, and those given here.

    Args:
        rules: Those that the page starts with.
        rivals: The agents that it starts with.
        allow_other_rules: Offer networks under rules that they were not trained on.

    Raises:
        HotDogError: One of the rivals cannot play these rules.
    """

    def __init__(
        self, rules: Rules, rivals: Sequence[str], allow_other_rules: bool = False
    ) -> None:
        start_key = label(rules) if label(rules) in PRESETS else "custom"
        self._rules = {name: Rules.load(name) for name in PRESETS} | {start_key: rules}
        self._start = {"rules": start_key, "rivals": list(rivals)}
        self._allow_other_rules = allow_other_rules
        self._locks = {name: threading.Lock() for name in rivals if name not in ALWAYS_OFFERED}
        self._value_functions: dict[Rules, Future[ValueFunction]] = {
            without_round_limit(each): Future() for each in self._rules.values()
        }
        # Say now why a rival cannot play, as the offers just leave it out.
        if list(rivals) == ["optimal"]:  # loading it would hold the page up until it has solved
            GameSize.of(rules).check_solvable()
        else:
            for name in rivals:
                load_agent(name, rules, len(rivals) + 1, allow_other_rules=allow_other_rules)
        self._offers = {
            (key, players): self._offer(each, players)
            for key, each in self._rules.items()
            for players in PLAYER_COUNTS
        }

    def solve_all(self) -> None:
        """Load each set of rules' value function. This runs beside the games, and holds up none."""
        for rules, future in self._value_functions.items():
            try:
                future.set_result(load_value_function(rules))
            except HotDogError as error:
                future.set_exception(error)

    def solver_status(self, rules: Rules) -> SolverStatus:
        """How far `solve_all` is with these rules: "none" if it will not solve them."""
        future = self._value_functions.get(without_round_limit(rules))
        if future is None:
            return "none"
        if not future.done():
            return "pending"
        return "none" if future.exception() else "ready"

    def value_function(self, rules: Rules) -> ValueFunction:
        """Get the value function that the coach and `optimal` share under these rules.

        Args:
            rules: Any.

        Returns:
            The value function.

        Raises:
            Refusal: The solver's status is not "ready".
        """
        if self.solver_status(rules) == "none":
            raise Refusal("the solver does not apply to these rules")
        if self.solver_status(rules) == "pending":
            message = "the solver is still working on these rules"
            raise Refusal(message, "solving", HTTPStatus.SERVICE_UNAVAILABLE)
        return self._value_functions[without_round_limit(rules)].result()

    def options(self) -> dict[str, Any]:
        """The rules on offer, the agents by rules and number of players, and the first set-up."""
        agents = {
            key: {players: list(self._offers[key, players]) for players in PLAYER_COUNTS}
            for key in self._rules
        }
        rules = {key: as_dict(each) for key, each in self._rules.items()}
        return {"agents": agents, "rules": rules, "start": self._start}

    def set_up(self, rules_key: object, names: object, person: bool) -> SetUp:
        """Check a page's choice.

        Args:
            rules_key: From the request: one of the keys in `options`.
            names: From the request: a list of agents on offer.
            person: Whether a person takes a seat too.

        Returns:
            What a match needs.

        Raises:
            Refusal: Something is not on offer, or `optimal` is not ready.
        """
        if not isinstance(rules_key, str) or rules_key not in self._rules:
            raise Refusal(f"the rules {brief(rules_key)} are not on offer")
        people = 1 if person else 0
        if not isinstance(names, list) or len(names) + people not in PLAYER_COUNTS:
            raise Refusal(f"a game has {MIN_PLAYERS} to {MAX_PLAYERS} seats")
        rules = self._rules[rules_key]
        offer = self._offers[rules_key, len(names) + people]
        for name in names:
            if not isinstance(name, str) or name not in offer:
                raise Refusal(f"the agent {brief(name)} is not on offer here")
        policies = [
            Optimal(self.value_function(rules)) if (policy := offer[name]) is None else policy
            for name in names
        ]
        locks = [lock for name, lock in self._locks.items() if name in names]
        return SetUp(rules, names, policies, locks)

    def _offer(self, rules: Rules, players: int) -> Offer:
        """The agents that can play this game."""
        offer: Offer = {}
        for name in (*self._locks, *ALWAYS_OFFERED):
            with contextlib.suppress(HotDogError), warnings.catch_warnings(action="ignore"):
                if name == "optimal" and players == 2:
                    GameSize.of(rules).check_solvable()
                    offer[name] = None
                elif name != "trained" or shipped_network(rules, players):
                    offer[name] = load_agent(
                        name, rules, players, allow_other_rules=self._allow_other_rules
                    )
        return offer
