"""What `bench` returns, and how it follows from the line-ups' tallies."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from hotdog_agents.arena import statistics
from hotdog_agents.arena.lineup import Contest
from hotdog_agents.arena.statistics import DECISIONS, REFILLS, STOP_SCORES, STOPS, Interval, Tallies
from hotdog_agents.policies.text.policy import TextPolicy, Usage
from hotdog_env.game.rules import Rules, as_dict
from hotdog_env.support.errors import versions

FORMAT = "casino-hotdog-results"
FORMAT_VERSION = 1
_NEGLIGIBLE = 1e-18  # a variance this small is rounding error


@dataclasses.dataclass(frozen=True)
class AgentResult:
    """How one agent did, over all its line-ups.

    Attributes:
        name: As it was given, or a policy's own `name`.
        win_rate: The share of its games that it won. With `remove_luck`, corrected for luck.
        low: The lower end of the win rate's 95% interval.
        high: The upper end.
        games: How many it played.
        wins: How many it won, as they fell.
        truncated: How many reached the limit on rounds. These are nobody's win.
        rating: Its Bradley-Terry strength on the Elo scale. The agents' mean is zero.
        rating_low: The lower end of the rating's 95% interval.
        rating_high: The upper end.
        pairing_gain: The factor by which playing each seed in every seat order cut the win rate's
            variance. None if no variance is left.
        luck_gain: The further factor from `remove_luck`. None without it, or with no variance left.
        bust_rate: The share of its rounds that ended in the poop.
        stop_score: The mean score at which it stopped. None if it never did.
        refills_per_game: How often it refilled its bag.
        rounds_per_game: The mean length of its games.
        microseconds_per_decision: The agent's own time. Comparing results ignores it.
        sha256: Of its file of weights or its module, if it has one.
        exploitability: If it was asked for. Here `low` and `high` are the judge's bounds.
        usage: For a `TextPolicy`: its unreadable replies, calls and tokens. Others store none.
    """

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
    pairing_gain: float | None
    luck_gain: float | None
    bust_rate: float
    stop_score: float | None
    refills_per_game: float
    rounds_per_game: float
    microseconds_per_decision: float = dataclasses.field(compare=False)
    sha256: str | None = None
    exploitability: Interval | None = None
    usage: Usage | None = dataclasses.field(default=None, compare=False)


@dataclasses.dataclass(frozen=True)
class BenchResult:
    """What `bench` found, and all that is needed to find it again.

    Attributes:
        rules: The rules that were played.
        num_players: The seats at a table.
        seed: As given to `bench`.
        fixed_seats: As given to `bench`.
        remove_luck: As given to `bench`.
        games: Of all the line-ups together.
        truncated: How many of those reached the limit on rounds.
        agents: The runs and then the other agents, each in the order given.
        head_to_head: `[i][j]` is agent i's win rate at the tables that it shared with agent j. It
            is None where they shared none, and where i is j.
        interquartile_mean: Of the runs' win rates. None without runs.
        runs: The names of the runs.
        versions: Of Python and of the packages that bear on the result.
    """

    rules: Rules
    num_players: int
    seed: int
    fixed_seats: bool
    remove_luck: bool
    games: int
    truncated: int
    agents: list[AgentResult]
    head_to_head: list[list[Interval | None]]
    interquartile_mean: Interval | None
    runs: list[str]
    versions: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        """Give the stored form.

        Returns:
            `format`, `format_version` and the attributes, as plain dicts, lists and numbers.
        """
        return {"format": FORMAT, "format_version": FORMAT_VERSION, **_plain(self)}

    def to_json(self) -> str:
        """Give the stored form as text.

        Returns:
            `to_dict()` as JSON, which is what `hotdog bench --json` prints.
        """
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, Interval):
        return value._asdict()
    if isinstance(value, Rules):
        return as_dict(value)
    if isinstance(value, Usage):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        parts = vars(value).items()
        return {name: _plain(part) for name, part in parts if part or name != "usage"}
    if isinstance(value, list):
        return [_plain(part) for part in value]
    return value


def summarise(
    contest: Contest, hashes: Sequence[str | None], tallies: Tallies, num_runs: int
) -> BenchResult:
    """A tournament's result, without exploitabilities. Its first `num_runs` agents are runs."""
    names = list(contest.names)
    luck_free = contest.luck is not None
    agents = [
        _agent_result(tallies, agent, luck_free, names[agent], hashes[agent], rating)
        for agent, rating in enumerate(statistics.ratings(len(names), tallies))
    ]
    for index, policy in enumerate(contest.policies):
        if isinstance(policy, TextPolicy):
            agents[index] = dataclasses.replace(agents[index], usage=policy.checked_usage())
    everyone = range(len(names))
    head_to_head = [
        [_win_rate_beside(tallies, own, other, luck_free) for other in everyone] for own in everyone
    ]
    mean_of_runs = None
    if num_runs:
        win_rates = [run.win_rate for run in agents[:num_runs]]
        mean_of_runs = statistics.interquartile_mean(win_rates, contest.seed)
    return BenchResult(
        rules=contest.rules,
        num_players=contest.players,
        seed=contest.seed,
        fixed_seats=contest.fixed_seats,
        remove_luck=luck_free,
        games=sum(tally.games for tally in tallies.values()),
        truncated=sum(tally.truncated for tally in tallies.values()),
        agents=agents,
        head_to_head=head_to_head,
        interquartile_mean=mean_of_runs,
        runs=names[:num_runs],
        versions=versions(),
    )


