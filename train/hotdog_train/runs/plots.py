"""The learning curve of a run."""

from collections.abc import Sequence

from matplotlib.ticker import PercentFormatter

from hotdog_train import charts

LONGEST_NAME = 40  # that fits in a title
LEAST_EXPLOITABILITY = 1e-5  # a logarithmic axis cannot show 0


def learning_curve(rows: Sequence[dict[str, float]], rival: str) -> bytes:
    """Draw the win rate over time and, if it was tracked, the exploitability beside it.

    Args:
        rows: The run's metrics.
        rival: The name of the agent that the win rate is against.

    Returns:
        A PNG file.
    """
    judged = [row for row in rows if "exploitability" in row]
    figure, panels = charts.new_figure(9, 3.4, panels=2) if judged else charts.new_figure(5.5, 3.4)
    win_rates = [row["win_rate"] for row in rows]
    panels[0].plot([row["seconds"] for row in rows], win_rates, ".-", c=charts.BLUE)
    panels[0].set_title(f"Win rate against {rival[-LONGEST_NAME:]}", parse_math=False)
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if judged:
        estimates = [max(row["exploitability"], LEAST_EXPLOITABILITY) for row in judged]
        panels[1].semilogy([row["seconds"] for row in judged], estimates, ".-", c=charts.ORANGE)
        panels[1].set_title("Exploitability (quick estimate)")
    for axes in panels:
        axes.set_xlabel("seconds of training")
        axes.grid(alpha=0.25, which="both")
    return charts.to_bytes(figure)
