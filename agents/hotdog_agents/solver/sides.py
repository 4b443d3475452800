"""Every state that one player can be in during a round, and how each action changes it.

A *side* is bust, or stopped at a score, or a *hand*: the coins and points of a player who is still
drawing. The table is built by running the engine's own `draw` and `refill` on seat records, so it
cannot drift from the rules.
"""

import functools
from typing import NamedTuple

import numpy as np

from hotdog_env import engine
from hotdog_env.engine import DOUBLER, POOP, allocating, pack_game
from hotdog_env.game import DRAW, REFILL, STOP, Rules
from hotdog_env.support import Array

BUST = 0  # then come the stopped sides, where a side's number is its level; then the hands
MOVES = 3  # STOP, DRAW, REFILL


class Moves(NamedTuple):
    """What kernels need. A side that is not drawing has one move, STOP, which changes nothing."""

    first_hand: int
    level: Array  # (sides,): the rank of the side's score among all scores; 0 for no score
    start: (
        Array  # (sides, MOVES + 1): move m's branches are start[m]..start[m + 1]; none if illegal
    )
    to: Array  # (branches,): the side that follows. A hand's successors have higher numbers.
    chance: Array  # (branches,)
    below: Array  # by level: a number above that of every hand of a lower level


@allocating
def _successors(games: Array, seats: Array) -> tuple[Array, Array]:
    """(seats, 2, kinds): each seat after a draw or a refill of each kind, and the chance of it."""
    game = games[0]
    after = np.empty((len(seats), 2, game.kinds), seats.dtype)
    chance = np.zeros(after.shape)
    for index in range(len(seats)):
        for move in range(DRAW, REFILL + 1):
            for kind in range(game.kinds):
                after[index, move - DRAW, kind] = seats[index]
                seat = after[index, move - DRAW, kind]
                if move == REFILL:
                    if not engine.may_refill(game, seat):
                        continue
                    engine.refill(seat)
                if engine.in_bag(game, seat, kind):
                    share = engine.in_bag(game, seat, kind) / engine.bag_size(game, seat)
                    chance[index, move - DRAW, kind] = share
                    engine.draw(game, seat, kind)
    return after, chance


@allocating
def _scores(seats: Array) -> tuple[Array, Array]:
    scores, stoppable = np.empty(len(seats), np.int64), np.empty(len(seats), np.bool_)
    for index in range(len(seats)):
        scores[index], stoppable[index] = engine.score(seats[index]), engine.may_stop(seats[index])
    return scores, stoppable


class Sides:
    """The sides of a game. A hand of more than `cap` points is an *edge*: it can only stop."""

    def __init__(self, rules: Rules, cap: int) -> None:
        self.cap, self._games = cap, pack_game(rules, 2)
        bag = self._games["bag"][0, DOUBLER : self._games["kinds"][0]].astype(np.int64)
        self._radix = np.cumprod([1, *(bag[:-1] + 1)])
        self._span = cap + max(rules.coins) + 1
        hands = self._enumerate()
        scores, stoppable = _scores(hands)
        self.scores = np.unique(scores)  # by level; the first is 0
        self.first_hand = first = len(self.scores)
        keys = self._keys_of(hands)
        self._by_key = np.argsort(keys)
        self._keys = keys[self._by_key]

        self.seats = engine.new_players(first + len(hands))  # a seat record for each side
        self.seats[:first] = engine.resting_players(self.scores)
        self.seats[first:] = hands
        level = np.concatenate([np.arange(first), np.searchsorted(self.scores, scores)])

        after, odds = _successors(self._games, hands)
        to = np.zeros((len(level), MOVES, after.shape[2]), np.int32)
        chance = np.zeros(to.shape)
        to[:, STOP, 0], chance[:first, STOP, 0], chance[first:, STOP, 0] = level, 1, stoppable
        to[first:, DRAW:] = self._nearest(self._keys_of(after))
        to[first:, DRAW:, POOP] = BUST
        chance[first:, DRAW:] = odds * (hands["points"] <= cap)[:, None, None]
        ends = np.cumsum((chance > 0).sum(axis=2)).reshape(-1, MOVES)
        start = np.column_stack([np.concatenate([[0], ends[:-1, -1]]), ends])
        last = np.full(first + 1, first)
        np.maximum.at(last, level[first:] + 1, np.arange(first, len(level)) + 1)
        branches = to[chance > 0], chance[chance > 0]
        self.moves = Moves(first, level, start, *branches, np.maximum.accumulate(last))

    def hand(self, coins: Array, doubled: Array, points: Array) -> Array:
        """The hands with these coins (by kind, from the doubler on), or the nearest in points."""
        return self._nearest(self._key(coins, doubled, np.clip(points, 0, self._span - 1)))

    def stopped(self, scores: Array) -> Array:
        return np.clip(np.searchsorted(self.scores, scores), 1, self.first_hand - 1)

    def _key(self, coins: Array, doubled: Array, points: Array) -> Array:
        key: Array = ((coins @ self._radix) * 2 + doubled) * 3 * self._span + points
        return key

    def _keys_of(self, seats: Array) -> Array:
        coins = seats["hand"][..., DOUBLER : DOUBLER + len(self._radix)]
        return self._key(coins, seats["doubled"], seats["points"])

    def _nearest(self, keys: Array) -> Array:
        above = np.clip(np.searchsorted(self._keys, keys), 1, len(self._keys) - 1)
        nearer_below = keys - self._keys[above - 1] < self._keys[above] - keys
        sides: Array = self.first_hand + self._by_key[above - nearer_below]
        return sides

    def _enumerate(self) -> Array:
        found = [engine.new_players(1)]
        known = self._keys_of(found[0])
        while len(found[-1]):
            after, chance = _successors(self._games, found[-1][found[-1]["points"] <= self.cap])
            after = after[(chance > 0) & (after["status"] == engine.DRAWING)]
            keys, where = np.unique(self._keys_of(after), return_index=True)
            new = ~np.isin(keys, known, assume_unique=True)
            found.append(after[where[new]])
            known = np.concatenate([known, keys[new]])
        hands = engine.new_players(len(known))
        np.concatenate(found, out=hands)
        # Only the doubler leaves the points as they were: it joins the table, or follows a refill.
        doubler = hands["hand"][:, DOUBLER].astype(np.int64)
        ordered: Array = hands[
            np.lexsort((doubler * (1 + (hands["on_table"] == 1)), hands["points"]))
        ]
        return ordered


@functools.lru_cache(maxsize=4)
def sides_of(rules: Rules, cap: int) -> Sides:
    return Sides(rules, cap)
