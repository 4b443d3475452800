"""What the `hotdog` command and training scripts share: flags, messages, exits and a progress bar.

Results go to standard output, and all else to standard error. It may import
`hotdog_train.settings` and `hotdog_env`, and never torch.
"""

from hotdog_train.console.exits import INTERRUPTED, run_guarded
from hotdog_train.console.output import kept_as_text, note, plain_console, printable
from hotdog_train.console.parsing import Parser, count
from hotdog_train.console.progress_bar import ProgressBar
from hotdog_train.console.training_flags import add_training_flags, run_script, training_arguments

__all__ = [
    "INTERRUPTED",
    "Parser",
    "ProgressBar",
    "add_training_flags",
    "count",
    "kept_as_text",
    "note",
    "plain_console",
    "printable",
    "run_guarded",
    "run_script",
    "training_arguments",
]
