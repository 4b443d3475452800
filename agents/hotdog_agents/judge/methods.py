"""Who is to be judged, and by which method. What cannot be done is refused before any work."""

import dataclasses
import math
from collections.abc import Sequence

from hotdog_agents.budget import in_words
from hotdog_agents.policies.loading import game_of, load_agents
from hotdog_agents.policies.mixture import Mixture
from hotdog_agents.solver.model.size import MAX_BYTES, GameSize, check_round_limit, two_player_rules
from hotdog_env import HotDogError
from hotdog_env.game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, RulesLike
from hotdog_env.rollout.policy import AgentLike, AnyPolicy, has_memory, name_of
from hotdog_env.support.common import Progress

METHODS = ("auto", "exact", "sampled", "proven", "learned")

# The limits of the exact method.
MAX_SETS = 20 * 10**9  # of one seat, in the whole game
MAX_SETS_AT_A_POSITION = 25 * 10**6  # of all seats; a thread holds about 40 bytes for each
MAX_POSITIONS = 200_000
ALWAYS_AFFORDABLE = 30  # seconds, which `auto` spends on the method exact however few it is given

_INSTEAD = "hotdog exploit --method learned gives a lower bound for any agent, at any table"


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
    rules: RulesLike | None,
    num_players: int | None,
    progress: Progress,
    allow_other_rules: bool = False,
    trust_code: bool = False,
) -> Seating:
    """Load one agent for all the seats, or a list of one for each."""
    if isinstance(agents, list | tuple):
        named = list(agents)
        fits = MIN_PLAYERS <= len(named) <= MAX_PLAYERS and num_players in (None, len(named))
        if not fits:
            seats = f"{MIN_PLAYERS} to {MAX_PLAYERS}" if num_players is None else num_players
            raise HotDogError(
                f"a profile has one agent for each of the {seats} seats, and this has {len(named)}"
            )
        game = game_of(named, rules, len(named), allow_other_rules)
    else:
        game = game_of([agents], rules, num_players, allow_other_rules)
        named = [agents] * game[1]

    policies = load_agents(named, *game, progress, allow_other_rules, trust_code)
    return Seating(game[0], policies, [name_of(agent) for agent in named])


def choose_method(method: str, seating: Seating, seconds: float = math.inf) -> str:
    """Any of `METHODS` but `auto`, which takes the strongest that applies.

    The choice goes by the game's size and not by the clock, so it is the same on every machine.
    With more than two players, `auto` takes `exact` only if that is forecast to fit in `seconds`.
    Without refill, `proven` is `exact`.

    Raises:
        HotDogError: If the method that was asked for does not apply.
    """
    if method == "learned":
        return method
    rules, players = seating.rules, seating.num_players
    size = GameSize.of(rules)
    try:
        for agent, name in zip(seating.agents, seating.names, strict=True):
            check_judgeable(agent, name, rules, players)
        if not seating.symmetric and (not size.finite or method == "sampled"):
            raise HotDogError(
                f"a profile is judged exactly, without refill, or not at all. {_INSTEAD}"
            )
    except HotDogError:
        if method == "auto":
            return "learned"
        raise

    if method == "exact" and not size.finite:
        raise HotDogError(
            "the method exact needs rules without refill, since a round with refill has no last "
            "draw. The methods sampled and proven give bounds"
        )
    if method == "sampled" and rules.hidden:
        raise HotDogError("the method sampled needs open coins. Under these rules, exact applies")
    if method == "sampled" or not size.finite:
        check_round_limit(rules, players)
        return "sampled" if method == "auto" else method
    if (
        method == "auto"
        and players > 2
        and size.judging_seconds(players) > max(seconds, ALWAYS_AFFORDABLE)
    ):
        return "learned"
    return "exact"


def check_judgeable(policy: AnyPolicy, name: str, rules: Rules, players: int) -> None:
    """Refuse a game that only `learned` covers, and a policy with memory."""
    try:
        _check_game(rules, players)
    except HotDogError as error:
        raise HotDogError(f"{error}. {_INSTEAD}") from None
    if isinstance(policy, Mixture) and rules.hidden:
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
    return size.judging_seconds(players) if size.finite else None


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
        or size.round_bytes(players) > MAX_BYTES
    ):
        raise HotDogError(
            f"these rules are too large to judge exactly at {players} players: {num_sets:,} "
            f"information sets at {positions:,} positions of the dogs would take about "
            f"{in_words(size.judging_seconds(players))}, and listing those of one round "
            f"{size.round_bytes(players) / 2**30:,.1f} GiB. The limits are {MAX_SETS:,} sets, "
            f"{MAX_SETS_AT_A_POSITION // players:,} at one position, {MAX_POSITIONS:,} positions "
            "and 4 GiB"
        )
