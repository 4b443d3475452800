"""The style that the project's charts share. They are drawn without a screen, straight to bytes."""

import io

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE = "#2a6fb0"
ORANGE = "#d9730d"
GREY = "#8a8a8a"
DOTS_PER_INCH = 110
PRINT_DOTS_PER_INCH = 200
TRUETYPE = 42  # the number of that kind of font in a PDF


def new_figure(width: float, height: float, panels: int = 1) -> tuple[Figure, list[Axes]]:
    """A figure of this size in inches, and the axes of its panels, which stand side by side."""
    figure = Figure(figsize=(width, height), dpi=DOTS_PER_INCH, layout="constrained")
    all_axes = [figure.add_subplot(1, panels, index + 1) for index in range(panels)]
    for axes in all_axes:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, all_axes


def to_bytes(figure: Figure, file_format: str = "png", for_print: bool = False) -> bytes:
    """The figure as a "png", "svg" or "pdf" file, with fonts and dots as publishers want them."""
    file = io.BytesIO()
    with rc_context({"pdf.fonttype": TRUETYPE}):
        figure.savefig(file, format=file_format, dpi=PRINT_DOTS_PER_INCH if for_print else "figure")
    return file.getvalue()
