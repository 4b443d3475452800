"""Games as a Minari data set on the one-seat environment, for offline RL.

    dataset = create_dataset("hotdog/odds-v0", ["odds", "threshold:6"], games=1000)
    env = dataset.recover_environment()

It needs the extra `[minari]`.
"""

from hotdog_agents.datasets.creating import create_dataset
from hotdog_agents.datasets.environment import make_env

__all__ = ["create_dataset", "make_env"]
