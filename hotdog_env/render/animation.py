"""A game as a GIF."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from hotdog_env.game.rules import Rules
from hotdog_env.game.views import Table
from hotdog_env.render.picture import picture

# How long a frame stays, in milliseconds.
_WHILE_DRAWING = 600
_AFTER_DRAWING = 1200
_AT_THE_END = 3000
_FIRST_DOG = 1  # its number, as on the page and in the terminal
_PALETTE_FRAMES = 10  # about this many show every colour that a game has
_PALETTE_COLOURS = 255


def animate(tables: Sequence[Table], rules: Rules, names: Sequence[str]) -> bytes:
    """The bytes of a GIF that shows each table, with the fists first open and then closed."""
    palette = _shared_palette(tables, rules, names)
    images = []
    durations = []
    for table in tables:
        drawing = any(player.status == "drawing" for player in table.players)
        duration = _WHILE_DRAWING if drawing else _AFTER_DRAWING
        for fists in (False, True) if drawing else (False,):
            image = Image.fromarray(picture(table, rules, names, _FIRST_DOG, fists))
            images.append(image.quantize(palette=palette, dither=Image.Dither.NONE))
            durations.append(_AT_THE_END if table.phase == "over" else duration)
    file = io.BytesIO()
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
    return file.getvalue()


def _shared_palette(tables: Sequence[Table], rules: Rules, names: Sequence[str]) -> Image.Image:
    """With a palette for each frame, the colours would flicker."""
    stride = max(len(tables) // _PALETTE_FRAMES, 1)
    pixels = [picture(table, rules, names, _FIRST_DOG) for table in (*tables[::stride], tables[-1])]
    return Image.fromarray(np.concatenate(pixels)).quantize(
        _PALETTE_COLOURS, Image.Quantize.MEDIANCUT
    )
