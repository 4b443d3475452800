"""The best response to an agent over the whole race, and that response as an agent.

An agent's mix depends only on the open table, so its opponent faces a Markov decision problem, and
backward induction gives the best that can be done against it. Pairs of positions are solved from
the kennel back. The two rollers at a pair depend on each other when both go bust, which policy
iteration settles in a few steps.
"""

import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from hotdog_agents.judge.graph import Examiner, Layer
from hotdog_agents.policies.optimal import Optimal
from hotdog_agents.solver import load_value_function
from hotdog_agents.solver.positions import part_of, read_positions
from hotdog_agents.solver.rounds import ALONE, FIRST, NOBODY
from hotdog_env.game import DRAW, TAKE_DIE_0
from hotdog_env.observation import Layout, ObservationReader
from hotdog_env.rollout import one_hot
from hotdog_env.support import Array, Progress, cores

MAX_THREADS = 2  # each holds the graph of a pair of positions
ROUNDING = 1e-12
IMPATIENCE = 1e-9  # where stalling and moving on are worth the same, the response moves on


class Response:
    """`after[bound, rolling]` is a `Race.after` table for the responder, about to roll or not."""

    def __init__(self, examiner: Examiner, weights: Array, cutoff: float) -> None:
        """`weights` is indexed [responder's space, agent's space, rolling, roll]."""
        self.examiner, self._weights, self._cutoff = examiner, weights, cutoff
        race = examiner.race
        self._signs = (-1.0,) if examiner.size.finite else (-1.0, 1.0)
        self.after = np.tile(race.blank(0), (len(self._signs), 2, 1, 1))
        self._rolling = np.repeat([0, 1], len(race.rolls))
        self._roll = np.tile(race.rolls, 2)
        self.nodes = 0

    @property
    def bounds(self) -> tuple[float, float]:
        """On the responder's chance from the start, as the mean over who rolls first."""
        start = self.after[:, :, 0, 0].mean(axis=1)
        return float(start[0]), float(start[-1])

    def solve(self, what: str, progress: Progress) -> None:
        race, done = self.examiner.race, 0
        with threadpool_limits(1), ThreadPoolExecutor(min(cores(), MAX_THREADS)) as pool:
            for diagonal in race.diagonals():
                for nodes in pool.map(self._solve_pair, diagonal):
                    done, self.nodes = done + 1, self.nodes + nodes
                    progress(what, done, race.kennel**2)

    def moves_at(self, pair: tuple[int, int]) -> tuple[Array, Array]:
        """The responder's decisions in the rounds at a pair, as `Examiner.decisions` gives them."""
        rounds, layers = self._grow(pair)
        outcomes = self._outcomes(pair, rounds, 0)
        outcomes[:, NOBODY] = self.after[0, 1 - self._rolling, *pair] - IMPATIENCE
        self.examiner.values(layers, rounds, outcomes, -1.0)
        return self.examiner.decisions(layers)

    def _grow(self, pair: tuple[int, int]) -> tuple[Array, list[Layer]]:
        rounds = self.examiner.rounds(*pair, self._rolling, self._roll)
        return rounds, self.examiner.grow(rounds, self._weights[pair].ravel(), self._cutoff)

    def _outcomes(self, pair: tuple[int, int], rounds: Array, bound: int) -> Array:
        race = self.examiner.race
        picks = [
            race.picks(self.after[bound, 1 - rolling], *pair, race.rolls) for rolling in (0, 1)
        ]
        return self.examiner.outcomes(rounds, np.concatenate(picks))

    def _solve_pair(self, pair: tuple[int, int]) -> int:
        rounds, layers = self._grow(pair)
        chance = self.examiner.race.chance
        for bound, sign in enumerate(self._signs):
            outcomes = self._outcomes(pair, rounds, bound)
            values = np.zeros(2)  # from below, since a game that never ends is nobody's win
            for _ in range(100):
                outcomes[:, NOBODY] = values[1 - self._rolling]
                solved = self.examiner.values(layers, rounds, outcomes, sign)
                found, slopes = (chance @ solved.reshape(2, -1, 2)).T
                change = found - values
                if np.abs(change).max() < ROUNDING:
                    break
                # Newton's step for values[r] = F(values[1 - r]), which evaluates the present play.
                step = (change + slopes * change[::-1]) / max(1 - slopes.prod(), 1e-9)
                values = np.clip(values + step, 0, 1)
            else:
                values = np.full(2, max(sign, 0))  # unsettled, so claim nothing
            self.after[bound, :, *pair] = values
        return sum(len(layer.nodes) for layer in layers)


class BestResponse:
    """Plays a `Response`. Where that was cut off, or never goes, it plays as `optimal` does."""

    name = "best response"

    def __init__(self, response: Response) -> None:
        self._response, self._rules = response, response.examiner.size.rules
        self._reader = ObservationReader(Layout(self._rules, 2), self.name)
        self._sides = len(response.examiner.sides.seats)
        self._book = functools.lru_cache(maxsize=1024)(self._decisions_at)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        observations, masks = self._reader.check(observations, masks)
        examiner, after = self._response.examiner, self._response.after[0]
        race, sides = examiner.race, examiner.sides
        at = read_positions(self._reader, race, sides, observations, 2 * sides.cap)
        actions = np.full(len(masks), -1)
        for rolling in (0, 1):
            rows = at.first[:, 0] & (at.rolling == rolling)
            picker = part_of(at, rows)
            own, other = picker.spaces.T
            picks = race.picks(after[1 - rolling], own, other, picker.roll)
            picks = np.where(picker.second[:, 1:], picks[:, FIRST], picks[:, ALONE])
            actions[rows] = TAKE_DIE_0 + picks.argmax(axis=1)
        drawing = (at.sides[:, 0] >= sides.first_hand) & at.exact
        keys = self._key(at.rolling * len(race.rolls) + at.roll, *at.sides.T)
        pairs = np.where(drawing, at.spaces @ [race.kennel, 1], -1)
        for pair in np.unique(pairs[drawing]).tolist():
            rows, (known, moves) = (
                np.flatnonzero(pairs == pair),
                self._book(divmod(pair, race.kennel)),
            )
            index = np.minimum(np.searchsorted(known, keys[rows]), len(known) - 1)
            actions[rows] = np.where(known[index] == keys[rows], moves[index], -1)
        if examiner.size.finite:
            # The one way off a whole graph is to draw on from a won round, to go bust on purpose.
            actions[drawing & (actions < 0) & (at.sides[:, 1] < sides.first_hand)] = DRAW
        out, unknown = one_hot(actions), actions < 0
        if unknown.any():
            fallback = Optimal(load_value_function(self._rules))
            out[unknown] = fallback.probabilities(observations[unknown], masks[unknown])
        return out

    def _key(self, number: Array, own: Array, other: Array) -> Array:
        key: Array = (number.astype(np.int64) * self._sides + own) * self._sides + other
        return key

    def _decisions_at(self, pair: tuple[int, int]) -> tuple[Array, Array]:
        nodes, moves = self._response.moves_at(pair)
        # A position that recurs at several depths keeps the move of its weightiest node.
        order = np.argsort(-nodes["weight"], kind="stable")
        keys = self._key(nodes["round"], nodes["own"], nodes["other"])[order]
        keys, first = np.unique(keys, return_index=True)
        return keys, moves[order][first].astype(np.int64)
