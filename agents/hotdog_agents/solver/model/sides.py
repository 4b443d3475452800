"""Listing every side that a player can reach in a round, and building their `Transitions`.

The list grows from the empty hand by running the engine's own `draw` and `refill` on its records of
players, so it cannot drift from the rules. Two records are the same hand if they have the same
coins on the table, points and doubling; the order of the draws is forgotten. For example,
coins 1 and 2 with no doubler and no refill give four hands: {}, {1}, {2} and {1, 2}.

With refill the points can grow without end, so the list is cut: a hand of more than `max_points`
is a *boundary* hand, which can only stop.
"""

import functools

import numpy as np

from hotdog_agents.solver.model.transitions import BUST_SIDE, NUM_MOVES, Transitions
from hotdog_env import Rules
from hotdog_env.engine.compose import joined_players, new_players, resting_players
from hotdog_env.engine.jit import allocating
from hotdog_env.engine.rules import bag_size, draw, in_bag, may_refill, may_stop, refill, score
from hotdog_env.engine.state import DOUBLER, DRAWING, POOP, pack_game
from hotdog_env.game.actions import DRAW, REFILL, STOP
from hotdog_env.support.common import Array

# Keys leave this many times the range of points between piles. So the key nearest to a missing one
# is always of the same pile, if that pile has any.
_KEY_SPACING = 3


class Sides:
    """The sides of a game, numbered as `transitions.py` describes.

    Attributes:
        max_points: Hands with more points are boundary hands.
        first_hand: The number of the empty hand.
        first_boundary: The number of the first boundary hand. They come last.
        scores: (ranks,) the score at each rank, from 0.
        players: (sides,) an engine player record for each side.
        transitions: Each side's moves.
    """

    def __init__(self, rules: Rules, max_points: int) -> None:
        self.max_points = max_points
        self._games = pack_game(rules, 2)
        game = self._games[0]
        safe_coins = game["bag"][DOUBLER : game["kinds"]].astype(np.int64)
        # A pile is a number in mixed radix, with a digit for the count of each kind of coin.
        self._place_values = np.cumprod([1, *(safe_coins[:-1] + 1)])
        self._points_range = max_points + max(rules.coins) + 1

        hands = _in_drawing_order(self._reachable_hands())
        hand_scores, stoppable = _scores_and_stoppable(hands)
        self.scores = np.unique(hand_scores)
        self.first_hand = len(self.scores)
        self.first_boundary = self.first_hand + int(np.sum(hands["points"] <= max_points))
        self.players = joined_players([resting_players(self.scores), hands])

        keys = self._keys_of_players(hands)
        self._hands_by_key = self.first_hand + np.argsort(keys)
        self._sorted_keys = np.sort(keys)
        hand_ranks = np.searchsorted(self.scores, hand_scores)
        self.transitions = self._transitions(hands, hand_ranks, stoppable)

    def find_hands(self, coins: Array, doubled: Array, points: Array) -> Array:
        """The sides of players who are drawing.

        Args:
            coins: (..., kinds - 1) how many of each kind lie on the table, from the doubler on.
            doubled: (...) bool.
            points: (...) the sum of the number coins drawn this round.

        Returns:
            (...) the hands. One that is not listed is replaced by the nearest in points.
        """
        points = np.clip(points, 0, self._points_range - 1)
        return self._nearest_hands(self._keys(coins, doubled, points))

    def find_stopped(self, scores: Array) -> Array:
        """The sides of players who have stopped at these scores, or at the next that is listed."""
        return np.clip(np.searchsorted(self.scores, scores), 1, self.first_hand - 1)

    def _reachable_hands(self) -> Array:
        """A player record for each hand, by breadth-first search from the empty one."""
        frontier = new_players(1)
        found = [frontier]
        known_keys = self._keys_of_players(frontier)
        while len(frontier):
            inside = frontier[frontier["points"] <= self.max_points]
            reached, chance = _draw_each_kind(self._games, inside)
            reached = reached[(chance > 0) & (reached["status"] == DRAWING)]
            keys, one_of_each = np.unique(self._keys_of_players(reached), return_index=True)
            is_new = ~np.isin(keys, known_keys, assume_unique=True)
            frontier = reached[one_of_each[is_new]]
            found.append(frontier)
            known_keys = np.concatenate([known_keys, keys[is_new]])
        return joined_players(found)

    def _transitions(self, hands: Array, hand_ranks: Array, stoppable: Array) -> Transitions:
        first_hand = self.first_hand
        rank = np.concatenate([np.arange(first_hand), hand_ranks])
        reached, draw_chance = _draw_each_kind(self._games, hands)

        # First as dense arrays, by [side, move, kind of coin]. STOP uses the first kind's place.
        successor = np.zeros((len(rank), NUM_MOVES, reached.shape[2]), np.int32)
        chance = np.zeros(successor.shape)
        successor[:, STOP, 0] = rank
        chance[:first_hand, STOP, 0] = 1
        chance[first_hand:, STOP, 0] = stoppable
        successor[first_hand:, DRAW:] = self._nearest_hands(self._keys_of_players(reached))
        successor[first_hand:, DRAW:, POOP] = BUST_SIDE
        chance[first_hand:, DRAW:] = draw_chance
        chance[self.first_boundary :, DRAW:] = 0

        possible = chance > 0
        return Transitions(
            first_hand=first_hand,
            rank=rank,
            start=_branch_starts(possible.sum(axis=2)),
            successor=successor[possible],
            chance=chance[possible],
            all_reach=_all_reach(hand_ranks, first_hand),
        )

    def _keys(self, coins: Array, doubled: Array, points: Array) -> Array:
        """One whole number for each hand, which sorts by pile, then doubling, then points."""
        pile_and_doubling = 2 * (coins @ self._place_values) + doubled
        keys: Array = pile_and_doubling * _KEY_SPACING * self._points_range + points
        return keys

    def _keys_of_players(self, players: Array) -> Array:
        coins = players["hand"][..., DOUBLER : DOUBLER + len(self._place_values)]
        return self._keys(coins, players["doubled"], players["points"])

    def _nearest_hands(self, keys: Array) -> Array:
        listed = self._sorted_keys
        above = np.clip(np.searchsorted(listed, keys), 1, len(listed) - 1)
        below = above - 1
        nearest = np.where(keys - listed[below] < listed[above] - keys, below, above)
        hands: Array = self._hands_by_key[nearest]
        return hands


