"""Perfect play as a picture: the chance of winning, and when to stop."""

import numpy as np

from hotdog_agents.solver import Solution, ValueFunction, stop_chances
from hotdog_env.game import PRESETS, label

UNREACHED_COLOUR = "#d9d9d9"


def draw_solution(solution: Solution, value_function: ValueFunction, file_format: str) -> bytes:
    """Draw the chance of winning by both dogs' spaces, and how often to stop by score and lead.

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

    for axes, rival_stopped in ((against_drawing, False), (against_stopped, True)):
        scores, leads, chances = stop_chances(value_function, solution.at, rival_stopped)
        axes.set_facecolor(UNREACHED_COLOUR)
        mesh = axes.pcolormesh(leads, scores, np.ma.masked_invalid(chances), cmap="viridis")
        mesh.set_clim(0, 1)
        rival = "has stopped" if rival_stopped else "is drawing"
        axes.set(title=f"How often to stop, if the rival {rival}")
        axes.set(xlabel="lead in score", ylabel="own score")
    figure.colorbar(mesh, format=percent)  # one for both panels

    for axes in panels:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=8))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, nbins=8))
    figure.suptitle(_title(solution))
    footnote = "Grey: not met in equally many draws before a refill."
    figure.supxlabel(footnote, fontsize="small", x=0.67)  # below the two panels that it is about
    return charts.to_bytes(figure, file_format)


def _title(solution: Solution) -> str:
    name = label(solution.rules) if label(solution.rules) in PRESETS else "custom"
    roller, other = solution.at
    return (
        f"Perfect play, {name} rules. Stopping is for the roller on space {roller} and the other "
        f"on {other}, averaged over dice and coins."
    )
