"""Training agents for Casino Hot Dog. Training needs the extra `[train]`.

Whatever `__all__` and the docs do not name is private, and may change.
"""

from hotdog_train.api import Run, save_agent, train
from hotdog_train.flags import run_script
from hotdog_train.settings import TrainSettings
from hotdog_train.torch_policy import TorchPolicy

__all__ = ["Run", "TorchPolicy", "TrainSettings", "run_script", "save_agent", "train"]