sides_of = functools.lru_cache(maxsize=4)(Sides)  # shared, since listing them can take a second


def _in_drawing_order(hands: Array) -> Array:
    """Sort hands so that every draw and every refill leads to a later one.

    A number coin adds points. The doubler does not, so among equal points the hands without it come
    first. Last are those that hold nothing else, since a refill leads there from any other.
    """
    has_doubler = hands["hand"][:, DOUBLER] > 0
    only_doubler = has_doubler & (hands["on_table"] == 1)
    ordered: Array = hands[np.lexsort((only_doubler, has_doubler, hands["points"]))]
    return ordered


def _branch_starts(branch_counts: Array) -> Array:
    """`Transitions.start`, from the (sides, 3) number of branches of each move."""
    ends = np.cumsum(branch_counts).reshape(branch_counts.shape)
    begins = ends[:, STOP] - branch_counts[:, STOP]
    return np.column_stack([begins, ends])


def _all_reach(hand_ranks: Array, first_hand: int) -> Array:
    """`Transitions.all_reach`: for each rank, the side after the last hand that is below it."""
    after_last = np.full(first_hand + 1, first_hand)
    np.maximum.at(after_last, hand_ranks + 1, first_hand + np.arange(len(hand_ranks)) + 1)
    return np.maximum.accumulate(after_last)


@allocating
def _draw_each_kind(games: Array, players: Array) -> tuple[Array, Array]:
    """Play out every draw and every refill on copies of the players.

    Returns:
        The players that result, and their chances, which are 0 for what cannot happen. Both are
        (players, 2, kinds), by the player, DRAW or REFILL, and the kind of coin that comes.
    """
    game = games[0]
    reached = np.empty((len(players), 2, game.kinds), players.dtype)
    chance = np.zeros(reached.shape)
    for index in range(len(players)):
        for move in range(DRAW, REFILL + 1):
            for kind in range(game.kinds):
                reached[index, move - DRAW, kind] = players[index]
                player = reached[index, move - DRAW, kind]
                if move == REFILL:
                    if not may_refill(game, player):
                        continue
                    refill(player)
                copies = in_bag(game, player, kind)
                if copies > 0:
                    chance[index, move - DRAW, kind] = copies / bag_size(game, player)
                    draw(game, player, kind)
    return reached, chance


@allocating
def _scores_and_stoppable(players: Array) -> tuple[Array, Array]:
    scores = np.empty(len(players), np.int64)
    stoppable = np.empty(len(players), np.bool_)
    for index in range(len(players)):
        scores[index] = score(players[index])
        stoppable[index] = may_stop(players[index])
    return scores, stoppable
