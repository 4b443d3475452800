"""The learning algorithms, one to a file, behind the protocol `hotdog_train.Algorithm`.

Start with `ppo`, and `critic` beside it; `best_replies` extends it. `mmd`, `dqn`, `nfsp` and
`maskable_ppo` are the baselines. `base` has what they share, `games` and `opponents` are where and
whom they play, and `cloning` makes the network that a run starts from.

Importing this imports torch. It may import `hotdog_train.protocol`, `hotdog_train.settings`,
`hotdog_agents` and `hotdog_env`, and knows nothing of run folders.
"""

from hotdog_train.algorithms.base import BuiltIn
from hotdog_train.algorithms.choosing import make_algorithm
from hotdog_train.algorithms.cloning import load_teacher, starting_network, widths_of
from hotdog_train.algorithms.first_release import load_first_release
from hotdog_train.algorithms.ppo import PPO

__all__ = [
    "PPO",
    "BuiltIn",
    "load_first_release",
    "load_teacher",
    "make_algorithm",
    "starting_network",
    "widths_of",
]
