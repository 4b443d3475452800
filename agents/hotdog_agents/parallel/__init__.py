"""The one way to run jobs: in turn, in worker processes, or on Ray.

    workers   `start_workers`, and the `Workers` that it gives
    cluster   `ray_cluster`: connecting to Ray, or starting one that stays on this machine

It knows nothing of what the jobs are, and may import `hotdog_env.support`.
"""

from hotdog_agents.parallel.cluster import ray_cluster
from hotdog_agents.parallel.workers import Workers, is_in_turn, start_workers

__all__ = ["Workers", "is_in_turn", "ray_cluster", "start_workers"]
