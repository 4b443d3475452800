"""Things that choose or judge moves: baselines, networks, the solver and the arena.

- `load_agent` finds an agent by name, and `FunctionPolicy` makes one of a plain function.
  `act` plays one observation. `TextPolicy` and `chat_agent` let a language model play.
- `bench` plays agents against each other; `read_records` reads the games that it wrote down.
- `solve` and `explain` give perfect play, and `exploit` how far an agent is off, and where.
  `win_chances` is exact where `bench` samples. `Mixture` makes one agent of several.
- `hotdog_agents.jax` has agents inside `jit`, and `hotdog_agents.minari` makes data sets.

Imports go one way: `datasets`, `benchmark`, `judge`, `arena`, `policies`, `solver`.
Whatever `__all__` and the docs do not name is private, and may change.
"""

from hotdog_agents.arena import AgentResult, BenchResult, Interval, interquartile_mean
from hotdog_agents.benchmark import bench
from hotdog_agents.judge import Exploitation, Mistake, estimate_exploitability, exploit, win_chances
from hotdog_agents.parallel import ray_cluster
from hotdog_agents.policies import FunctionPolicy, Mixture, TextPolicy, act, chat_agent, load_agent
from hotdog_agents.solver import Equilibrium, Explanation, Solution, explain, solve
from hotdog_env.records import GameRecord, read_records

__all__ = [
    "AgentResult",
    "BenchResult",
    "Equilibrium",
    "Explanation",
    "Exploitation",
    "FunctionPolicy",
    "GameRecord",
    "Interval",
    "Mistake",
    "Mixture",
    "Solution",
    "TextPolicy",
    "act",
    "bench",
    "chat_agent",
    "estimate_exploitability",
    "explain",
    "exploit",
    "interquartile_mean",
    "load_agent",
    "ray_cluster",
    "read_records",
    "solve",
    "win_chances",
]
