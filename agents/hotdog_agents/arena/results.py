"""What `bench` returns, and how it follows from the line-ups' tallies."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from hotdog_agents.arena import statistics
from hotdog_agents.arena.statistics import Interval
from hotdog_agents.arena.tally import DECISIONS, REFILLS, STOP_SCORES, STOPS, Tally
from hotdog_env.rules import Rules, as_dict

FORMAT, FORMAT_VERSION = "casino-hotdog-results", 1
Tallies = dict[tuple[int, ...], Tally]  # by the agents that are in the line-up


@dataclasses.dataclass(frozen=True)
class AgentResult:
    name: str
    win_rate: float
    low: float
    high: float
    games: int
    wins: int
    truncated: int
    rating: float
    rating_low: float
    rating_high: float
    pairing_gain: float | None  # how many unpaired games one of these games is worth
    luck_gain: float | None  # the same, for taking the luck out
    bust_rate: float  # of its rounds
    stop_score: float | None  # the mean score at which it stopped
    refills_per_game: float
    rounds_per_game: float
    microseconds_per_decision: float = dataclasses.field(compare=False)
    sha256: str | None = None
    exploitability: Interval | None = None  # here `low` and `high` are the judge's bounds


@dataclasses.dataclass(frozen=True)
class BenchResult:
    rules: Rules
    num_players: int
    seed: int
    fixed_seats: bool
    remove_luck: bool
    games: int
    truncated: int
    agents: list[AgentResult]
    head_to_head: list[list[Interval | None]]  # [i][j]: i's win rate at the tables shared with j
    interquartile_mean: Interval | None
    runs: list[str]  # the agents that it is taken over
    versions: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        """The stored form, as `hotdog bench --json` prints it."""

        def plain(value: Any) -> Any:
            if isinstance(value, Interval):
                return value._asdict()
            if isinstance(value, Rules):
                return as_dict(value)
            if dataclasses.is_dataclass(value):
                return {name: plain(part) for name, part in vars(value).items()}
            return [*map(plain, value)] if isinstance(value, list) else value

        return {"format": FORMAT, "format_version": FORMAT_VERSION, **plain(self)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)


def scores_of(
    tallies: Tallies, agent: int, luck_free: bool, beside: int | None = None
) -> list[statistics.Scores]:
    return [
        statistics.scores(tally, members.index(agent), luck_free)
        for members, tally in tallies.items()
        if agent in members and (beside is None or beside in members)
    ]


def _ratio(above: float, below: float) -> float | None:
    return above / below if below > 1e-18 else None


def agent_results(
    names: Sequence[str], hashes: Sequence[str | None], tallies: Tallies, luck_free: bool
) -> list[AgentResult]:
    results = []
    for agent, rating in enumerate(statistics.ratings(len(names), tallies)):
        own = [(tally, seats.index(agent)) for seats, tally in tallies.items() if agent in seats]
        games, rounds = sum(t.games for t, _ in own), sum(t.rounds for t, _ in own)
        style = np.sum([tally.style[place] for tally, place in own], axis=0)
        scores, raw = scores_of(tallies, agent, luck_free), scores_of(tallies, agent, False)
        unpaired = sum(t.wins[place] * (1 - t.wins[place] / t.games) for t, place in own) / games**2
        paired, nanoseconds = statistics.variance(raw), sum(t.nanoseconds[p] for t, p in own)
        results.append(
            AgentResult(
                names[agent],
                *statistics.win_rate(scores),
                games=games,
                wins=sum(tally.wins[place] for tally, place in own),
                truncated=sum(tally.truncated for tally, _ in own),
                rating=rating.value,
                rating_low=rating.low,
                rating_high=rating.high,
                pairing_gain=_ratio(unpaired, paired),
                luck_gain=_ratio(paired, statistics.variance(scores)) if luck_free else None,
                bust_rate=1 - style[STOPS] / rounds,  # a round ends in a stop or in the poop
                stop_score=_ratio(style[STOP_SCORES], style[STOPS]),
                refills_per_game=style[REFILLS] / games,
                rounds_per_game=rounds / games,
                microseconds_per_decision=nanoseconds / 1000 / max(style[DECISIONS], 1),
                sha256=hashes[agent],
            )
        )
    return results


def head_to_head(count: int, tallies: Tallies, luck_free: bool) -> list[list[Interval | None]]:
    def meeting(own: int, other: int) -> Interval | None:
        shared = scores_of(tallies, own, luck_free, other)
        return statistics.win_rate(shared) if shared and own != other else None

    return [[meeting(own, other) for other in range(count)] for own in range(count)]
