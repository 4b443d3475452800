"""An agent's play as a picture: how often it stops, beside perfect play, and what that costs."""

import math
from typing import Any

import numpy as np

from hotdog_agents.judge.mistakes import Stopping
from hotdog_env.support.common import Array

UNREACHED_COLOUR = "#d9d9d9"
COST_COLOUR = "#d62728"
LEAST_FREQUENCY = 1e-6  # of a cell, as a share of all decisions; a rarer one is left grey
MAX_ROWS = 60  # beyond this, neighbouring scores share a cell
LARGEST_MARK = 130  # square points, for the costliest cell
PANEL_INCHES = 5.2


def draw_stopping(agent: Stopping, perfect: Stopping | None, title: str, file_format: str) -> bytes:
    """Draw the chance to stop, by score and coins held.

    Args:
        agent: Its choices and their costs.
        perfect: Those of perfect play, if that is known.
        title: Who plays, and what.
        file_format: "png", "svg" or "pdf".

    Returns:
        The file's contents.
    """
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    from hotdog_train import charts

    shown = {"The agent": agent, **({"Perfect play": perfect} if perfect else {})}
    figure, panels = charts.new_figure(PANEL_INCHES * len(shown) + 1.5, 6, panels=len(shown))
    width = math.ceil(agent.scores.max() / MAX_ROWS)
    scores = np.arange(0.5, agent.scores.max() + width, width)
    coins = np.arange(0.5, agent.coins.max() + 1)

    def by_cell(weights: Array) -> Array:
        sums: Array = np.histogram2d(agent.scores, agent.coins, [scores, coins], weights=weights)[0]
        return sums

    for axes, (name, stopping) in zip(panels, shown.items(), strict=True):
        frequency = by_cell(stopping.frequency)
        met = np.ma.masked_less_equal(frequency, LEAST_FREQUENCY * frequency.sum())
        chances = by_cell(stopping.stopping) / met
        mesh = axes.pcolormesh(coins, scores, chances, cmap="viridis", vmin=0, vmax=1)
        axes.set(title=f"{name}: how often it stops", xlabel="coins held", ylabel="own score")
        axes.set_facecolor(UNREACHED_COLOUR)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    figure.colorbar(mesh, format=PercentFormatter(1, decimals=0))

    costs = by_cell(agent.cost)
    _mark_costs(panels[0], scores, coins, costs)
    figure.suptitle(title, parse_math=False, wrap=True)
    figure.supxlabel(
        f"A dot's area is the exploitability lost there: {costs.max():.2g} for the largest, and "
        f"{costs.sum():.2g} in all.\nEach panel is over that player's own games. Grey: hardly "
        "ever met.",
        fontsize="small",
    )
    return charts.to_bytes(figure, file_format)


def _mark_costs(axes: Any, score_edges: Array, coin_edges: Array, costs: Array) -> None:
    rows, columns = np.nonzero(costs > costs.max() / LARGEST_MARK)  # a point or more
    across = (coin_edges[columns] + coin_edges[columns + 1]) / 2
    up = (score_edges[rows] + score_edges[rows + 1]) / 2
    areas = LARGEST_MARK * costs[rows, columns] / costs.max(initial=np.finfo(float).tiny)
    axes.scatter(across, up, s=areas, color=COST_COLOUR, edgecolors="white", linewidths=0.6)
