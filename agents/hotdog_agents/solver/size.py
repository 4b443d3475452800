"""How large a game is, worked out before anything is built, so as to refuse it at once."""

import dataclasses
import math
from collections import Counter

import numpy as np

from hotdog_env.engine import enough_to_refill, pack_game
from hotdog_env.game import Rules, RulesLike, check_players, without_round_limit
from hotdog_env.support import HotDogError

MAX_SECONDS = 3600
MAX_BYTES = 4 * 2**30
MAX_HORIZON = 24
_MAX_CHASE_ENTRIES = 4e7


def two_player_rules(rules: RulesLike, num_players: int, purpose: str) -> Rules:
    if check_players(num_players) != 2:
        raise HotDogError(
            f"{purpose} is for two players, not {num_players}: with more, the game is not "
            "zero-sum between two sides, and has no single value"
        )
    return without_round_limit(Rules.load(rules))


@dataclasses.dataclass(frozen=True)
class GameSize:
    rules: Rules
    finite: bool  # no refill can happen, so a round has a longest length
    top: int  # the draws before a refill can happen, or in the longest round
    piles: int  # different sets of coins on the table
    pairs: float  # pairs of hands in the first `top` draws
    rolls: int

    @classmethod
    def of(cls, rules: Rules) -> "GameSize":
        by_depth = np.ones(1)
        for count in (*Counter(rules.coins).values(), int(rules.doubler)):
            by_depth = np.convolve(by_depth, np.ones(count + 1))
        game = pack_game(rules, 2)[0]
        refills = [depth for depth in range(len(by_depth)) if enough_to_refill(game, depth)]
        top = min(refills, default=len(by_depth) - 1)
        rolls = math.prod(len(set(die)) for die in rules.dice)
        pairs = float(np.sum(by_depth[: top + 1] ** 2))
        return cls(rules, not refills, top, int(by_depth.sum()), pairs, rolls)

    @property
    def rounds(self) -> int:
        return self.rules.kennel**2 * self.rolls

    def cap(self, horizon: int) -> int:
        """Enough points to pass any score that `horizon` draws can make."""
        if self.finite:
            return sum(self.rules.coins)
        return horizon * max(self.rules.coins) * (1 + self.rules.doubler)

    def chase_entries(self, horizon: int) -> float:
        if self.finite:
            return self.piles * min(self.piles, 2 * sum(self.rules.coins))
        totals = self.cap(horizon) / math.gcd(*self.rules.coins)
        return 1.5 * self.piles * totals * 1.5 * totals

    @property
    def deepest(self) -> int:
        """The most draws that are worth tabulating."""
        if self.finite:
            return self.top
        depths = range(self.top + 1, MAX_HORIZON + 1)
        fitting = (d for d in depths if self.chase_entries(d) <= _MAX_CHASE_ENTRIES)
        return max(fitting, default=self.top + 1)

    def refuse_past_limits(self, what: str, seconds: float, size: float) -> None:
        if seconds > MAX_SECONDS or size > MAX_BYTES:
            raise HotDogError(
                f"these rules are too large to {what}: an estimated {seconds / 3600:,.1f} hours "
                f"and {size / 2**30:,.1f} GiB, where the limits are 1 hour and 4 GiB. Fewer "
                "different coins or faces, smaller coins, or a shorter track would help"
            )

    def check_solvable(self) -> None:
        chase = self.chase_entries(self.top + 1)
        passes = 1 if self.finite else 8
        seconds = self.rounds * passes * (2e-4 + 1e-7 * self.pairs + 1e-9 * chase)
        self.refuse_past_limits("solve", seconds, 32 * (self.pairs + chase) + 400 * self.piles)
