"""What the page may choose from. The browser sends only these keys, never a path or a module."""

import hashlib
import json
import threading
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from typing import Any

from hotdog_agents.policies.loading import load_agent
from hotdog_agents.policies.optimal import Optimal
from hotdog_agents.solver.model.size import GameSize, two_player_rules
from hotdog_app.play.match import Match
from hotdog_app.play.names import short_names
from hotdog_app.web.games import Game
from hotdog_app.web.guards import Refusal
from hotdog_app.web.offers import described, make_offer
from hotdog_app.web.solving import Solver
from hotdog_env.game.rules import MAX_PLAYERS, MIN_PLAYERS, PRESETS, Rules, label
from hotdog_env.rollout.policy import AnyPolicy
from hotdog_env.support.errors import brief

ALWAYS_OFFERED = (
    "trained",
    "generalist",
    "optimal",
    "odds",
    "threshold:10",
    "threshold:6",
    "random",
)
PLAYER_COUNTS = range(MIN_PLAYERS, MAX_PLAYERS + 1)


class Lobby:
    """The rules and the agents on offer: the presets and built-in agents, and those given here.

    The page starts with `rules` and `rivals`, and a `HotDogError` is raised if those do not fit.
    The other arguments are those of `load_agent`.

    Attributes:
        names: Of all the agents on offer.
        solver: For all the rules on offer. Its `solve_all` is yet to be called.
    """

    def __init__(
        self,
        rules: Rules,
        rivals: Sequence[str],
        allow_other_rules: bool = False,
        trust_code: bool = False,
    ) -> None:
        loading = {"allow_other_rules": allow_other_rules, "trust_code": trust_code}
        rivals = [_as_offered(name) for name in rivals]
        named = _load_rivals(rivals, rules, loading)
        start_key = label(rules) if label(rules) in PRESETS else "custom"
        self._rules = {name: Rules.load(name) for name in PRESETS} | {start_key: rules}
        self._locks = {name: threading.Lock() for name in rivals if name not in ALWAYS_OFFERED}
        self.names = [*self._locks, *ALWAYS_OFFERED]
        self._offers = {
            (key, players): make_offer(self.names, each, players, loading)
            for key, each in self._rules.items()
            for players in PLAYER_COUNTS
        }
        if "optimal" in named:
            first_offer = self._offers[start_key, len(rivals) + 1]
            del first_offer.obstacles["optimal"]
            first_offer.policies["optimal"] = named["optimal"]
            first_offer.hashes["optimal"] = None
        self.solver = Solver(self._rules.values())
        self._options = self._describe(start={"rules": start_key, "rivals": rivals})
        self._fingerprint = hashlib.sha256(json.dumps(self._options).encode()).hexdigest()

    def options(self) -> dict[str, Any]:
        """Tell the page what it may choose.


        - `rules`: those on offer, by their keys; and `solvers`, the solver's status for each.
        - `lineup`: every agent's `name`, with a short `label`.
        - `agents`: the names that can play, by rules and number of players.
        - `obstacles`: in the same order, why each of the others cannot.
        - `start`: the first set-up.
        - `fingerprint`: another if the server is started again with other choices.
        """
        solvers = {key: self.solver.status(rules) for key, rules in self._rules.items()}
        return {**self._options, "solvers": solvers, "fingerprint": self._fingerprint}

    def new_game(self, choice: dict[str, Any], seeds: Iterator[int]) -> Game:
        """Start the game that a page has chosen, with the next of these seeds.

        Args:
            choice: The request's unchecked fields: `rules` and `agents`, as `options` has them;
                `watch`, if no person takes a seat; and perhaps the options' `fingerprint`.
            seeds: A choice that is refused takes none.

        Raises:
            Refusal: The options have changed, something is not on offer, or `optimal` is not ready.
        """
        rules_key, names, person = (
            choice.get("rules"),
            choice.get("agents"),
            not choice.get("watch"),
        )
        if choice.get("fingerprint") not in (None, self._fingerprint):
            message = "the server was started again with other choices"
            raise Refusal(message, "changed", HTTPStatus.CONFLICT)
        if not isinstance(rules_key, str) or rules_key not in self._rules:
            raise Refusal(f"the rules {brief(rules_key)} are not on offer")
        if not isinstance(names, list) or len(names) + person not in PLAYER_COUNTS:
            raise Refusal(f"a game has {MIN_PLAYERS} to {MAX_PLAYERS} seats")
        rules = self._rules[rules_key]
        offer = self._offers[rules_key, len(names) + person]
        policies: list[AnyPolicy] = []
        for name in names:
            if not isinstance(name, str) or name not in offer.policies:
                raise Refusal(f"the agent {brief(name)} is not on offer here")
            policy = offer.policies[name]
            policies.append(
                Optimal(self.solver.value_function(rules)) if policy is None else policy
            )
        # Locks are always taken in one order, so that games cannot deadlock.
        locks = [lock for name, lock in self._locks.items() if name in names]
        return Game(Match(rules, names, policies, next(seeds), person, offer.hashes), locks)

    def _describe(self, start: dict[str, Any]) -> dict[str, Any]:
        """The options that never change."""
        agents: dict[str, dict[int, Any]] = {key: {} for key in self._rules}
        obstacles: dict[str, dict[int, Any]] = {key: {} for key in self._rules}
        for (key, players), offer in self._offers.items():
            agents[key][players] = list(offer.policies)
            obstacles[key][players] = [
                {"name": name, "detail": "", **obstacle}
                for name, obstacle in offer.obstacles.items()
            ]
        labels = zip(self.names, short_names(self.names), strict=True)
        return {
            "rules": {key: described(rules) for key, rules in self._rules.items()},
            "lineup": [{"name": name, "label": short} for name, short in labels],
            "agents": agents,
            "obstacles": obstacles,
            "start": start,
        }


def _as_offered(name: str) -> str:
    """A built-in agent may be named in any letter case."""
    plain = name.strip().lower()
    return plain if plain in ALWAYS_OFFERED else name


def _load_rivals(rivals: list[str], rules: Rules, loading: dict[str, Any]) -> dict[str, AnyPolicy]:
    """Refuse on the command line a first set-up that cannot be played.

    `optimal` for two players is only checked, as the page can start while it is being solved. For
    more, it is on offer only here, where it has been asked for.
    """
    players = len(rivals) + 1
    if "optimal" in rivals and players == 2:
        GameSize.of(two_player_rules(rules, players, "the agent optimal")).check_solvable()
        rivals = []
    return {name: load_agent(name, rules, players, **loading) for name in rivals}
