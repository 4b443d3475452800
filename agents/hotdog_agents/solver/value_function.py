"""The value function of a solved game: the chance to win, and how to play, at any position.

The agent `optimal`, explanations, the luck correction and the judge all consult one:

    value_function = load_value_function(rules)
    positions = value_function.read(observations)
    value_function.state_values(positions)     # each observer's chance to win
    value_function.policy(positions)           # how often perfect play takes each action

It is made from the race's values alone, which is all that a solution stores. They give the die
picks directly, and they give each round its payoffs, from which a `RoundCache` solves the rest.
"""

import threading

import numpy as np

from hotdog_agents.solver.endings import NUM_ENDINGS, RIVALS_ENDING, Bound, enforce_order
from hotdog_agents.solver.positions import Positions, read_positions, values_of_picks
from hotdog_agents.solver.race import Race
from hotdog_agents.solver.round_cache import RoundCache
from hotdog_agents.solver.size import GameSize
from hotdog_agents.solver.solution import solve
from hotdog_agents.solver.storage import SHIPPED, read_bounds, tightest_stored_bounds
from hotdog_agents.solver.transitions import NUM_MOVES, OWN, RIVAL
from hotdog_env.game import (
    DRAW,
    NUM_ACTIONS,
    SCORE_CAP,
    STOP,
    TAKE_DIE_0,
    Rules,
    without_round_limit,
)
from hotdog_env.observation import Layout, ObservationReader
from hotdog_env.support import Array, Progress, silent

# A matrix game is one draw deep, and its entries look ahead by another. The luck correction then
# reads the position that follows as it is, which makes three.
LOOKAHEAD_DRAWS = 3
MAX_REMEMBERED = 4  # value functions: enough for the presets and one set of custom rules