def _agent_result(
    tallies: Tallies, agent: int, luck_free: bool, name: str, sha256: str | None, rating: Interval
) -> AgentResult:
    # The tally of each line-up that the agent is in, and its place there.
    own = [(tally, members.index(agent)) for members, tally in tallies.items() if agent in members]
    games = sum(tally.games for tally, _ in own)
    rounds = sum(tally.rounds for tally, _ in own)
    style = np.sum([tally.style[place] for tally, place in own], axis=0)
    nanoseconds = sum(tally.nanoseconds[place] for tally, place in own)

    scores = statistics.scores_of(tallies, agent, luck_free)
    win_rate = statistics.win_rate(scores)
    # The win rate's variance if every game had a seed of its own, and as the games were played.
    binomial = (tally.wins[place] * (1 - tally.wins[place] / tally.games) for tally, place in own)
    unpaired_variance = sum(binomial) / games**2
    paired_variance = statistics.variance(statistics.scores_of(tallies, agent, luck_free=False))

    return AgentResult(
        name=name,
        win_rate=win_rate.value,
        low=win_rate.low,
        high=win_rate.high,
        games=games,
        wins=sum(tally.wins[place] for tally, place in own),
        truncated=sum(tally.truncated for tally, _ in own),
        rating=rating.value,
        rating_low=rating.low,
        rating_high=rating.high,
        pairing_gain=_ratio(unpaired_variance, paired_variance),
        luck_gain=_ratio(paired_variance, statistics.variance(scores)) if luck_free else None,
        bust_rate=1 - style[STOPS] / rounds,  # a round ends in a stop or in the poop
        stop_score=_ratio(style[STOP_SCORES], style[STOPS]),
        refills_per_game=style[REFILLS] / games,
        rounds_per_game=rounds / games,
        microseconds_per_decision=nanoseconds / 1000 / max(style[DECISIONS], 1),
        sha256=sha256,
    )


def _win_rate_beside(tallies: Tallies, own: int, other: int, luck_free: bool) -> Interval | None:
    shared = statistics.scores_of(tallies, own, luck_free, beside=other)
    return statistics.win_rate(shared) if shared and own != other else None


def _ratio(numerator: float, denominator: float) -> float | None:
    return numerator / denominator if denominator > _NEGLIGIBLE else None
