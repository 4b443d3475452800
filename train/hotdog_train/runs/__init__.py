"""A training run: its loop, and its folder of settings, checkpoints, metrics and plots.

Importing this imports torch. It may import `algorithms`, `hotdog_train.charts`,
`hotdog_train.settings`, `hotdog_agents` and `hotdog_env`.
"""

from hotdog_train.runs.folder import RunFolder, stored_form
from hotdog_train.runs.loop import run_training

__all__ = ["RunFolder", "run_training", "stored_form"]
