"""Casino Hot Dog for PettingZoo, version 0.

`env` and `raw_env` are the same AEC environment, whose checks are built in. `parallel_env` is the
Parallel form. All take `num_players`, `rules`, `render_mode`, `features`, `shaping`, `on_illegal`,
`flat` and `max_cycles`, which docs/environment.md describes.
"""

from hotdog_env.aec import HotDogAEC
from hotdog_env.parallel import HotDogParallel

__all__ = ["env", "parallel_env", "raw_env"]

env = raw_env = HotDogAEC
parallel_env = HotDogParallel
