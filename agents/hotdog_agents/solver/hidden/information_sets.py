"""With hidden coins and no refill: all that a seat can know when it decides in a round.

What is public is each seat's *exit*: when and how it left the round. As a number, going bust at
draw k is 2k - 1, stopping with k coins is 2k, and still drawing is 0. A seat that holds t coins has
seen only the exits below 2t. So its *view* of its n - 1 rivals is one of (2t)^(n - 1). With its own
hand, that is its information set. The order of its coins is left out, since no rival saw it.

For example, at three players the view (4, 0) says that the next seat has stopped with two coins,
and that the one after it is still drawing.

A seat's *outcome* is how its round went: the view at its last decision, and its final rank, which
is 0 for bust. Tables by outcome are (last views, ranks). Once all its rivals have left, nobody can
answer what a seat does, so such a view counts as the same however many coins follow.
"""

import functools
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.model.positions import Positions
from hotdog_agents.solver.model.sides import sides_of
from hotdog_agents.solver.model.transitions import BUST_SIDE, OWN
from hotdog_env import Rules
from hotdog_env.engine.compose import face_down_players, new_players
from hotdog_env.engine.state import BUST, DRAWING, STOPPED
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.support.common import Array

ROOT = 0  # the information set before the first draw
STILL_DRAWING = 0  # in place of an exit


class Graph(NamedTuple):
    """How n information sets lead to each other, for kernels. A draw leads to higher numbers.

    Attributes:
        may_stop: (n,) bool.
        may_draw: (n,) bool.
        poop_chance: (n,) float64, of a draw.
        stop_outcome: (n,) uint32, the outcome of stopping, as an index into a flattened table.
        bust_outcome: (n,) uint32, the same for drawing the poop.
        start: (n + 1,) uint32. A safe draw's branches run from `start[s]` up to `start[s + 1]`.
        successor: (branches,) uint32. There is a branch for each coin and each thing that the
            rivals may be seen to do at the same opening of fists.
        chance: (branches,) float64, of the coin alone.
    """

    may_stop: Array
    may_draw: Array
    poop_chance: Array
    stop_outcome: Array
    bust_outcome: Array
    start: Array
    successor: Array
    chance: Array


class Histories(NamedTuple):
    """Every public history of a round: one exit for each seat. Both are (histories, seats).

    Attributes:
        last_view: uint32, what the seat had seen at its last decision.
        stopped: bool, whether it stopped, or went bust.
    """

    last_view: Array
    stopped: Array


