"""The one way to run jobs: in turn, in worker processes, or on Ray.

    workers   `start_workers`, and the `Workers` that it gives
    cluster   `ray_cluster`: connecting to Ray, or starting one that stays on this machine

It knows nothing of what the jobs are, and may import `hotdog_env.support`.
"""
