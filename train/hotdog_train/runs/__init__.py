"""One training run.

    training, train_settings  `train`, and what it is told
    protocol                  `Algorithm`: what it runs
    loop                      learning, measuring, saving, and stopping safely
    agents                    making the algorithm, and storing whatever agent it gives
    evaluator                 the measurements
    folder, checkpoints       where the files lie, and what a resume goes on from
    publisher                 the files that follow from a checkpoint, by `tensorboard` and `plots`
    metrics, logs             writing `metrics.csv`, and reading one, whoever wrote it
    signals, borrowing        what a run takes over from its process, and gives back

Importing this does not import torch; `train` does when it is called.
"""

from hotdog_train.runs.agents import make_algorithm, rebuild_agent
from hotdog_train.runs.borrowing import borrowed_torch, seed_generators
from hotdog_train.runs.checkpoints import read_checkpoint
from hotdog_train.runs.folder import RunFolder, check_not_of_a_run
from hotdog_train.runs.logs import Log, column_name, last_logged_step
from hotdog_train.runs.metrics import LOWER_ONLY
from hotdog_train.runs.protocol import Algorithm, Callback
from hotdog_train.runs.signals import stop_requests
from hotdog_train.runs.train_settings import (
    BUILT_IN_SETTINGS,
    TrainSettings,
    check_names,
    from_keywords,
    merged,
    own_settings,
    read_settings_file,
    stored_form,
    warn_of_unused,
    with_settings_file,
)
from hotdog_train.runs.training import (
    ADJUSTABLE,
    Run,
    first_difference,
    name_algorithm,
    run_with,
    train,
)

__all__ = [
    "ADJUSTABLE",
    "BUILT_IN_SETTINGS",
    "LOWER_ONLY",
    "Algorithm",
    "Callback",
    "Log",
    "Run",
    "RunFolder",
    "TrainSettings",
    "borrowed_torch",
    "check_names",
    "check_not_of_a_run",
    "column_name",
    "first_difference",
    "from_keywords",
    "last_logged_step",
    "make_algorithm",
    "merged",
    "name_algorithm",
    "own_settings",
    "read_checkpoint",
    "read_settings_file",
    "rebuild_agent",
    "run_with",
    "seed_generators",
    "stop_requests",
    "stored_form",
    "train",
    "warn_of_unused",
    "with_settings_file",
]
