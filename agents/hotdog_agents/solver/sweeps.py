"""The value of the whole game: the chance that the roller wins from each pair of positions.

Dogs only move forward, so pairs are solved from the kennel back. A round in which both go bust
returns to the same pair with the other roller. That is a fixed point, which plain iteration finds:
the map is monotone, and contracts by the chance that both go bust.

With refill the same sweep runs on lower and upper bounds. A round's value rises with each of its
outcomes, so bounds on them and a horizon give bounds on it, and every iterate is a valid bound.
Sweeps repeat with a growing budget, which goes to `anchors` and to the rounds where depth narrows
the gap most.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from hotdog_agents.solver.anchors import Anchors, deepest_kept
from hotdog_agents.solver.race import Race, in_order
from hotdog_agents.solver.rounds import (
    ALONE,
    BEATEN,
    LOWER,
    MIDDLE,
    NO_HINT,
    NOBODY,
    UPPER,
    RoundSolver,
    Tail,
)
from hotdog_agents.solver.size import GameSize
from hotdog_env.support import Array, Progress, cores

MAX_THREADS = 4  # each may hold the largest layers in memory
ROUNDING = 1e-12  # what the bounds allow for floating-point error
ANCHOR_SHARE = 0.35  # of a sweep's budget
MAX_GROWTH = 40  # of the budget, from one sweep to the next
MAX_ANCHORS = 24  # for each bound


class Sweeps:
    """`lower` and `upper` are indexed [roller's space, other's space], and only ever tighten."""

    def __init__(self, size: GameSize, progress: Progress) -> None:
        self._size, self._progress = size, progress
        self._race = Race(size.rules)
        # A finite round ends one draw after the last number coin, on the poop.
        self._solver = RoundSolver(size, size.top + 1 if size.finite else size.deepest)
        self.lower = np.zeros((size.rules.kennel,) * 2)
        self.upper = np.ones_like(self.lower)
        self._threads = min(cores(), MAX_THREADS)
        self._shallow = np.full((*self.lower.shape, size.rolls), self._solver.top)
        self._anchors: dict[float, Anchors] = {}

    def exactly(self) -> None:
        self._sweep(np.full_like(self._shallow, self._solver.deepest), "Solving")
        self.upper = self.lower

    def narrow(self, start: tuple[int, int], gap: float, seconds: float) -> None:
        """Sweep until the bounds at `start` are `gap` apart, or the time is nearly spent."""
        self._solver.value(np.linspace(1, 0, 5), self._solver.top, LOWER)  # compile off the clock
        deadline, costs = time.monotonic() + seconds, self._costs()
        if not self.lower.any():
            self._sweep(self._shallow, "First bounds")
        if self.upper[start] - self.lower[start] <= gap:
            return
        began = time.monotonic()
        outcomes, stakes = self._probe()
        spent, took = 2 * costs[self._solver.top] * stakes.size, time.monotonic() - began
        visits = self._race.visits(start)
        # A little weight everywhere keeps the values usable off the beaten track.
        weights = ((visits + 0.05 * visits.mean())[..., None] * self._race.chance).ravel()
        while (apart := self.upper[start] - self.lower[start]) > gap:
            began = time.monotonic()
            wanted = spent * min(2 * (apart / max(gap, 1e-9)) ** 2, MAX_GROWTH)
            budget = min(wanted, 0.9 * spent * (deadline - began) / took)
            if budget < 1.5 * spent:
                return
            what = f"Narrowing bounds {apart:.4f} apart"
            count = np.sqrt(ANCHOR_SHARE * budget / 2 / costs[deepest_kept(self._solver)])
            count = int(np.clip(count, 2, MAX_ANCHORS))
            deep = max(
                self._solver.top, int(np.sum(2 * count * costs <= ANCHOR_SHARE * budget)) - 1
            )
            slack = self._anchor(outcomes, weights * stakes, count, deep, what)
            # The anchors have shown how fast deep work goes on this machine.
            spent, now = 2 * count * costs[deep], time.monotonic()
            left = min(budget - spent, 0.9 * spent * (deadline - now) / (now - began))
            each = 2 * (costs + costs[self._solver.top])[self._solver.top :]
            choice = _allot(weights[:, None] * self._gaps(stakes, slack, deep), each, left)
            horizons, spent = self._solver.top + choice, spent + each[choice].sum()
            self._sweep(horizons.reshape(self._shallow.shape), what)
            took = time.monotonic() - began
            if spent < budget / 4:  # the tables go no deeper
                return

    def _anchor(self, outcomes: Array, weights: Array, count: int, deep: int, what: str) -> Array:
        """Solve anchors for both bounds, and return the gap they leave at each horizon."""
        slack = np.zeros(len(outcomes))
        with ThreadPoolExecutor(self._threads) as pool:
            for done, lean in enumerate((LOWER, UPPER)):
                self._progress(f"{what}: typical rounds", done, 2)
                self._anchors[lean] = Anchors(outcomes, weights + 1e-300, count, lean)
                self._anchors[lean].solve(self._solver, deep, pool)
                slack += self._anchors[lean].losses(outcomes)
        gaps: Array = slack * (outcomes[:, ALONE] - outcomes[:, BEATEN])
        return gaps

    def _gaps(self, stakes: Array, slack: Array, deep: int) -> Array:
        """(rounds, horizons from the first on): a guess at the gap that each choice would leave."""
        solver, reach = self._solver, self._both_drawing()
        depths = np.arange(solver.top, solver.deepest + 1)
        plain = stakes[:, None] * reach[depths] / reach[solver.top]
        helped = slack[:, None] * reach[depths] + plain[:, [deep - solver.top]]
        anchored = depths <= min(deepest_kept(solver), deep - 1)
        gaps: Array = np.where(anchored, np.minimum(plain, helped), plain)
        return gaps

    def _probe(self) -> tuple[Array, Array]:
        """Each round's outcomes, and its own gap at the first horizon: what is at stake in it."""
        race, solver = self._race, self._solver
        middle = race.after_rolling((self.lower + self.upper) / 2)
        outcomes = in_order(race.outcomes(middle, *race.everywhere()), upper=False).reshape(-1, 5)

        def gaps(part: Array) -> list[float]:
            top = solver.top
            return [
                solver.value(each, top, UPPER) - solver.value(each, top, LOWER) for each in part
            ]

        with ThreadPoolExecutor(self._threads) as pool:
            found = np.concatenate(list(pool.map(gaps, np.split(outcomes, self.lower.size))))
        return outcomes, np.maximum(found, 0)

    def _both_drawing(self) -> Array:
        """By depth, the chance that neither of two players who refill early has met the poop."""
        rules, top = self._size.rules, self._size.top
        bag = len(rules.coins) + rules.doubler + rules.poops
        safe = 1 - rules.poops / (bag - np.arange(self._solver.deepest) % top)
        return np.cumprod([1.0, *safe**2])

    def _costs(self) -> Array:
        """By horizon, the work of one round, counted in matrix games."""
        layers = self._solver.layers
        sizes = np.diff(layers.first).astype(float)
        levels = np.maximum.accumulate(np.maximum.reduceat(layers.level, layers.first[:-1]))
        alone = self._size.piles * levels**2 / 8
        pairs = sizes**2 * np.clip(sizes / 250, 1, 4.5)  # large layers wait on memory
        costs: Array = np.cumsum(pairs) - 0.8 * pairs + alone + 8 * self._size.pairs
        return np.maximum.accumulate(costs)

    def _sweep(self, horizons: Array, what: str) -> None:
        done = 0
        with ThreadPoolExecutor(self._threads) as pairs, ThreadPoolExecutor(self._threads) as tails:
            for diagonal in self._race.diagonals():
                self._progress(what, done, self.lower.size)
                # Without refill the two bounds are one, so a chain settles both of its pairs.
                chains = [(a, b) for a, b in diagonal if a <= b or not self._size.finite]
                list(pairs.map(lambda pair: self._settle(pair, horizons, tails), chains))
                done += len(diagonal)
        self._progress(what, done, done)

    def _settle(self, pair: tuple[int, int], horizons: Array, pool: ThreadPoolExecutor) -> None:
        """The lower bound at a pair and the upper bound at its mirror, which feed each other."""
        mirror, finite = pair[::-1], self._size.finite
        if not finite and max(horizons[pair].max(), horizons[mirror].max()) > self._solver.top:
            self._settle(
                pair, self._shallow, pool
            )  # a deep tail is solved once: give it a good NOBODY
        low = self._rounds_at(pair, self.upper, horizons, MIDDLE if finite else LOWER, pool)
        high = self._rounds_at(mirror, self.lower, horizons, MIDDLE if finite else UPPER, pool)
        lower, upper, tolerance = self.lower[pair], self.upper[mirror], 1e-14 if finite else 1e-6
        while True:
            previous, lower = lower, max(lower, low(1 - upper) - ROUNDING * (not finite))
            upper = min(upper, high(1 - lower) + ROUNDING * (not finite))
            if lower - previous <= tolerance * min(1.0, 100 * lower):
                break
        self.lower[pair], self.upper[mirror] = lower, upper
        if finite:
            self.upper[pair], self.lower[mirror] = self.lower[pair], self.upper[mirror]

    def _rounds_at(
        self,
        pair: tuple[int, ...],
        opposite: Array,
        horizons: Array,
        lean: float,
        pool: ThreadPoolExecutor,
    ) -> Callable[[float], float]:
        """The pair's value, averaged over the dice, as a function of NOBODY."""
        race, solver = self._race, self._solver
        every = in_order(race.outcomes(race.after_rolling(opposite), *pair), lean == UPPER)
        outcomes, kind = np.unique(every, axis=0, return_inverse=True)
        chance, depth = np.bincount(kind, race.chance), np.zeros(len(outcomes), np.int64)
        np.maximum.at(depth, kind, horizons[pair])

        def tail(index: int) -> Tail:
            anchors, horizon = self._anchors.get(lean), int(depth[index])
            hint = anchors.hint(outcomes[index], horizon) if anchors else NO_HINT
            return solver.tail(outcomes[index], horizon, lean, hint)

        deep = depth.max() > solver.top + 2
        tails = list((pool.map if deep else map)(tail, range(len(depth))))

        def value(nobody: float) -> float:
            outcomes[:, NOBODY] = nobody
            return float(chance @ [*map(solver.head, tails, outcomes)])

        return value


def _allot(losses: Array, costs: Array, budget: float) -> Array:
    """The choice of horizon for each round that loses least within the budget (by Lagrange)."""
    low, high = -40.0, 0.0
    for _ in range(30):
        price = (low + high) / 2
        fits = costs[np.argmin(losses + 10**price * costs, axis=-1)].sum() <= budget
        low, high = (low, price) if fits else (price, high)
    choice: Array = np.argmin(losses + 10**high * costs, axis=-1)
    return choice
