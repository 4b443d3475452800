"""The versions that a stored result names."""

import platform
from importlib.metadata import version


def versions(*more: str) -> dict[str, str]:
    """The versions of Python, this project, NumPy, Numba and `more` distributions."""
    packages = ("casino-hotdog", "numpy", "numba", *more)
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}
