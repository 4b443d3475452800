"""A training run: its loop, and its folder of settings, checkpoints, metrics and plots.

Importing this imports torch. It may import `algorithms`, the modules at the top of `hotdog_train`
but `api`, `hotdog_agents` and `hotdog_env`.
"""

from hotdog_train.runs.folder import RunFolder, stored_form
from hotdog_train.runs.loop import Callback, run_training

__all__ = ["Callback", "RunFolder", "run_training", "stored_form"]
