"""What a reader must be told of the runs, so as not to misread their comparison."""

import math
from collections.abc import Iterator, Sequence

from hotdog_train.runs.metrics import LOWER_ONLY
from hotdog_train.studies.folders import Game, RunFiles
from hotdog_train.studies.measures import (
    EXACT,
    EXPLOITABILITY,
    WIN_RATE,
    is_exactly_judged,
    limits_of,
)
from hotdog_train.studies.results import Measure, MethodResult

EQUAL_BUDGETS = 0.98  # runs that end within this ratio of each other's steps count as equally long
# Runs of one method may differ in these. Differing budgets have a caveat of their own.
_FREE_SETTINGS = {"seed", "steps", "minutes", "device", "threads", "eval_every", "keep_every"}


def method_caveats(method: MethodResult, runs: Sequence[RunFiles]) -> Iterator[str]:
    """Sentences on one method and its runs."""
    name = method.name
    if len(runs) == 1:
        yield f"{name} has one run, so nothing is known of how its seeds vary."
    if method.lower_bound:
        yield (
            f"The scores of {name} are lower bounds: what a learned response gains, with 99.9% "
            "confidence. Its exploitability may be far higher."
        )
    if not method.curve:
        yield f"{name} has no curve: its runs have no stretch of steps in common."
    if any(point.interpolated for point in method.curve):
        yield (
            f"The runs of {name} were measured at different steps: its curve interpolates them, "
            "and ends with the shortest."
        )
    for run, scored in zip(runs, method.runs, strict=True):
        budget = run.settings.get("steps")
        if isinstance(budget, int) and scored.steps[-1] < budget:
            yield f"{run.folder} is unfinished: scored at {scored.steps[-1]:,} of {budget:,} steps."
    settings = [run.settings for run in runs if run.settings]
    differing = {key for own in settings for key in own if own[key] != settings[0].get(key)}
    if differing - _FREE_SETTINGS:
        names = ", ".join(sorted(differing - _FREE_SETTINGS))
        yield f"The runs of {name} differ in more than their seed: {names}."
    elif len({str(own.get("seed")) for own in settings}) < len(settings):
        yield f"Some runs of {name} share a seed, so its intervals are too narrow."
    if any(run.game is None for run in runs):
        yield f"{name} does not say what game it played, so that is not checked."


def overall_caveats(
    methods: Sequence[MethodResult], runs: Sequence[RunFiles], measure: Measure, game: Game | None
) -> Iterator[str]:
    """Sentences on all the methods together."""
    ends = [run.steps[-1] for method in methods for run in method.runs]
    if min(ends) < EQUAL_BUDGETS * max(ends):
        yield (
            f"The runs end at different steps, from {min(ends):,} to {max(ends):,}, and each final "
            "score is at its run's own end."
        )
    if measure.logged:
        yield from _unlike_logs(methods, runs, measure, game)
    if measure.logged and is_exactly_judged(game) and all(run.agents for run in runs):
        yield (
            f"--metric {EXACT} gives exact exploitability: of the final agents, and of those that "
            "were kept by --keep-every."
        )


def _unlike_logs(
    methods: Sequence[MethodResult], runs: Sequence[RunFiles], measure: Measure, game: Game | None
) -> Iterator[str]:
    """Sentences on logs whose columns have one name, and may not mean one thing."""
    _, most = limits_of(measure, game) or (None, math.inf)
    scored = [run for method in methods for run in method.runs]
    if beyond := [run.folder for run in scored if max(run.scores) > most]:
        yield (
            f"{measure.name} is at most {most:.3g}, but goes past that in {_listed(beyond)}: it "
            "may be in percent there. Scores on different scales cannot be compared."
        )
    rough = [str(run.folder) for run in runs if run.log and LOWER_ONLY in run.log.columns]
    if rough and measure.name == EXPLOITABILITY:
        yield (
            f"Some estimates in {_listed(rough)} are only lower figures, as they are of a weak "
            f"agent or of house rules: those with a 1 under {LOWER_ONLY}."
        )
    foreign = [str(run.folder) for run in runs if not run.settings]
    ours = next((run for run in runs if run.settings), None)
    if foreign and measure.name == WIN_RATE and (ours or len(methods) > 1):
        known = f", while {ours.folder} was measured against {ours.rival}" if ours else ""
        yield (
            f"No opponent is named for the win rate in {_listed(foreign)}{known}. Win rates "
            "against different opponents cannot be compared."
        )
    if foreign and ours and measure.name == EXPLOITABILITY:
        yield (
            f"Nothing says how exploitability was found in {_listed(foreign)}, while "
            f"{ours.folder} has the figure that training logs."
        )


def _listed(folders: Sequence[str]) -> str:
    return folders[0] if len(folders) == 1 else f"{folders[0]} and {len(folders) - 1} more"
