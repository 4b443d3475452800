"""Perfect play as a picture: the chance of winning, and when to stop."""

from typing import Any, NamedTuple

import numpy as np

from hotdog_agents import Solution
from hotdog_agents.solver.charts import most_bluffed_round, stop_chances
from hotdog_agents.solver.hidden.values import HiddenValueFunction
from hotdog_agents.solver.model.race import Spaces
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_env.game.rules import PRESETS, label
from hotdog_env.support.common import Array

UNREACHED_COLOUR = "#d9d9d9"
BLUFF_COLOUR = "#d62728"


class _Stopping(NamedTuple):
    """What the figure needs to know of the two panels on stopping, once they are drawn."""

    mesh: Any  # of either, for the colour bar
    dice: str  # what the title says of them
    footnote: str


def draw_solution(solution: Solution, value_function: ValueFunction, file_format: str) -> bytes:
    """Draw the chance of winning by both dogs' spaces, and how often to stop.

    That is by score and lead, or with hidden coins by score and coins held, with the bluffs marked.

    Args:
        solution: Gives the chances, and the spaces that the stopping is shown for.
        value_function: Of the same rules. It gives the stopping.
        file_format: "png", "svg" or "pdf".

    Returns:
        The file's contents.
    """
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    from hotdog_train import charts

    figure, panels = charts.new_figure(13, 4.3, panels=3)
    race, against_drawing, against_stopped = panels
    percent = PercentFormatter(1, decimals=0)

    image = race.imshow(solution.values, origin="lower", cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    race.set(title="The roller's chance to win", xlabel="other's space", ylabel="roller's space")
    figure.colorbar(image, format=percent)

    if isinstance(value_function, HiddenValueFunction):
        stopping = _draw_bluffing(against_drawing, against_stopped, value_function, solution.at)
    else:
        assert isinstance(value_function, OpenValueFunction)
        stopping = _draw_by_lead(against_drawing, against_stopped, value_function, solution.at)
    figure.colorbar(stopping.mesh, format=percent)  # one for both panels

    for axes in panels:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=8))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, nbins=8))
    figure.suptitle(_title(solution, stopping.dice))
    figure.supxlabel(stopping.footnote, fontsize="small", x=0.67)  # below its two panels
    return charts.to_bytes(figure, file_format)


def _draw_by_lead(
    against_drawing: Any, against_stopped: Any, value_function: OpenValueFunction, spaces: Spaces
) -> _Stopping:
    for axes, rival_stopped in ((against_drawing, False), (against_stopped, True)):
        scores, leads, chances = stop_chances(value_function, spaces, rival_stopped)
        rival = "has stopped" if rival_stopped else "is drawing"
        mesh = _draw_chances(axes, scores, leads, chances, rival)
        axes.set(xlabel="lead in score")
    footnote = "Grey: not met in equally many draws before a refill."
    return _Stopping(mesh, "averaged over dice and coins", footnote)


def _draw_bluffing(
    against_drawing: Any, against_stopped: Any, value_function: HiddenValueFunction, spaces: Spaces
) -> _Stopping:
    chart = most_bluffed_round(value_function, spaces)
    scores = chart.score_edges
    coins = chart.coin_edges
    _draw_chances(against_drawing, scores, coins, chart.against_drawing, "is drawing")
    mesh = _draw_chances(against_stopped, scores, coins, chart.against_stopped, "just stopped")
    against_drawing.set(xlabel="coins held")
    against_stopped.set(xlabel="coins held")

    rows, columns = np.nonzero(chart.bluffs)
    across = (coins[columns] + coins[columns + 1]) / 2
    up = (scores[rows] + scores[rows + 1]) / 2
    against_drawing.scatter(
        across, up, s=18, color=BLUFF_COLOUR, edgecolors="white", linewidths=0.6
    )
    footnote = (
        "Dots: bluffs, poor scores that stop more often than a better one. Grey: hardly ever met."
    )
    return _Stopping(mesh, "with dice of {} and {}".format(*chart.dice), footnote)


def _draw_chances(axes: Any, scores: Array, across: Array, chances: Array, rival: str) -> Any:
    """Colour the cells between these edges by the chance of stopping, and return the mesh."""
    axes.set_facecolor(UNREACHED_COLOUR)
    axes.set(title=f"How often to stop, if the rival {rival}", ylabel="own score")
    masked = np.ma.masked_invalid(chances)
    return axes.pcolormesh(across, scores, masked, cmap="viridis", vmin=0, vmax=1)


def _title(solution: Solution, dice: str) -> str:
    name = label(solution.rules) if label(solution.rules) in PRESETS else "custom"
    roller, other = solution.at
    return (
        f"Perfect play, {name} rules. Stopping is for the roller on space {roller} and the other "
        f"on {other}, {dice}."
    )
