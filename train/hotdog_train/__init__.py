"""Training agents for Casino Hot Dog. Training needs the extra `[train]`.

- `train` runs an algorithm into a run folder, by its `TrainSettings`, and returns a `Run`.
- `train_seeds` does so for several seeds, side by side if asked.
- `compare` sets training methods side by side, each a folder of runs, in a `Comparison`.
- `Algorithm` is what a learner of your own must do, for `train` to run it. `setting` describes one
  of its own settings.
- `run_script` gives a training script of your own the flags of `hotdog train`.
- `save_agent` and `TorchPolicy` bring a model that another library trained into the arena.

Importing this package does not import torch. Whatever `__all__` and the docs do not name is
private, and may change.
"""

from hotdog_train.exporting import save_agent
from hotdog_train.fields import setting
from hotdog_train.flags import run_script
from hotdog_train.modules import TorchPolicy
from hotdog_train.runs.agents import Algorithm
from hotdog_train.runs.train_settings import TrainSettings
from hotdog_train.runs.training import Run, train
from hotdog_train.studies.comparing import compare
from hotdog_train.studies.comparison import Comparison
from hotdog_train.studies.seeds import train_seeds

__all__ = [
    "Algorithm",
    "Comparison",
    "Run",
    "TorchPolicy",
    "TrainSettings",
    "compare",
    "run_script",
    "save_agent",
    "setting",
    "train",
    "train_seeds",
]
