"""Things that choose or judge moves: baselines, networks, the solver and the arena.

- `load_agent` finds an agent by name, and `FunctionPolicy` makes one of a plain function.
  `act` plays one observation. `TextPolicy` and `chat_agent` let a language model play,
  and `prompt_dataset` labels its questions.
- `bench` plays agents against each other; `read_records` reads the games that it wrote down.
- `solve` and `explain` give perfect play, and `exploit` how far an agent is off, and where.
  `win_chances` is exact where `bench` samples. `Mixture` makes one agent of several.
- `TabularGame` gives the exact value of every move at every information set, as arrays.
- `hotdog_agents.jax` has agents inside `jit`, and `hotdog_agents.minari` makes data sets.
"""

from hotdog_agents.arena.results import AgentResult, BenchResult
from hotdog_agents.arena.statistics import Interval, interquartile_mean
from hotdog_agents.benchmark import bench
from hotdog_agents.judge.exploitability import Exploitation, exploit, win_chances
from hotdog_agents.judge.mistakes import Mistake
from hotdog_agents.judge.sampled.estimate import estimate_exploitability
from hotdog_agents.judge.tabular import Evaluation, TabularGame
from hotdog_agents.parallel.cluster import ray_cluster
from hotdog_agents.policies.acting import act
from hotdog_agents.policies.loading import load_agent
from hotdog_agents.policies.mixture import Mixture
from hotdog_agents.policies.scripted.baselines import FunctionPolicy
from hotdog_agents.policies.text.chat import chat_agent
from hotdog_agents.policies.text.policy import TextPolicy
from hotdog_agents.prompts import prompt_dataset
from hotdog_agents.solver.exact.equilibrium import Equilibrium
from hotdog_agents.solver.explanation import Explanation, explain
from hotdog_agents.solver.solution import Solution, solve
from hotdog_env.records.game_record import GameRecord
from hotdog_env.records.reading import read_records

__all__ = [
    "AgentResult",
    "BenchResult",
    "Equilibrium",
    "Evaluation",
    "Explanation",
    "Exploitation",
    "FunctionPolicy",
    "GameRecord",
    "Interval",
    "Mistake",
    "Mixture",
    "Solution",
    "TabularGame",
    "TextPolicy",
    "act",
    "bench",
    "chat_agent",
    "estimate_exploitability",
    "explain",
    "exploit",
    "interquartile_mean",
    "load_agent",
    "prompt_dataset",
    "ray_cluster",
    "read_records",
    "solve",
    "win_chances",
]
