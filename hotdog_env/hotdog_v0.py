"""Casino Hot Dog for PettingZoo, version 0. For new work, use `hotdog_v1`.

`env` and `raw_env` are the same AEC environment, and `parallel_env` is the Parallel form.
`help(hotdog_v0.env)` lists their arguments. The agents are `player_0`, `player_1`, ..., clockwise.

Action space:
    `Discrete(5)`: 0 stop, 1 draw, 2 refill, 3 take die 0, 4 take die 1. A seat with nothing to
    decide passes with 0. A masked action is replaced by a legal one, and `info["replaced"]` is 1.

Observation space:
    `Dict` of `action_mask`, (5,) int8, and `observation`, a float32 vector: 48, 71 or 94 numbers
    for 2, 3 or 4 players under `standard`. Its fields are those that `help(hotdog_v1)` lists, but
    `score` does not saturate at 8: with refill, its upper bound is 524,288.

Rewards:
    When a dog reaches the kennel, +1 to its seat and -1 / (n - 1) to each of the n - 1 others.
    Otherwise 0, also when the game is truncated after `max_rounds`. `shaping` adds a reward for
    gaining ground.
"""

from hotdog_env.adapters.aec import HotDogAEC
from hotdog_env.adapters.parallel import HotDogParallel

__all__ = ["env", "parallel_env", "raw_env"]

env = raw_env = HotDogAEC
parallel_env = HotDogParallel
