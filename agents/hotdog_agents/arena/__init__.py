"""The arena: it plays policies against each other, and says how sure the results are.

A *deal* is one seed's dice and coins, played once in each order of the seats. A *line-up* is as
many agents as there are seats. A tournament schedules each line-up's deals as *jobs*, has them
played here, in worker processes or on Ray, and adds up their *tallies* into a `BenchResult`.
docs/benchmarking.md gives the method.

It may import `outputs`, `parallel`, `policies`, `solver` and `hotdog_env`, and never `judge`.
"""

from hotdog_agents.arena.contest import Contest
from hotdog_agents.arena.lineup import LineUp
from hotdog_agents.arena.results import AgentResult, BenchResult
from hotdog_agents.arena.schedule import DEFAULT_BATCH_SIZE, DEFAULT_GAMES, Plan
from hotdog_agents.arena.statistics import Interval, interquartile_mean, mean_score
from hotdog_agents.arena.tournament import RecordError, play_tournament

__all__ = [
    "DEFAULT_BATCH_SIZE",
    "DEFAULT_GAMES",
    "AgentResult",
    "BenchResult",
    "Contest",
    "Interval",
    "LineUp",
    "Plan",
    "RecordError",
    "interquartile_mean",
    "mean_score",
    "play_tournament",
]
