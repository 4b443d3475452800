"""What is installed: the optional dependencies, and the versions that a stored result names."""

import importlib.util
import platform
from importlib.metadata import version

from hotdog_env.support.errors import MissingExtraError

_MODULES_OF_EXTRA = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboardX"),
    "render": ("pygame", "PIL"),
    "openspiel": ("pyspiel",),
    "web": ("starlette", "uvicorn"),
    "ray": ("ray",),
    "rllib": ("ray", "torch", "tree"),
    "jax": ("jax", "jaxmarl"),
    "llm": ("openai",),
    "hf": ("torch", "transformers"),
    "minari": ("minari", "h5py", "PIL"),
}


def require_extra(extra: str, purpose: str, only: str | None = None) -> None:
    """Say in one line what to install, unless the extra is there.

    Args:
        extra: Its name in `pyproject.toml`.
        purpose: What needs it, as the subject of a sentence.
        only: The one module of the extra that is needed, if the others are not.

    Raises:
        MissingExtraError: If one of its modules cannot be found.
    """
    modules = _MODULES_OF_EXTRA[extra] if only is None else (only,)
    if not all(importlib.util.find_spec(module) for module in modules):
        raise MissingExtraError(
            f'{purpose} needs the [{extra}] extra: in the checkout, run pip install ".[{extra}]"'
        )


def versions(*more: str) -> dict[str, str]:
    """The versions of Python, this project, NumPy, Numba and `more` distributions."""
    packages = ("casino-hotdog", "numpy", "numba", *more)
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}
