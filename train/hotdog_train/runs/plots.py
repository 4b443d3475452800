"""The learning curve of a run."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import EngFormatter, PercentFormatter

from hotdog_train import charts
from hotdog_train.runs.metrics import LOWER_ONLY

LONGEST_NAME = 40  # that fits in a title
LEAST_EXPLOITABILITY = 1e-5  # a logarithmic axis cannot show 0


def learning_curve(rows: Sequence[dict[str, float]], rival: str, is_exact: bool) -> bytes:
    """Draw the win rate as it trained and, if it was tracked, the exploitability beside it.

    Args:
        rows: The run's metrics.
        rival: The name of the agent that the win rate is against.
        is_exact: Whether the exploitability is.

    Returns:
        A PNG file.
    """
    judged = any("exploitability" in row for row in rows)
    figure, panels = charts.new_figure(9, 3.4, panels=2) if judged else charts.new_figure(5.5, 3.4)
    win_rates = [row["win_rate"] for row in rows]
    panels[0].plot([row["steps"] for row in rows], win_rates, ".-", c=charts.BLUE)
    panels[0].set_title(f"Win rate against {rival[-LONGEST_NAME:]}", parse_math=False)
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if judged:
        # A row without an estimate breaks the line, which would otherwise suggest what lay between.
        estimates = np.array([row.get("exploitability", np.nan) for row in rows])
        estimates = estimates.clip(min=LEAST_EXPLOITABILITY)
        errors = [row.get("exploitability_error", np.nan) for row in rows]
        panels[1].errorbar(
            [row["steps"] for row in rows], estimates, errors, fmt=".-", c=charts.ORANGE
        )
        panels[1].set_yscale("log")
        how = "exact" if is_exact else "quick estimate ± standard error"
        panels[1].set_title(f"Exploitability ({how})")
        if lower := [row for row in rows if LOWER_ONLY in row]:
            points = [row["steps"] for row in lower], [row["exploitability"] for row in lower]
            panels[1].plot(*points, "^", c=charts.ORANGE, label="may be far higher")
            panels[1].legend(frameon=False)
    for axes in panels:
        axes.set_xlabel("decisions")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.25, which="both")
    return charts.to_bytes(figure)
