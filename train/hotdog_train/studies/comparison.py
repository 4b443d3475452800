"""`Comparison`: what `compare` found, and its forms as JSON, CSV and figures."""

import dataclasses
import json
from typing import TYPE_CHECKING, Any

from hotdog_env.game.rules import Rules, as_dict
from hotdog_env.support.errors import HotDogError, one_of
from hotdog_env.support.text import csv_text, interval_columns
from hotdog_train.studies.results import Matrix, Measure, MethodResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = "casino-hotdog-comparison"
FORMAT_VERSION = 1
FIGURES = ("curves", "scores", "chances", "head-to-head")
BANDS = ("interval", "range")


@dataclasses.dataclass(frozen=True)
class Comparison:
    """Training methods side by side. Every interval is of 95%.

    Attributes:
        rules: The runs' game. None if none of them says.
        num_players: Likewise.
        measure: What the scores are.
        methods: In the order given.
        chance_of_beating: `[i][j]` is the chance that a run of method i ends with a better score
            than a run of method j. None on the diagonal, and between a lower bound and an exact
            figure.
        head_to_head: `[i][j]` is the win rate of method i's final agents, with method j's in every
            other seat. None on the diagonal, and where no games were played.
        games: Asked for, for each pair of methods.
        caveats: What a reader should know of these runs, in sentences.
        versions: Of Python, this project and the main libraries.
    """

    rules: Rules | None
    num_players: int | None
    measure: Measure
    methods: list[MethodResult]
    chance_of_beating: Matrix
    head_to_head: Matrix
    games: int
    caveats: list[str]
    versions: dict[str, str]

    def to_json(self) -> str:
        """All of it, as `hotdog compare --json` prints it."""
        stored = {"format": FORMAT, "format_version": FORMAT_VERSION, **dataclasses.asdict(self)}
        stored["rules"] = None if self.rules is None else as_dict(self.rules)
        return json.dumps(stored, indent=2, allow_nan=False)

    def to_csv(self) -> str:
        """A row for each method. `beats_k` and `against_k` set it beside the method of row k."""
        rows = []
        for index, method in enumerate(self.methods):
            ends = [run.steps[-1] for run in method.runs]
            row = self._leading_columns(method) | interval_columns("final", method.final)
            row |= {"least_steps": min(ends), "most_steps": max(ends)}
            for name, cells in ("beats", self.chance_of_beating), ("against", self.head_to_head):
                for number, cell in enumerate(cells[index], 1):
                    row |= interval_columns(f"{name}_{number}", cell)
            rows.append(row | _trailing_columns(method))
        return _as_csv(rows)

    def curves_to_csv(self) -> str:
        """A row for each point of each method's curve."""
        return _as_csv(
            [
                self._leading_columns(method)
                | vars(point)
                | interval_columns("mean", point.mean)
                | _trailing_columns(method)
                for method in self.methods
                for point in method.curve
            ]
        )

    def figure(self, kind: str = "curves", band: str = "interval") -> "Figure":
        """Draw a Matplotlib figure, to restyle or to `savefig`.

        Args:
            kind: "curves", the final "scores", the "chances" of beating, or "head-to-head".
            band: Around the curves: the mean's "interval", or the "range" of the runs.

        Returns:
            The figure.

        Raises:
            HotDogError: An argument is none of those, or there are no pairs to draw.
        """
        from hotdog_train.studies import figures

        one_of("kind", kind, FIGURES)
        one_of("band", band, BANDS)
        if kind == "curves":
            return figures.curves(self.methods, self.measure, spread=band == "range")
        if kind == "scores":
            return figures.final_scores(self.methods, self.measure)
        cells = self.chance_of_beating if kind == "chances" else self.head_to_head
        if not any(map(any, cells)):
            raise HotDogError(f"there is no figure of {kind}: no two methods have met")
        if kind == "chances":
            return figures.matrix(self.methods, cells, 0.5, "chance that row beats column")
        even = 1 / (self.num_players or 2)
        return figures.matrix(self.methods, cells, even, "win rate of row against column")

    def _leading_columns(self, method: MethodResult) -> dict[str, Any]:
        return {"method": method.name, "measure": self.measure.label, "runs": len(method.runs)}


def _trailing_columns(method: MethodResult) -> dict[str, Any]:
    return {"algorithm": method.algorithm, "lower_bound": method.lower_bound}


def _as_csv(rows: list[dict[str, Any]]) -> str:
    return csv_text(rows[0] if rows else ["method"], rows)
