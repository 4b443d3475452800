"""A comparison of training methods in the terminal."""

from hotdog_agents.console.output import plain_console
from hotdog_app.reports.sheets import Sheet, format_rate
from hotdog_app.reports.text import print_sheet
from hotdog_env.game.stored_rules import label
from hotdog_env.support.text import printable
from hotdog_train.studies.comparison import Comparison
from hotdog_train.studies.results import Estimate

MOST_COLUMNS_WITH_INTERVALS = 3  # that fit in 80 characters


def print_comparison(comparison: Comparison) -> None:
    """Print the comparison's tables and caveats to standard output."""
    console = plain_console()
    measure = comparison.measure
    if comparison.rules is not None:
        game = f"Rules: {label(comparison.rules)}, with {comparison.num_players} players."
        console.print(game, soft_wrap=True)
    direction = "Lower" if measure.lower_is_better else "Higher"
    console.print(f"Measure: {printable(measure.label)}. {direction} is better.", soft_wrap=True)

    print_sheet(_final_scores(comparison))
    matrices = {
        "Chance that a run of the row ends with a better score than one of the column": (
            comparison.chance_of_beating
        ),
        "Head to head: the win rate of the row's final agents against the column's": (
            comparison.head_to_head
        ),
    }
    for title, cells in matrices.items():
        if any(map(any, cells)):
            print_sheet(_matrix(title, comparison, cells))
    if comparison.caveats:
        console.print("", *map(printable, comparison.caveats), sep="\n", soft_wrap=True)


def _names(comparison: Comparison) -> list[str]:
    methods = enumerate(comparison.methods, 1)
    return [f"{number}. {method.label()}" for number, method in methods]


def _final_scores(comparison: Comparison) -> Sheet:
    mean = "geometric mean" if comparison.measure.geometric else "mean"
    rows = []
    for name, method in zip(_names(comparison), comparison.methods, strict=True):
        ends = sorted(run.steps[-1] for run in method.runs)
        steps = f"{ends[0]:,}" if ends[0] == ends[-1] else f"{ends[0]:,} to {ends[-1]:,}"
        score = ("at least " if method.lower_bound else "") + _score(method.final)
        rows.append([name, str(len(method.runs)), steps, score])
    return Sheet("Final scores", ["method", "runs", "decisions", f"{mean} (95%)"], rows)


def _score(score: Estimate) -> str:
    if score.low is None or score.high is None:
        return f"{score.value:.4g} (one run)"
    return f"{score.value:.4g} ({score.low:.4g} to {score.high:.4g})"


def _matrix(title: str, comparison: Comparison, cells: list[list[Estimate | None]]) -> Sheet:
    is_narrow = len(cells) <= MOST_COLUMNS_WITH_INTERVALS

    def share(cell: Estimate | None) -> str:
        if cell is None or cell.low is None or cell.high is None:
            return "-"
        if is_narrow:
            return format_rate(cell.value, cell.low, cell.high)
        return f"{cell.value:.1%}\n{100 * cell.low:.0f} to {100 * cell.high:.0f}"

    rows = [[name, *map(share, row)] for name, row in zip(_names(comparison), cells, strict=True)]
    return Sheet(title, ["method", *(f"{index + 1}." for index in range(len(cells)))], rows)
