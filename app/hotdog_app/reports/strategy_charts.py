"""Pictures of when to stop: for perfect play, and for an agent. This module imports Matplotlib."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hotdog_agents.judge.mistakes import Stopping
from hotdog_agents.solver.charts import most_bluffed_round, stop_chances
from hotdog_agents.solver.hidden.values import HiddenValueFunction
from hotdog_agents.solver.model.endings import TINY
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_agents.solver.solution import Solution
from hotdog_env.game.rules import PRESETS, label
from hotdog_env.support.common import Array
from hotdog_train import charts

UNREACHED_COLOUR = "#d9d9d9"
MARK_COLOUR = "#d62728"
LEAST_FREQUENCY = 1e-6  # of a cell, as a share of all decisions; a rarer one is left grey
MAX_ROWS = 60  # beyond this, neighbouring scores share a cell
BLUFF_MARK = 18  # square points
LARGEST_MARK = 130  # the same, for the costliest cell
PANEL_INCHES = 5.2


def draw_solution(solution: Solution, value_function: ValueFunction, file_format: str) -> bytes:
    """Draw the chance of winning by both dogs' spaces, and how often to stop at `solution.at`.

    That is by score and lead, or with hidden coins by score and coins held, with the bluffs marked.
    """
    figure, (race, if_drawing, if_stopped) = charts.new_figure(13, 4.3, panels=3)
    image = race.imshow(solution.values, origin="lower", cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    race.set(title="The roller's chance to win", xlabel="other's space", ylabel="roller's space")
    _count_in_whole_numbers(race)
    title = "How often to stop, if the rival {}".format
    if isinstance(value_function, HiddenValueFunction):
        chart = most_bluffed_round(value_function, solution.at)
        edges = chart.score_edges, chart.coin_edges
        _draw_chances(if_drawing, *edges, chart.against_drawing, title("is drawing"))
        mesh = _draw_chances(if_stopped, *edges, chart.against_stopped, title("just stopped"))
        _mark_cells(if_drawing, *edges, BLUFF_MARK * chart.bluffs)
        dice = "with dice of {} and {}".format(*chart.dice)
        footnote = (
            "Dots: bluffs, poor scores that stop more often than a better one. "
            "Grey: hardly ever met."
        )
    else:
        assert isinstance(value_function, OpenValueFunction)
        for axes, rival in ((if_drawing, "is drawing"), (if_stopped, "has stopped")):
            cells = stop_chances(value_function, solution.at, rival_stopped=axes is if_stopped)
            mesh = _draw_chances(axes, *cells, title(rival))
            axes.set(xlabel="lead in score")
        dice = "averaged over dice and coins"
        footnote = "Grey: not met in equally many draws before a refill."
    for colours in (image, mesh):
        figure.colorbar(colours, format=PercentFormatter(1, decimals=0))
    name = label(solution.rules) if label(solution.rules) in PRESETS else "custom"
    where = "the roller on space {} and the other on {}".format(*solution.at)
    figure.suptitle(f"Perfect play, {name} rules. Stopping is for {where}, {dice}.")
    figure.supxlabel(footnote, fontsize="small", x=0.67)  # below its two panels
    return charts.to_bytes(figure, file_format)


def draw_stopping(agent: Stopping, perfect: Stopping | None, title: str, file_format: str) -> bytes:
    """Draw an agent's chance to stop and what that costs, beside perfect play if that is known."""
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
        met = np.where(frequency > LEAST_FREQUENCY * frequency.sum(), frequency, np.nan)
        chances = by_cell(stopping.stopping) / met
        mesh = _draw_chances(axes, scores, coins, chances, f"{name}: how often it stops")
    figure.colorbar(mesh, format=PercentFormatter(1, decimals=0))
    costs = by_cell(agent.cost)
    _mark_cells(panels[0], scores, coins, LARGEST_MARK * costs / costs.max(initial=TINY))
    figure.suptitle(title, parse_math=False, wrap=True)
    figure.supxlabel(
        f"A dot's area is the exploitability lost there: {costs.max():.2g} for the largest, and "
        f"{costs.sum():.2g} in all.\nEach panel is over that player's own games. Grey: hardly "
        "ever met.",
        fontsize="small",
    )
    return charts.to_bytes(figure, file_format)


def _draw_chances(axes: Axes, scores: Array, across: Array, chances: Array, title: str) -> QuadMesh:
    """Colour the cells between these edges by the chance of stopping. A NaN is left grey."""
    axes.set(title=title, xlabel="coins held", ylabel="own score", facecolor=UNREACHED_COLOUR)
    _count_in_whole_numbers(axes)
    return axes.pcolormesh(across, scores, chances, cmap="viridis", vmin=0, vmax=1)


def _mark_cells(axes: Axes, score_edges: Array, coin_edges: Array, areas: Array) -> None:
    """Put a dot in each cell for which `areas` has more than a square point."""
    rows, columns = np.nonzero(areas > 1)
    across = (coin_edges[columns] + coin_edges[columns + 1]) / 2
    up = (score_edges[rows] + score_edges[rows + 1]) / 2
    axes.scatter(across, up, areas[rows, columns], MARK_COLOUR, edgecolors="white", linewidths=0.6)


def _count_in_whole_numbers(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, nbins=8, min_n_ticks=1))
