"""Who is to be judged, and by which method. What cannot be done is refused before any work."""

import dataclasses
import os
from collections.abc import Sequence

from hotdog_agents.budget import in_words
from hotdog_agents.policies.loading import load_agent
from hotdog_agents.policies.mixture import Mixture
from hotdog_agents.solver.model.size import GameSize, two_player_rules
from hotdog_env.game.rules import (
    MAX_PLAYERS,
    MIN_PLAYERS,
    Rules,
    RulesLike,
    check_players,
    without_round_limit,
)
from hotdog_env.game.stored_rules import label
from hotdog_env.rollout.policy import AgentLike, AnyPolicy, has_memory, name_of
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.progress import Progress

METHODS = ("auto", "exact", "sampled", "proven", "learned")

# The limits of the exact method.
MAX_SETS = 20 * 10**9  # of one seat, in the whole game
MAX_SETS_AT_A_POSITION = 25 * 10**6  # of all seats; a thread holds about 40 bytes for each
MAX_POSITIONS = 200_000
SECONDS_PER_SET = 3e-7  # for a network of the shipped size, on two cores

_INSTEAD = "hotdog exploit --method learned gives a lower bound for any agent, at any table"


class TooLargeError(HotDogError):
    """The exact method is made for such rules, but these are past its limits."""


@dataclasses.dataclass(frozen=True)
class Seating:
    """A game, and the loaded agent in each of its seats, with what an error is to call it."""

    rules: Rules
    agents: Sequence[AnyPolicy]
    names: Sequence[str]

    @property
    def num_players(self) -> int:
        """The number of seats."""
        return len(self.agents)

    @property
    def symmetric(self) -> bool:
        """Whether one agent holds them all."""
        return all(agent is self.agents[0] for agent in self.agents)


def seat_agents(
    agents: AgentLike | Sequence[AgentLike],
    rules: RulesLike,
    num_players: int | None,
    progress: Progress,
    **loading: bool,
) -> Seating:
    """Load one agent for all the seats, or a list of one for each. `loading` is for `load_agent`.

    Raises:
        HotDogError: If an agent cannot be loaded, or a list has the wrong length.
    """
    game = Rules.load(rules)
    if isinstance(agents, list | tuple):
        named = list(agents)
        fits = MIN_PLAYERS <= len(named) <= MAX_PLAYERS and num_players in (None, len(named))
        if not fits:
            seats = f"{MIN_PLAYERS} to {MAX_PLAYERS}" if num_players is None else num_players
            raise HotDogError(
                f"a profile has one agent for each of the {seats} seats, and this has {len(named)}"
            )
    else:
        named = [agents] * check_players(MIN_PLAYERS if num_players is None else num_players)

    loaded: dict[object, AnyPolicy] = {}
    keys = [agent if isinstance(agent, str | os.PathLike) else id(agent) for agent in named]
    for key, agent in zip(keys, named, strict=True):
        if key not in loaded:
            loaded[key] = load_agent(agent, game, len(named), progress=progress, **loading)
    return Seating(game, [loaded[key] for key in keys], [name_of(agent) for agent in named])


def choose_method(method: str, seating: Seating) -> str:
    """Any of `METHODS` but `auto`, which takes the strongest that applies.

    Without refill, `proven` is `exact`.

    Raises:
        TooLargeError: If the rules are too large for `exact`, even under `auto`.
        HotDogError: If the method that was asked for does not apply.
    """
    if method == "learned":
        return method
    rules = seating.rules
    finite = GameSize.of(rules).finite
    try:
        for agent, name in zip(seating.agents, seating.names, strict=True):
            check_judgeable(agent, name, rules, seating.num_players)
        if not seating.symmetric and (not finite or method == "sampled"):
            raise HotDogError(
                f"a profile is judged exactly, without refill, or not at all. {_INSTEAD}"
            )
    except HotDogError as error:
        if method == "auto" and not isinstance(error, TooLargeError):
            return "learned"
        raise
    if method == "exact" and not finite:
        raise HotDogError(
            "the method exact needs rules without refill, since a round with refill has no last "
            "draw. The methods sampled and proven give bounds"
        )
    if method == "sampled" and rules.hidden:
        raise HotDogError("the method sampled needs open coins. Under these rules, exact applies")
    if method == "sampled" or (method == "auto" and not finite):
        return "sampled"
    return "exact" if finite else "proven"


def check_judgeable(policy: AnyPolicy, name: str, rules: Rules, players: int) -> None:
    """Make sure that the best response to a policy can be computed, or bounded from both sides.

    Args:
        policy: The agent.
        name: What an error calls it.
        rules: The game.
        players: The number of seats.

    Raises:
        HotDogError: If the judge does not cover the game, or the agent has memory.
    """
    try:
        _check_game(rules, players)
    except HotDogError as error:
        raise type(error)(f"{error}. {_INSTEAD}") from None
    if isinstance(policy, Mixture) and rules.hidden:
        if (without_round_limit(policy.layout.rules), policy.layout.num_players) != (
            without_round_limit(rules),
            players,
        ):
            raise HotDogError(
                f"the {name} was made for {policy.layout.num_players} players under the rules "
                f"{label(policy.layout.rules)}, not {players} under {label(rules)}"
            )
        for member in policy.members:
            check_judgeable(member, name_of(member), rules, players)
    elif has_memory(policy):
        raise HotDogError(
            f"the agent {name} has memory, so its best response cannot be computed: that is found "
            "by asking about positions out of order, which is only right for an agent whose moves "
            f"depend on the observation alone. {_INSTEAD}"
        )


def exact_seconds(rules: Rules, players: int) -> float | None:
    """About how long the exact method takes for a network; None if it does not cover the game."""
    size = GameSize.of(rules)
    try:
        _check_game(rules, players)
    except HotDogError:
        return None
    return SECONDS_PER_SET * size.information_sets(players) if size.finite else None


def _check_game(rules: Rules, players: int) -> None:
    size = GameSize.of(rules)
    size.check_covered()
    if not rules.hidden:
        two_player_rules(rules, players, "with open coins, computing a best response")
    if not size.finite:
        size.check_solvable()
        return
    num_sets = size.information_sets(players)
    positions = rules.kennel**players
    if (
        num_sets > MAX_SETS
        or positions > MAX_POSITIONS
        or players * num_sets > MAX_SETS_AT_A_POSITION * positions
    ):
        raise TooLargeError(
            f"these rules are too large to judge exactly at {players} players: {num_sets:,} "
            f"information sets at {positions:,} positions of the dogs would take about "
            f"{in_words(SECONDS_PER_SET * num_sets)}. The limits are {MAX_SETS:,} sets, "
            f"{MAX_SETS_AT_A_POSITION // players:,} at one position, and "
            f"{MAX_POSITIONS:,} positions"
        )
