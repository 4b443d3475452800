"""The window of `render_mode="human"`."""

import time

import numpy as np
import pygame
from numpy.typing import NDArray


class Window:
    """A window that opens with its first frame."""

    def __init__(self, frames_a_second: int) -> None:
        self._seconds_a_frame = 1 / frames_a_second
        self._next_frame = 0.0  # pygame's own clock would stall after any `pygame.quit()`
        self._dismissed = False

    def show(self, pixels: NDArray[np.uint8]) -> None:
        """Show a frame at the window's pace. Once a person closes the window, it stays closed."""
        if self._dismissed:
            return
        frame = pygame.surfarray.make_surface(pixels.swapaxes(0, 1))
        screen = pygame.display.get_surface()
        if screen is None or screen.get_size() != frame.get_size():
            pygame.display.init()
            pygame.display.set_caption("Casino Hot Dog")
            screen = pygame.display.set_mode(frame.get_size())
        screen.blit(frame, (0, 0))
        pygame.display.flip()
        time.sleep(max(self._next_frame - time.monotonic(), 0))
        self._next_frame = time.monotonic() + self._seconds_a_frame
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()

    def close(self) -> None:
        """Close it for good."""
        self._dismissed = True
        pygame.display.quit()