class InformationSets:
    """The information sets of one seat in one round, in the order of the coins held.

    Attributes:
        sides: The game's sides.
        num_players: The number of seats.
        coins: (n,) how many coins the seat holds in each.
        side: (n,) its hand.
        view: (n, seats - 1) the exits that it has seen, clockwise from the next seat.
        last_views: (n,) the row of a table by outcome, should the seat leave the round there.
        outcomes_shape: That of a table by outcome.
        graph: Every information set and every legal move.
        histories: How the seats' outcomes fit together.
    """

    def __init__(self, rules: Rules, num_players: int) -> None:
        self.sides = sides_of(rules, sum(rules.coins))
        self.num_players = num_players
        self._coins_of_side = self.sides.players["on_table"].astype(np.int64)
        self._most_coins = int(self._coins_of_side.max())
        self._views = [self._every_view(coins) for coins in range(self._most_coins + 1)]
        num_views = np.array([len(views) for views in self._views])
        self._first_view = np.cumsum(num_views) - num_views

        hands = np.arange(self.sides.first_hand, len(self.sides.players))
        hands = hands[np.argsort(self._coins_of_side[hands], kind="stable")]
        sets_of_hand = num_views[self._coins_of_side[hands]]
        self._first_set = np.full(len(self.sides.players), ROOT)  # by side
        self._first_set[hands] = np.cumsum(sets_of_hand) - sets_of_hand
        self.side = np.repeat(hands, sets_of_hand)
        self.coins = self._coins_of_side[self.side]
        self.view = np.concatenate([self._views[coins] for coins in self._coins_of_side[hands]])

        self._last_view_keys = np.unique(self._view_keys(self.coins, self.view))
        self.outcomes_shape = (len(self._last_view_keys), self.sides.first_hand)
        self.last_views = self.last_view(self.coins, self.view)
        self.graph = self._graph(np.arange(len(self)), np.ones(len(self), np.bool_))
        self.histories = self._histories()

    def __len__(self) -> int:
        return len(self.side)

    def find(self, positions: Positions) -> Array:
        """(n,): the observer's information set at each position; `ROOT` if it is not drawing."""
        side = positions.sides[:, OWN]
        coins = self._coins_of_side[side]
        view = exit_of(positions.status[:, 1:], positions.draws[:, 1:])
        numbers: Array = self._first_set[side] + _number_of(_as_seen(view, coins), coins)
        return numbers

    def last_view(self, coins: Array, view: Array) -> Array:
        """(n,): the row in a table by outcome, for (n,) coins held and (n, seats - 1) views."""
        return np.searchsorted(self._last_view_keys, self._view_keys(coins, view))

    @functools.cached_property
    def seated(self) -> Array:
        """(n, seats): an engine record of each player, as the seat that decides knows them."""
        players = new_players(len(self) * self.num_players).reshape(len(self), -1)
        players[:, OWN] = self.sides.players[self.side]
        for rival, exits in enumerate(self.view.T, start=1):
            left = np.where(exits % 2, BUST, STOPPED)
            status = np.where(exits == STILL_DRAWING, DRAWING, left)
            draws = np.where(exits == STILL_DRAWING, self.coins, (exits + 1) // 2)
            players[:, rival] = face_down_players(status, draws)
        return players

    @functools.cached_property
    def contested(self) -> tuple[Array, Graph]:
        """The sets and the graph of a seat that stops as soon as it may, once all rivals are bust.

        That is perfect play, and at two players it halves the work of finding the rest of it.
        """
        alone = (self.view % 2 == 1).all(axis=1)
        last_bust = (self.view.max(axis=1) + 1) // 2
        forced_coins = 2  # a lone doubler must draw again
        kept = np.flatnonzero(~alone | (self.coins <= np.maximum(last_bust, forced_coins)))
        return kept, self._graph(kept, may_draw=~(alone & self.graph.may_stop))

    def _every_view(self, coins: int) -> Array:
        """(views, seats - 1), in the order of `_number_of`."""
        rivals = self.num_players - 1
        return np.indices((max(2 * coins, 1),) * rivals).reshape(rivals, -1).T

    def _view_keys(self, coins: Array, view: Array) -> Array:
        """(n,): a whole number for each last view."""
        all_left = (view != STILL_DRAWING).all(axis=1)
        coins = np.where(all_left, view.max(axis=1) // 2 + 1, coins)
        keys: Array = self._first_view[coins] + _number_of(view, coins)
        return keys

    def _graph(self, kept: Array, may_draw: Array) -> Graph:
        """The graph of the sets `kept`, numbered anew. `may_draw` is by the old numbers."""
        transitions = self.sides.transitions
        poop_of_side = np.zeros(len(self.sides.players))
        branches = []  # for each safe coin of each hand: from which sets, to which, how likely
        for side in range(self.sides.first_hand, len(self.sides.players)):
            coins = self._coins_of_side[side]
            next_views = self._views[min(coins + 1, self._most_coins)]
            sources = self._first_set[side] + _number_of(_as_seen(next_views, coins), coins)
            for branch in range(*transitions.start[side, DRAW : DRAW + 2]):
                reached, chance = transitions.successor[branch], transitions.chance[branch]
                if reached == BUST_SIDE:
                    poop_of_side[side] = chance
                else:
                    targets = self._first_set[reached] + np.arange(len(next_views))
                    branches.append((sources, targets, np.full(len(sources), chance)))
        source, target, chances = map(np.concatenate, zip(*branches, strict=True))
        used = np.flatnonzero(may_draw[source] & np.isin(source, kept))
        used = used[np.argsort(source[used], kind="stable")]

        hands = self.side[kept]
        bust_outcome = self.last_views[kept] * self.outcomes_shape[1]
        return Graph(
            may_stop=np.diff(transitions.start[hands])[:, STOP] > 0,
            may_draw=may_draw[kept],
            poop_chance=poop_of_side[hands],
            stop_outcome=(bust_outcome + transitions.rank[hands]).astype(np.uint32),
            bust_outcome=bust_outcome.astype(np.uint32),
            start=np.searchsorted(source[used], [*kept, len(self)]).astype(np.uint32),
            successor=np.searchsorted(kept, target[used]).astype(np.uint32),
            chance=chances[used],
        )

    def _histories(self) -> Histories:
        seats = self.num_players
        exits = 1 + np.indices((2 * self._most_coins + 1,) * seats).reshape(seats, -1).T
        coins = exits // 2  # held at the last decision
        last_views = []
        for seat in range(seats):
            rivals_exits = np.roll(exits, -seat, axis=1)[:, 1:]
            view = _as_seen(rivals_exits, coins[:, seat])
            last_views.append(self.last_view(coins[:, seat], view))
        # Histories that differ only in how long a last player draws on are one.
        distinct = np.unique(2 * np.column_stack(last_views) + exits % 2, axis=0)
        return Histories((distinct // 2).astype(np.uint32), distinct % 2 == 0)


hidden_information_sets = functools.lru_cache(maxsize=4)(InformationSets)  # shared between callers


def exit_of(status: Array, draws: Array) -> Array:
    """The exits of players with this status, who have drawn so many coins, the poop included."""
    return np.where(status == DRAWING, STILL_DRAWING, 2 * draws - (status == BUST))


def _as_seen(exits: Array, coins: Array) -> Array:
    """(n, rivals) exits, as a seat sees them that holds (n,) coins, or the same number in all."""
    return np.where((exits > 0) & (exits < 2 * coins[..., None]), exits, STILL_DRAWING)


def _number_of(view: Array, coins: Array) -> Array:
    """(n,): each view's number among those of as many coins. Its exits are the digits."""
    number = np.zeros(len(view), np.int64)
    for exits in view.T:
        number = number * 2 * coins + exits
    return number
