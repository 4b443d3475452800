"""How large a game is, worked out before anything is built, so as to refuse it at once.

The work of a round grows with its *piles*: the different sets of coins that can lie before one
player. For example, coins 1, 1, 2 and the doubler make 3 x 2 x 2 = 12 piles.
"""

import dataclasses
import math
from collections import Counter

import numpy as np
from scipy.special import bdtr

from hotdog_env import HotDogError
from hotdog_env.engine.rules import enough_to_refill, landing
from hotdog_env.engine.state import code_of, pack_game
from hotdog_env.game.rules import (
    Rules,
    RulesLike,
    check_players,
    full_bag,
    refuse_unhandled,
    without_round_limit,
)

# The fields of `Rules` that the solver and the judge understand. They leave `max_rounds` out.
HANDLED_RULES = (
    "coins",
    "doubler",
    "poops",
    "refill",
    "kennel",
    "bones",
    "dice",
    "max_rounds",
    "hidden",
)

MAX_SECONDS = 3600
MAX_BYTES = 4 * 2**30
MAX_HORIZON = 24  # draws; both players are hardly ever still in after so many
MAX_ENDGAME_ENTRIES = 4e7  # 320 MB of float64, for each thread
DOUBLER_FACTOR = 1.5  # doubling adds the even scores up to twice the highest: half as many again

# The cost of solving, as roughly measured. It need only be right to a small factor.
SECONDS_PER_ROUND = 2e-4
SECONDS_PER_PAIR = 1e-7
SECONDS_PER_ENDGAME_ENTRY = 1e-9
PASSES_WITH_REFILL = 8  # two bounds, over several sweeps
BYTES_PER_ENTRY = 32  # a float64 in each of four threads
SECONDS_PER_SET = 5e-6  # over all the iterations of one round
BYTES_PER_SET = 8  # a float32 for each player

SECONDS_PER_SET_OF_MANY = 3e-6  # the same at three or four players
BYTES_PER_SET_OF_MANY = 6  # in the table, and in the copies by which it is stored
BYTES_PER_LEARNING_SET = 60  # all that CFR keeps, for each seat
BYTES_PER_SET_AND_COIN = 60  # while a round's graph is built, for each different coin in the bag
BYTES_PER_PILE_AND_COIN = 150  # while the hands are listed
BYTES_PER_PAIR_OF_PILES = 16  # while the information sets of open coins are listed
SECONDS_TO_JUDGE_A_SET = 4.5e-7  # for a network of the shipped size, on two cores

EXACT_PRECISION = 1e-9  # by which leaving out the limit on rounds may move an exact figure
BOUNDS_PRECISION = 1e-6  # the same for a bound or an estimate
LATER_BUSTS = 0.25  # a generous share of the rounds in which all go bust after their first coin


def two_player_rules(rules: RulesLike, num_players: int, purpose: str) -> Rules:
    """The rules without their limit on rounds. An error says that `purpose` needs two players."""
    if check_players(num_players) != 2:
        raise HotDogError(
            f"{purpose} is for two players, not {num_players}: with more, the game is not "
            "zero-sum between two sides, and has no single value"
        )
    return without_round_limit(Rules.load(rules))


