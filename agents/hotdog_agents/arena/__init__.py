"""The arena: it plays policies against each other, and says how sure the results are.

A *deal* is one seed's dice and coins, played once in each order of the seats. A *line-up* is as
many agents as there are seats. A `Tournament` schedules each line-up's deals as *jobs*, has them
played here, in worker processes or on Ray, and adds up their *tallies* into a `BenchResult`.
docs/benchmarking.md gives the method.

It may import `outputs`, `policies`, `solver` and `hotdog_env`, and never `judge`.
"""

from hotdog_agents.arena.cluster import ray_cluster
from hotdog_agents.arena.lineup import LineUp
from hotdog_agents.arena.results import AgentResult, BenchResult
from hotdog_agents.arena.statistics import Interval, interquartile_mean, mean_score
from hotdog_agents.arena.tournament import (
    DEFAULT_BATCH_SIZE,
    DEFAULT_GAMES,
    RecordError,
    Tournament,
)

__all__ = [
    "DEFAULT_BATCH_SIZE",
    "DEFAULT_GAMES",
    "AgentResult",
    "BenchResult",
    "Interval",
    "LineUp",
    "RecordError",
    "Tournament",
    "interquartile_mean",
    "mean_score",
    "ray_cluster",
]
