"""Things that choose or judge moves: baselines, networks, the solver and the arena.

Whatever `__all__` and the docs do not name is private, and may change.
"""

from hotdog_agents.arena.bench import bench
from hotdog_agents.arena.results import AgentResult, BenchResult
from hotdog_agents.arena.statistics import Interval, interquartile_mean
from hotdog_agents.cluster import ray_cluster
from hotdog_agents.judge import Exploitation, estimate_exploitability, exploit
from hotdog_agents.policies.baselines import FunctionPolicy
from hotdog_agents.policies.loading import load_agent
from hotdog_agents.records.reading import GameRecord, read_records
from hotdog_agents.solver import Explanation, Solution, explain, solve

__all__ = [
    "AgentResult",
    "BenchResult",
    "Explanation",
    "Exploitation",
    "FunctionPolicy",
    "GameRecord",
    "Interval",
    "Solution",
    "bench",
    "estimate_exploitability",
    "explain",
    "exploit",
    "interquartile_mean",
    "load_agent",
    "ray_cluster",
    "read_records",
    "solve",
]
