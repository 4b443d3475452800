"""`Renderer`: what an environment's `render` does."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hotdog_env.game.rules import MAX_PLAYERS, Rules
from hotdog_env.game.views import Table
from hotdog_env.render import text
from hotdog_env.support.errors import one_of, require_extra

if TYPE_CHECKING:
    from hotdog_env.render.picture import Window

RENDER_MODES = ["human", "rgb_array", "ansi"]
RENDER_FPS = 2
SEAT_NAMES = tuple(f"player_{seat}" for seat in range(MAX_PLAYERS))


class Renderer:
    """An environment's `render`. The mode is given each time, as libraries set `render_mode`."""

    def __init__(self, mode: str | None, rules: Rules, names: Sequence[str] = SEAT_NAMES) -> None:
        if mode is not None and one_of("render_mode", mode, RENDER_MODES) != "ansi":
            require_extra("render", f"render_mode={mode!r}")
        self._rules = rules
        self._names = tuple(names)
        self._window: Window | None = None

    def render(self, table: Table, mode: str | None) -> str | NDArray[np.uint8] | None:
        """The table as text or as (height, width, 3) pixels; or None, after showing a window."""
        if mode is None:
            gymnasium.logger.warn("render() was called on an environment with no render_mode")
            return None
        if mode == "ansi":
            return text.board(table, self._rules, self._names)
        from hotdog_env.render import picture

        pixels = picture.picture(table, self._rules, self._names, first_number=0)
        if mode == "rgb_array":
            return pixels
        self._window = self._window or picture.Window(RENDER_FPS)
        self._window.show(pixels)
        return None

    def close(self) -> None:
        """Close the window, if there is one."""
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_window": None}


def gif(frames: Iterable[Table], rules: Rules, names: Sequence[str]) -> bytes:
    """A game as an animation, in which the fists close and open. It needs the extra `[render]`."""
    from hotdog_env.render.picture import animate

    return animate(list(frames), rules, names)
