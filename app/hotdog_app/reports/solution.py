"""Perfect play as a picture: the chance of winning, and when to stop."""

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hotdog_agents import Solution, plots
from hotdog_agents.solver import load_value_function, stop_chances
from hotdog_env.rules import PRESETS, label


def draw(solution: Solution, kind: str) -> bytes:
    page, (race, *stops) = plots.figure(13, 4.3, 3)
    percent = PercentFormatter(1, decimals=0)
    image = race.imshow(solution.values, origin="lower", cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    race.set(title="The roller's chance to win", xlabel="other's space", ylabel="roller's space")
    page.colorbar(image, format=percent)
    value_function = load_value_function(solution.rules)
    for axes, rival in zip(stops, ("is drawing", "has stopped"), strict=True):
        scores, leads, chances = stop_chances(value_function, solution.at, rival == "has stopped")
        axes.set_facecolor("#d9d9d9")
        mesh = axes.pcolormesh(leads, scores, np.ma.masked_invalid(chances), cmap="viridis")
        mesh.set_clim(0, 1)
        axes.set(title=f"How often to stop, if the rival {rival}")
        axes.set(xlabel="lead in score", ylabel="own score")
    page.colorbar(mesh, format=percent)
    for axes in (race, *stops):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=8))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, nbins=8))
    name = label(solution.rules) if label(solution.rules) in PRESETS else "custom"
    where = "Stopping is for the roller on space {} and the other on {}".format(*solution.at)
    page.suptitle(f"Perfect play, {name} rules. {where}, averaged over dice and coins.")
    page.supxlabel("Grey: not met in equally many draws before a refill.", fontsize="small", x=0.67)
    return plots.to_bytes(page, kind)
