"""Showing a table: as text, as a picture, or in a window. Pygame is loaded only for a picture.

`describing` puts an observation into words, and `prompts` the rules and the moves.

May import `observation`, `engine`, `game` and `support`.
"""

from hotdog_env.render.describing import describe
from hotdog_env.render.prompts import MOVE_WORDS, default_move, moves_text, read_move, rules_text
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
    "MOVE_WORDS",
    "RENDER_FPS",
    "RENDER_MODES",
    "YOU",
    "Renderer",
    "coin_word",
    "default_move",
    "describe",
    "face_words",
    "gif",
    "moves_text",
    "one_line",
    "percentage",
    "read_move",
    "rules_text",
    "score_words",
    "sentence",
    "status_words",
    "track",
]
