"""A training run: its loop, and its folder of settings, checkpoints, metrics and plots.

Importing this imports torch. It may import `algorithms`, the modules at the top of `hotdog_train`
but `api`, `hotdog_agents` and `hotdog_env`.
"""

from hotdog_train.runs.checkpoints import read_checkpoint
from hotdog_train.runs.folder import RunFolder, stored_form
from hotdog_train.runs.loop import Callback, run_training
from hotdog_train.runs.metrics import last_step_in_csv
from hotdog_train.runs.process import borrowed_torch, seed_generators, stop_requests

__all__ = [
    "Callback",
    "RunFolder",
    "borrowed_torch",
    "last_step_in_csv",
    "read_checkpoint",
    "run_training",
    "seed_generators",
    "stop_requests",
    "stored_form",
]
