"""The versions that a stored result names."""

import platform
from importlib.metadata import version


def versions(*more: str) -> dict[str, str]:
    packages = ("casino-hotdog", "numpy", "numba", *more)
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}