class ValueFunction:
    """Perfect play under one set of rules: exact without refill, and nearly so with it.

    It is safe between threads, and it pickles as its rules and values: a few kilobytes.

    Attributes:
        rules: The game, without its limit on rounds.
        values: (kennel, kennel) the roller's chance to win before the dice are thrown, by
            [roller's space, other's space].
        exact: Whether no refill can happen.
        race: The track and the dice.
        continuations: (2, kennel + 1, kennel + 1) the continuation of the player who does not roll
            this round, and that of the roller.
        payoffs: (rounds, 5) the roller's, by the round's number.
        rounds: The values inside rounds, by queries.
        sides: The sides that positions are in terms of.
        reader: Checks and decodes observations.
    """

    def __init__(self, rules: Rules, values: Array) -> None:
        size = GameSize.of(rules)
        self.rules = rules
        self.values = values
        self.exact = size.finite
        self.race = Race(rules)
        rollers_continuation = self.race.rollers_continuation(values)
        self.continuations = np.stack([self.race.continuation(values), rollers_continuation])
        payoffs = enforce_order(self.race.all_payoffs(rollers_continuation), Bound.MIDDLE)
        self.payoffs = payoffs.reshape(-1, NUM_ENDINGS)
        self.rounds = RoundCache(size, self.payoffs)
        self.sides = self.rounds.sides
        self.reader = ObservationReader(Layout(rules, 2), "the solver")
        if size.finite:
            self._max_score = 2 * sum(rules.coins)  # no score is higher
        else:
            self._max_score = max(self.sides.max_points - LOOKAHEAD_DRAWS * max(rules.coins), 2)

    def __reduce__(self) -> tuple[type, tuple[Rules, Array]]:
        return ValueFunction, (self.rules, self.values)

    def read(self, observations: Array, lower_scores: bool = True) -> Positions:
        """Decode observations.

        Args:
            observations: (n, features) float32, which `reader` has checked.
            lower_scores: Whether to lower scores that leave no room to look ahead. Without it, each
                position must be within one draw of one that needed no lowering.
        """
        max_score = self._max_score if lower_scores else SCORE_CAP
        return read_positions(self.reader, self.race, self.sides, observations, max_score)

    def policy(self, positions: Positions) -> Array:
        """(n, 5): how often perfect play takes each action. A seat that is not asked passes."""
        probabilities = np.zeros((len(positions.roll), NUM_ACTIONS))
        drawing = positions.sides[:, OWN] >= self.sides.first_hand
        picks = positions.first == OWN
        probabilities[~drawing & ~picks, STOP] = 1
        if drawing.any():
            deciding = positions.select(drawing)
            strategies = self.rounds.strategies(self.queries(deciding), deciding.rolling)
            probabilities[drawing, :NUM_MOVES] = strategies
        if picks.any():
            best_die = self.pick_values(positions.select(picks)).argmax(axis=1)
            probabilities[picks, TAKE_DIE_0 + best_die] = 1
        return probabilities

    def state_values(self, positions: Positions) -> Array:
        """(n,): the observer's chance to win, in a round or at its die pick."""
        queries = self.queries(positions)
        endings = positions.endings()
        rollers_endings = np.where(positions.rolling, endings, RIVALS_ENDING[endings])
        values = self.payoffs[queries[:, 0], rollers_endings]
        in_round = ~positions.picking
        values[in_round] = self.rounds.values(queries[in_round])
        return for_player(values, positions.rolling)

    def move_values(self, positions: Positions) -> Array:
        """(n, 3, 3): the observer's chance after their move and the rival's; NaN if illegal."""
        rollers = self.rounds.matrices(self.queries(positions))
        others = 1 - rollers.transpose(0, 2, 1)
        return np.where(positions.rolling[:, None, None], rollers, others)

    def pick_values(self, positions: Positions) -> Array:
        """(n, 2): at a die pick, the observer's chance after the picker takes each die."""
        return values_of_picks(self.race, self.continuations, positions)

    def opening_values(self, rounds: Array) -> Array:
        """(n,): the roller's chance in these rounds, after the dice and before the first coins."""
        empty_hand = np.full_like(rounds, self.sides.first_hand)
        queries = np.column_stack([rounds, empty_hand, empty_hand])
        return self.rounds.matrices(queries)[:, DRAW, DRAW]

    def round_number(self, roller: int | Array, other: int | Array, roll: Array) -> Array:
        """The number of the round with the roller and the other on these spaces, and this roll."""
        number: Array = (roller * self.race.kennel + other) * len(self.race.rolls) + roll
        return number

    def queries(self, positions: Positions) -> Array:
        """(n, 3): the positions as `rounds` takes them: round, roller's side, other's side."""
        roller_first = np.where(positions.rolling[:, None], [OWN, RIVAL], [RIVAL, OWN])
        spaces = np.take_along_axis(positions.spaces, roller_first, axis=1)
        sides = np.take_along_axis(positions.sides, roller_first, axis=1)
        numbers = self.round_number(spaces[:, 0], spaces[:, 1], positions.roll)
        return np.column_stack([numbers, sides])


def for_player(rollers_chances: Array, rolling: Array) -> Array:
    """A player's chances to win, from the roller's and from whether that is the player."""
    return np.where(rolling, rollers_chances, 1 - rollers_chances)


# The value functions last asked for, the most recent last. Each has rounds solved that would
# otherwise be solved again. This only saves time: nothing depends on what is in it.
_remembered: dict[Rules, ValueFunction] = {}
_remembered_lock = threading.Lock()


def load_value_function(rules: Rules, progress: Progress = silent) -> ValueFunction:
    """The value function of a two-player game, from stored values, or else by solving it.

    Args:
        rules: The game. Its limit on rounds is ignored.
        progress: Told how solving goes, if there is any to do.

    Raises:
        HotDogError: If the rules are too large to solve.
    """
    rules = without_round_limit(rules)
    found = _remembered.get(rules)
    if found is None:
        GameSize.of(rules).check_solvable()
        found = ValueFunction(rules, _values_to_play_by(rules, progress))
    with _remembered_lock:
        found = _remembered.pop(rules, found)  # another thread may have been quicker
        _remembered[rules] = found
        if len(_remembered) > MAX_REMEMBERED:
            oldest = next(iter(_remembered))
            del _remembered[oldest]
    return found


def _values_to_play_by(rules: Rules, progress: Progress) -> Array:
    """The shipped values where there are any, so that a preset plays alike on every machine."""
    bounds = read_bounds(SHIPPED, rules) or tightest_stored_bounds(rules)
    if bounds is None:
        return solve(rules, progress=progress).values
    return bounds.middle()
