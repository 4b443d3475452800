"""Control variates: how each step's random choices fell, against how they were expected to.

A seat's variate is a vector with an entry for each action and each kind of coin: 1 for what
happened, less the probability that it had. Its mean is zero. So any weighted sum of it can be taken
from a return without bias, and with the right weights it takes most of the luck along. The critic
learns those weights.
"""

import numpy as np
from scipy.linalg import block_diag

from hotdog_env.engine.jit import kernel
from hotdog_env.engine.rules import in_bag, is_asked, is_deciding, seats
from hotdog_env.engine.state import FIRST_NUMBER, POOP
from hotdog_env.game.actions import NUM_ACTIONS, REFILL, STOP
from hotdog_env.observation.layout import PORTABLE, Layout
from hotdog_env.observation.portable import MOST_COINS, coin_slots
from hotdog_env.rollout.runner import StepListener
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.common import Array


def variate_width(layout: Layout) -> int:
    """The length of one seat's variate: the five actions, and then the kinds of coin."""
    if layout.features == PORTABLE:
        return NUM_ACTIONS + FIRST_NUMBER + MOST_COINS
    return NUM_ACTIONS + int(layout.games["kinds"][0])


@kernel
def _expect(
    games: Array, tables: Array, probabilities: Array, actions: Array, drawing: Array, out: Array
) -> None:
    """Fill in the actions' variates, and take the coins' probabilities off theirs."""
    game = games[0]
    for row in range(len(tables)):
        for seat in seats(game):
            action = actions[row, seat]
            variate = out[row, seat]
            if is_asked(tables[row], seat):
                for each in range(NUM_ACTIONS):
                    variate[each] = (each == action) - probabilities[row, seat, each]
            drawing[row, seat] = is_deciding(tables[row], seat) and action != STOP
            player = tables[row].players[seat]
            if drawing[row, seat]:
                refills = action == REFILL
                bag_size = game.bag_size if refills else game.bag_size - player.on_table
                for kind in range(game.kinds):
                    count = game.bag[kind] if refills else in_bag(game, player, kind)
                    variate[NUM_ACTIONS + kind] = -count / bag_size


@kernel
def _add_coins(tables: Array, same_round: Array, drawing: Array, out: Array) -> None:
    for row in range(len(tables)):
        for seat in range(drawing.shape[1]):
            if drawing[row, seat]:
                # A draw ends the round only if all go bust, and the next has cleared the table.
                kind = tables[row].players[seat].fist if same_round[row] else POOP
                out[row, seat, NUM_ACTIONS + kind] += 1


class VariateMeter(StepListener):
    """Measures the variates of steps that all the tables take.

    Attributes:
        variates: (tables, seats, variate width) float32, of the last step.
        new_round: (tables,) bool: where that step ended a round, and the next has begun.
    """

    def __init__(self, layout: Layout, tables: TableBatch) -> None:
        self._tables = tables
        # Under many rules a coin goes by its slot in the observation, and not by its kind.
        self._to_slots = None
        if layout.features == PORTABLE:
            slots = coin_slots(layout.rules)
            to_slots = block_diag(np.eye(NUM_ACTIONS + FIRST_NUMBER), (slots / slots.sum(axis=0)).T)
            self._to_slots = to_slots.astype(np.float32)
        self._drawing = np.zeros((tables.count, tables.layout.num_players), np.bool_)
        self._shape = (*self._drawing.shape, variate_width(tables.layout))

    def before_step(self, rows: Array, probabilities: Array, actions: Array) -> None:
        """Note what was chosen, and what the bags held."""
        tables = self._tables
        self.variates = np.zeros(self._shape, np.float32)
        self._rounds = tables.rounds
        _expect(tables.games, tables.records, probabilities, actions, self._drawing, self.variates)

    def after_step(self, rows: Array) -> None:
        """Note which coins came."""
        self.new_round = self._tables.rounds != self._rounds
        _add_coins(self._tables.records, ~self.new_round, self._drawing, self.variates)
        if self._to_slots is not None:
            self.variates = self.variates @ self._to_slots