@dataclasses.dataclass(frozen=True)
class GameSize:
    """The counts that decide what solving or judging a game costs.

    Attributes:
        rules: The game.
        finite: Whether no refill can happen, so that a round has a greatest length.
        head_depth: The draws before a refill can happen. If none can, all the safe coins.
        piles_by_size: The number of different piles of each size, from 0.
        pairs: The pairs of equally large piles within `head_depth` draws.
        rolls: The number of distinct pairs of faces.
    """

    rules: Rules
    finite: bool
    head_depth: int
    piles_by_size: tuple[int, ...]
    pairs: float
    rolls: int

    @classmethod
    def of(cls, rules: Rules) -> "GameSize":
        """Count, in no time to speak of, however large the game is."""
        piles_by_size = np.ones(1)
        for copies in (*Counter(rules.coins).values(), int(rules.doubler)):
            piles_by_size = np.convolve(piles_by_size, np.ones(copies + 1))
        game = pack_game(rules, 2)[0]
        sizes = range(len(piles_by_size))
        refillable = [size for size in sizes if enough_to_refill(game, size)]
        head_depth = min(refillable, default=sizes[-1])
        return cls(
            rules=rules,
            finite=not refillable,
            head_depth=head_depth,
            piles_by_size=tuple(map(int, piles_by_size)),
            pairs=float(np.sum(piles_by_size[: head_depth + 1] ** 2)),
            rolls=math.prod(len(set(die)) for die in rules.dice),
        )

    @property
    def piles(self) -> int:
        """The number of different sets of coins on one player's table."""
        return sum(self.piles_by_size)

    @property
    def rounds(self) -> int:
        """The number of different rounds of two players: one for each pair of spaces and roll."""
        return self.rules.kennel**2 * self.rolls

    @property
    def max_horizon(self) -> int:
        """The most draws that are worth tabulating."""
        shallowest = self.head_depth + 1
        if self.finite:
            return shallowest  # that draw can only be the poop, so it ends every round
        horizons = range(shallowest, MAX_HORIZON + 1)
        fitting = [each for each in horizons if self.endgame_entries(each) <= MAX_ENDGAME_ENTRIES]
        return max(fitting, default=shallowest)

    def max_points(self, horizon: int) -> int:
        """Enough points to pass any score that `horizon` draws can make."""
        if self.finite:
            return sum(self.rules.coins)
        points = horizon * max(self.rules.coins)
        return 2 * points if self.rules.doubler else points

    def endgame_entries(self, horizon: int) -> float:
        """About how many (hand, score to beat) pairs a round of that horizon has."""
        if self.finite:
            scores = min(self.piles, 2 * sum(self.rules.coins))
            return self.piles * scores
        totals = self.max_points(horizon) / math.gcd(*self.rules.coins)
        hands = DOUBLER_FACTOR * self.piles * totals
        return hands * DOUBLER_FACTOR * totals

    def information_sets(self, players: int) -> int:
        """Without refill: those of one seat that have a choice. With open coins it is rough."""
        return int(
            self.rules.kennel**players * players * self.rolls * self._sets_in_a_round(players)
        )

    def _sets_in_a_round(self, players: int) -> int:
        if not self.rules.hidden:
            return int(self.pairs + self.endgame_entries(self.head_depth))
        views = [(2 * coins) ** (players - 1) for coins in range(len(self.piles_by_size))]
        lone_doublers = views[1] * self.rules.doubler
        by_size = [seen * piles for seen, piles in zip(views, self.piles_by_size, strict=True)]
        return int(sum(by_size) - lone_doublers)

    def check_covered(self) -> None:
        """Refuse a rule that the solver and the judge do not know, and hidden coins with refill."""
        refuse_unhandled(self.rules, HANDLED_RULES, "the solver")
        if self.rules.hidden and not self.finite:
            raise HotDogError(
                "perfect play is not known for hidden coins with refill, where it depends on the "
                "whole history of a round. So solve, the agent optimal, explanations, hints, "
                "upper bounds on exploitability and judging a run do not apply. They do with "
                "refill = false, as in the preset poker"
            )

    def check_solvable(self, players: int = 2) -> None:
        """`check_covered`, and refuse, with the estimate, a game that would pass the limits."""
        self.check_covered()
        if not self.rules.hidden:
            two_player_rules(self.rules, players, "with open coins, perfect play")
        seconds, memory = self._solving_cost(players)
        if seconds > MAX_SECONDS or memory > MAX_BYTES:
            raise HotDogError(
                f"these rules are too large to solve: an estimated {seconds / 3600:,.1f} hours "
                f"and {memory / 2**30:,.1f} GiB, where the limits are 1 hour and 4 GiB. Fewer "
                "different coins or faces, smaller coins, or a shorter track would help"
            )

    def round_bytes(self, players: int) -> float:
        """About the memory that listing one round's information sets takes, without refill."""
        graph: float
        if self.rules.hidden:
            graph = BYTES_PER_SET_AND_COIN * self._kinds * self._sets_in_a_round(players)
        else:
            graph = BYTES_PER_PAIR_OF_PILES * self.piles**2 + 3 * self._kinds**2 * self.pairs
        return graph + BYTES_PER_PILE_AND_COIN * self._kinds * self.piles

    def judging_seconds(self, players: int) -> float:
        """About how long the exact judge takes for a network, without refill."""
        return SECONDS_TO_JUDGE_A_SET * self.information_sets(players)

    @property
    def _kinds(self) -> int:
        return len(set(full_bag(self.rules)))

    def _solving_cost(self, players: int) -> tuple[float, float]:
        """The estimated seconds and bytes."""
        if self.rules.hidden:
            in_a_round = self._sets_in_a_round(players)
            memory = self.round_bytes(players) + BYTES_PER_LEARNING_SET * players * in_a_round
            if players > 2:
                in_all = self.information_sets(players)
                return SECONDS_PER_SET_OF_MANY * in_all, memory + BYTES_PER_SET_OF_MANY * in_all
            # Both players' strategies are kept for every round that `optimal` has played.
            in_all = in_a_round * self.rounds
            return SECONDS_PER_SET * in_all, memory + BYTES_PER_SET * in_all

        endgame_entries = self.endgame_entries(self.head_depth + 1)
        passes = 1 if self.finite else PASSES_WITH_REFILL
        seconds_a_round = (
            SECONDS_PER_ROUND
            + SECONDS_PER_PAIR * self.pairs
            + SECONDS_PER_ENDGAME_ENTRY * endgame_entries
        )
        memory = BYTES_PER_ENTRY * (self.pairs + endgame_entries)
        return (
            self.rounds * passes * seconds_a_round,
            memory + BYTES_PER_PILE_AND_COIN * self._kinds * self.piles,
        )


