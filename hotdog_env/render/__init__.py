"""Showing a table: as text, as a picture, or in a window. Pygame is loaded only for a picture.

`describing` puts an observation into words.

May import `observation`, `engine`, `game` and `support`.
"""

from hotdog_env.render.describing import describe
from hotdog_env.render.renderer import RENDER_FPS, RENDER_MODES, Renderer, gif
from hotdog_env.render.text import (
    YOU,
    coin_word,
    face_words,
    one_line,
    percentage,
    score_words,
    sentence,
    status_words,
    track,
)

__all__ = [
    "RENDER_FPS",
    "RENDER_MODES",
    "YOU",
    "Renderer",
    "coin_word",
    "describe",
    "face_words",
    "gif",
    "one_line",
    "percentage",
    "score_words",
    "sentence",
    "status_words",
    "track",
]
