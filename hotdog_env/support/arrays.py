"""The one alias for NumPy arrays. A function's docstring gives each array's shape and dtype."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