def is_solvable(rules: Rules, num_players: int) -> bool:
    """Whether the solver applies to this game, and can finish."""
    try:
        GameSize.of(rules).check_solvable(num_players)
    except HotDogError:
        return False
    return True


def has_value_function(rules: Rules, num_players: int) -> bool:
    """Whether every position has one value that the solver can find, which takes two players."""
    return num_players == 2 and is_solvable(rules, num_players)


def chance_of_limit(rules: Rules, num_players: int, all_bust: float | None = None) -> float:
    """An upper bound on the share of games that reach `max_rounds`.

    It takes the longest race there is: one dog moves in a round, and by the worst face. `all_bust`
    is the most that a round's chance of moving no dog can be; by default, a generous figure for
    good play.
    """
    game = pack_game(rules, num_players)[0]
    faces = {code_of(face) for die in rules.dice for face in die}
    space = moves = 0
    while space < rules.kennel:
        space = min(landing(game, space, face) for face in faces)
        moves += 1

    if all_bust is None:
        at_once = (rules.poops / len(full_bag(rules))) ** num_players
        all_bust = at_once + (1 - at_once) * LATER_BUSTS
    all_but_the_last = min(num_players * (moves - 1), rules.max_rounds)
    return float(bdtr(all_but_the_last, rules.max_rounds, max(1 - all_bust, 0)))


def limit_bears(rules: Rules, num_players: int) -> bool:
    """Whether well played games can reach `max_rounds`, which perfect play leaves out."""
    return chance_of_limit(rules, num_players) > BOUNDS_PRECISION


def check_round_limit(rules: Rules, num_players: int) -> None:
    """Refuse a game in which `limit_bears`."""
    if limit_bears(rules, num_players):
        raise HotDogError(
            f"games under these rules can reach max_rounds = {rules.max_rounds}, and this figure "
            "would be for the game without that limit: raise max_rounds"
        )
