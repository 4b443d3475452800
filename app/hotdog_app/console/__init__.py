"""What the `hotdog` command and training scripts share: flags, messages, exits and a progress bar.

Results go to standard output, and all else to standard error. It never imports torch.
"""

from hotdog_app.console.exits import INTERRUPTED, run_guarded
from hotdog_app.console.output import note, plain_console
from hotdog_app.console.parsing import Parser, add_trust_flag, count
from hotdog_app.console.progress_bar import ProgressBar
from hotdog_app.console.training_flags import (
    add_training_flags,
    run_script,
    training_arguments,
    typed_setting,
)
from hotdog_env.support import printable

__all__ = [
    "INTERRUPTED",
    "Parser",
    "ProgressBar",
    "add_training_flags",
    "add_trust_flag",
    "count",
    "note",
    "plain_console",
    "printable",
    "run_guarded",
    "run_script",
    "training_arguments",
    "typed_setting",
]
