"""Taking the luck out of a two-player game, after AIVAT (Burch et al., 2018).

Let V be any function of the position. At each random event, be it the dice, the coins or an agent's
own mixing, V after the event less its mean over the event has mean zero. Summed over a game this is
the game's *luck*, and the result less the luck has the same mean as the result. The better V
predicts the winner, the less variance is left: with the solver's V, only that of the agents'
mistakes. No bias can come of V being wrong, so long as each mean is taken over the same V.
"""

import numpy as np

from hotdog_agents.solver import ValueFunction
from hotdog_agents.solver.positions import Positions, part_of
from hotdog_agents.solver.rounds import ALONE, BEATEN, FIRST, NOBODY, SECOND
from hotdog_agents.solver.sides import MOVES
from hotdog_env.engine import WON
from hotdog_env.game import TAKE_DIE_0
from hotdog_env.rollout import TableBatch
from hotdog_env.support import Array


class Luck:
    """`total[table]` is seat 0's luck so far. Call `before_step` and `after_step` around each."""

    def __init__(self, tables: TableBatch, value_function: ValueFunction) -> None:
        rules = tables.layout.rules
        self._tables, self._guide = tables, value_function
        self._both_bust = (rules.poops / tables.games["bag_size"][0]) ** 2
        self._fresh = np.full((rules.kennel, rules.kennel), np.nan)
        # Who rolls first is luck too, so the mean at the start is one half.
        self.total = self._value(self._read(tables.rows)) - 0.5

    def before_step(self, rows: Array, mixes: Array, actions: Array) -> None:
        """`mixes[table, seat]` holds the probabilities that `actions` were sampled from."""
        guide, at = self._guide, self._read(rows, lowered=True)
        self._rounds = self._tables.records["round"][rows]
        self._opening = ~at.picking & at.exact
        self._before = part_of(at, self._opening)
        games = np.nan_to_num(guide.matrices(guide.asked(self._before)))
        rolling = self._before.rolling[:, None, None]
        games = np.where(rolling, games, 1 - games.transpose(0, 2, 1))
        own, other = mixes[rows[self._opening], :, :MOVES].transpose(1, 0, 2)
        expected = (games * own[:, :, None] * other[:, None, :]).sum(axis=(1, 2))
        self.total[rows[self._opening]] -= expected

        picking = part_of(at, at.picking)
        chances, picker = guide.picks(picking), (rows[at.picking], picking.first.argmax(axis=1))
        taken = chances[np.arange(len(chances)), actions[picker] - TAKE_DIE_0]
        self.total[picker[0]] += taken - (chances * mixes[picker][:, TAKE_DIE_0:]).sum(axis=1)

    def after_step(self, rows: Array) -> None:
        state, guide = self._tables.records, self._guide
        running = state["phase"][rows] < WON
        same_round = running & (state["round"][rows] == self._rounds)
        went_on = rows[self._opening & same_round]
        self.total[went_on] += self._value(self._read(went_on))
        bust = part_of(self._before, ~same_round[self._opening])
        nobody = guide.outcomes[guide.asked(bust)[:, 0], NOBODY]
        self.total[rows[self._opening & ~same_round]] += np.where(bust.rolling, nobody, 1 - nobody)

        begun = rows[running & ~same_round]
        # Rounds in which both drew the poop at once may have passed; count from the first.
        skipped = (state["round"][begun] - self._rounds[running & ~same_round] - 1) % 2 == 1
        at = self._read(begun)
        rolling, (own, other) = at.rolling ^ skipped, at.spaces.T
        fresh = self._before_dice(np.where(rolling, own, other), np.where(rolling, other, own))
        self.total[begun] += self._value(at) - np.where(rolling, fresh, 1 - fresh)

    def _read(self, rows: Array, lowered: bool = False) -> Positions:
        observations, _ = self._tables.observe(rows, np.zeros_like(rows))
        return self._guide.read(observations, lowered)

    def _value(self, at: Positions) -> Array:
        """V, for seat 0."""
        guide, asked = self._guide, self._guide.asked(at)
        roller_first, alone = at.first[:, 0] == at.rolling, ~at.second.any(axis=1)
        ending = np.where(
            roller_first, np.where(alone, ALONE, FIRST), np.where(alone, BEATEN, SECOND)
        )
        values = guide.outcomes[asked[:, 0], ending]
        values[~at.picking] = guide.worths(asked[~at.picking])
        return np.where(at.rolling, values, 1 - values)

    def _before_dice(self, roller: Array, other: Array) -> Array:
        """The roller's mean V at the first decision that follows these positions."""
        guide, race, again = self._guide, self._guide.race, self._both_bust
        missing = np.isnan(self._fresh[roller, other])
        for pair in {*zip(roller[missing].tolist(), other[missing].tolist(), strict=True)}:
            numbers = np.array([guide.round_at(*way, race.rolls) for way in (pair, pair[::-1])])
            opened = guide.openings(numbers.ravel()).reshape(2, -1)
            here, mirror = ((opened - again * guide.outcomes[numbers, NOBODY]) * race.chance).sum(1)
            self._fresh[pair] = (here + again * (1 - mirror - again)) / (1 - again**2)
        values: Array = self._fresh[roller, other]
        return values
