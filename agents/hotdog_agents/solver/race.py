"""The race between rounds: what each ending of a round is worth, and how often each is played."""

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np

from hotdog_agents.solver.rounds import ALONE, BEATEN, FIRST, NOBODY, SECOND
from hotdog_env.engine import code_of, landing, pack_game
from hotdog_env.game import MAX_VALUE, Rules
from hotdog_env.support import Array

# Rough shares of FIRST, SECOND, ALONE, BEATEN and NOBODY in good play. They only steer where work
# is spent; no bound depends on them.
TYPICAL_ENDINGS = np.array([0.14, 0.14, 0.34, 0.34, 0.04])


class Race:
    """`after[own, other]` is always a player's chance to win once the dogs have moved there."""

    def __init__(self, rules: Rules) -> None:
        self.kennel = rules.kennel
        dice = [Counter(map(code_of, die)) for die in rules.dice]
        self.faces = np.array(list(itertools.product(*dice)))  # (rolls, 2)
        weights = np.array([dice[0][first] * dice[1][second] for first, second in self.faces])
        self.chance = weights / weights.sum()
        self.rolls = np.arange(len(self.faces))
        self.roll_of = np.zeros((MAX_VALUE + 1, MAX_VALUE + 1), np.int64)
        self.roll_of[tuple(self.faces.T)] = self.rolls
        game = pack_game(rules, 2)[0]
        by_face = np.zeros((self.kennel, MAX_VALUE + 1), np.int64)
        for space, face in itertools.product(range(self.kennel), {*dice[0], *dice[1]}):
            by_face[space, face] = landing(game, space, face)
        self.landing = by_face[:, self.faces]  # (spaces, rolls, 2)

    def diagonals(self) -> Iterator[list[tuple[int, int]]]:
        """Pairs of positions, in groups that depend only on earlier groups."""
        for total in range(2 * self.kennel - 2, -1, -1):
            spaces = range(max(0, total - self.kennel + 1), min(total, self.kennel - 1) + 1)
            yield [(own, total - own) for own in spaces]

    def blank(self, value: float) -> Array:
        """An `after` table that knows only that the kennel wins."""
        after = np.full((self.kennel + 1, self.kennel + 1), value, np.float64)
        after[self.kennel, :], after[:, self.kennel] = 1, 0
        return after

    def after_rolling(self, values: Array) -> Array:
        """The roller's `after`, from the chances of the next roller, who is the other player."""
        after = self.blank(0)
        after[:-1, :-1] = 1 - values.T
        return after

    def picks(self, after: Array, own: int | Array, other: int | Array, roll: int | Array) -> Array:
        """(..., ending, die taken): the chance to win, for the four endings with a pick."""
        mine, theirs = self.landing[own, roll], self.landing[other, roll]
        here, there = (np.asarray(space)[..., None] for space in (own, other))
        # The first dog to reach the kennel wins before the second moves.
        first = np.where(mine == self.kennel, 1, after[mine, theirs[..., ::-1]])
        second = np.where(theirs == self.kennel, 0, after[mine[..., ::-1], theirs])
        return np.stack([first, second, after[mine, there], after[here, theirs]], axis=-2)

    def outcomes(self, after: Array, own: int | Array, other: int | Array) -> Array:
        """(..., rolls, 5): each ending's value when both pick their dice well."""
        own, other = np.asarray(own)[..., None], np.asarray(other)[..., None]
        picks = self.picks(after, own, other, self.rolls)
        outcomes = np.empty((*picks.shape[:-2], 5))
        outcomes[..., [FIRST, ALONE]] = picks[..., [FIRST, ALONE], :].max(axis=-1)
        outcomes[..., [SECOND, BEATEN]] = picks[..., [SECOND, BEATEN], :].min(axis=-1)
        outcomes[..., NOBODY] = after[own, other]
        return outcomes

    def everywhere(self) -> tuple[Array, Array]:
        own, other = np.indices((self.kennel, self.kennel))
        return own, other

    def visits(self, start: tuple[int, int]) -> Array:
        """Roughly how often a game from `start` has a round at [roller's space, other's space]."""
        visits = np.zeros((self.kennel + 1, self.kennel + 1))
        visits[start] = 1
        for diagonal in reversed(list(self.diagonals())):
            spaces = tuple(np.array(diagonal).T)
            visits[spaces] += TYPICAL_ENDINGS[NOBODY] * visits.T[spaces]
            for own, other in diagonal:
                mine, theirs = self.landing[own], self.landing[other]
                lead = mine - theirs[:, ::-1]
                rolls, good = self.rolls, lead.argmax(axis=1)
                ends = {
                    FIRST: (theirs[rolls, 1 - good], mine[rolls, good]),
                    SECOND: (theirs[rolls, good], mine[rolls, 1 - good]),
                    ALONE: (other, mine.max(axis=1)),
                    BEATEN: (theirs.max(axis=1), own),
                }
                for ending, where in ends.items():
                    share = visits[own, other] * TYPICAL_ENDINGS[ending] * self.chance
                    np.add.at(visits, where, share)
        return visits[:-1, :-1]


def in_order(outcomes: Array, upper: bool) -> Array:
    """Tighten bounds on the outcomes by the order that their true values are known to have."""
    chain = [ALONE, FIRST, SECOND, BEATEN] if upper else [BEATEN, SECOND, FIRST, ALONE]
    tighten = np.minimum if upper else np.maximum
    ordered = outcomes.copy()
    ordered[..., chain] = tighten.accumulate(outcomes[..., chain], axis=-1)
    ordered[..., NOBODY] = tighten(ordered[..., NOBODY], ordered[..., chain[0]])
    return ordered
