"""Charts, drawn without a screen, and returned as the bytes of a file."""

import io
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

BLUE, ORANGE, GREY = "#2a6fb0", "#d9730d", "#8a8a8a"


def figure(width: float, height: float, panels: int = 1) -> tuple[Figure, list[Axes]]:
    page = Figure(figsize=(width, height), dpi=110, layout="constrained")
    axes = [page.add_subplot(1, panels, index + 1) for index in range(panels)]
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
    return page, axes


def to_bytes(page: Figure, kind: str = "png") -> bytes:
    file = io.BytesIO()
    page.savefig(file, format=kind)
    return file.getvalue()


def learning_curve(rows: Sequence[dict[str, float]], rival: str) -> bytes:
    judged = [row for row in rows if "exploitability" in row]
    page, axes = figure(9 if judged else 5.5, 3.4, 1 + bool(judged))
    axes[0].plot([row["seconds"] for row in rows], [row["win_rate"] for row in rows], ".-", c=BLUE)
    axes[0].set_title(f"Win rate against {rival[-40:]}", parse_math=False)
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if judged:
        estimates = [max(row["exploitability"], 1e-5) for row in judged]
        axes[1].semilogy([row["seconds"] for row in judged], estimates, ".-", c=ORANGE)
        axes[1].set_title("Exploitability (quick estimate)")
    for each in axes:
        each.set_xlabel("seconds of training")
        each.grid(alpha=0.25, which="both")
    return to_bytes(page)
