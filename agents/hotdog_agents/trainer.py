"""The one call upward: `exploit` and `bench` sometimes need a network trained."""

from types import ModuleType

from hotdog_env.support.errors import require_extra


def responses(purpose: str) -> ModuleType:
    """`hotdog_train.responses`, which lies above this package and imports torch.

    If the extra `[train]` is missing, the error says that `purpose` needs it.
    """
    require_extra("train", purpose)
    import hotdog_train.responses

    return hotdog_train.responses
