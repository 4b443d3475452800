"""The one call upward: `exploit` and `bench` sometimes need a network trained."""

import contextlib
import os
from types import ModuleType

from hotdog_env.support.errors import MissingExtraError
from hotdog_env.support.extras import require_extra
from hotdog_env.support.files import StrPath


def responses(purpose: str) -> ModuleType:
    """`hotdog_train.responses`, which lies above this package and imports torch.

    Args:
        purpose: What needs it, as the subject of an error's sentence.

    Raises:
        HotDogError: If the extra `[train]` is not installed.
    """
    require_extra("train", purpose)
    import hotdog_train.responses

    return hotdog_train.responses


def check_not_a_runs_agent(path: StrPath) -> None:
    """Refuse to replace a file of a training run, which only the trainer can recognise."""
    if os.path.exists(path):
        with contextlib.suppress(MissingExtraError):
            responses("guarding a run").check_not_of_a_run(path)
