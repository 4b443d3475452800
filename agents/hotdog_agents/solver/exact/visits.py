"""Following a profile's games forward, a round at a time, up to the limit on rounds.

Backward induction leaves that limit out. Mostly that changes nothing, which a bound shows at no
cost. Where it may, the games are followed, and give the chances to win within the limit.
"""

import itertools
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.exact.profile import Profile
from hotdog_agents.solver.exact.values import RaceValues
from hotdog_agents.solver.model.size import EXACT_PRECISION
from hotdog_env import HotDogError
from hotdog_env.game.rules import Rules, full_bag
from hotdog_env.support.common import Array, Progress

NO_GAMES_LEFT = 1e-17  # a share of the games that is lost in rounding


class Games(NamedTuple):
    """A profile's games, with the first roller chosen at random.

    Attributes:
        visits: (kennel, ..., kennel, rollers) how many rounds a game has there, on average.
        win_chances: By seat, within the limit on rounds.
        unfinished: The share of the games that reach the limit.
    """

    visits: Array
    win_chances: tuple[float, ...]
    unfinished: float


def follow_games(values: RaceValues) -> Games:
    """The games of a race that was solved with its `transitions`."""
    rules, seats = values.profile.rules, values.profile.num_players
    successors = values.tables.successors.ravel()
    running: Array = np.zeros(values.tables.chances.shape[:-1])  # by position and roller
    running[(0,) * seats] = 1 / seats
    visits = np.zeros(running.shape)
    arrivals = np.zeros(values.tables.own[0].shape)  # the same, with the kennel

    # The limit lets a game go on after a round in which everyone's first coin was poop.
    no_decision = (rules.poops / len(full_bag(rules))) ** seats
    unfinished = 0.0

    for round_number in itertools.count(1):
        visits += running
        flows = running[..., None] * values.tables.chances
        arrived = np.bincount(successors, flows.ravel(), arrivals.size).reshape(arrivals.shape)
        arrivals += arrived
        not_won = arrived[(slice(rules.kennel),) * seats]
        if round_number < rules.max_rounds:
            running = not_won
        else:
            running = no_decision * np.roll(running, 1, axis=-1)
            unfinished += float(not_won.sum() - running.sum())
        if running.sum() < NO_GAMES_LEFT:
            break

    wins = tuple(float(arrivals.take(rules.kennel, axis=seat).sum()) for seat in range(seats))
    return Games(visits, wins, unfinished)


def games_of(profile: Profile, progress: Progress) -> tuple[Games, tuple[float, ...]]:
    """A profile's games; and each seat's chance to win if there were no limit on rounds."""
    values = RaceValues(profile, transitions=True)
    values.solve("Following its games", progress)
    return follow_games(values), values.from_the_start(values.tables.own)


def check_within_limit(within: float, unlimited: float, rules: Rules, whose: str) -> None:
    """Refuse a chance to win that the limit on rounds changes. `whose` names the games."""
    if unlimited - within > EXACT_PRECISION:
        raise HotDogError(
            f"{whose} games reach max_rounds = {rules.max_rounds}, which takes "
            f"{unlimited - within:.2g} off a chance to win. Exact values are those of the game "
            "without that limit, so raise max_rounds"
        )
