"""`run_script`. The flags are the command's, so this reaches up to them when it is called."""

from collections.abc import Callable
from typing import Any


def run_script(main: Callable[..., None], **defaults: Any) -> None:
    """Give a training script the flags of `hotdog train`, and run it.

    The docstring of `main`'s module becomes the text of `--help`. Bad input gives one line, not a
    traceback.

    Example:
        def main(**arguments):
            run = train(**arguments)
            print(run.agent)

        if __name__ == "__main__":
            run_script(main, algo="dqn", minutes=5)

    Args:
        main: Called with the keyword arguments for `train`: `out`, `resume`, a progress bar as
            `progress`, and the settings that were given.
        **defaults: This script's own defaults for the settings. A settings file
            overrides them, and flags override both. A resumed run ignores them.

    Raises:
        SystemExit: Always, at the end: with 0, with 2 after bad input, or with 130 after Ctrl-C.
        HotDogError: One of `defaults` is no setting.
    """
    from hotdog_agents.console import training_flags

    training_flags.run_script(main, **defaults)
