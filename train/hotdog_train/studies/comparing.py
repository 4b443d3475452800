"""`compare`: from folders of runs to a `Comparison`."""

import dataclasses
import itertools
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from hotdog_env import rule_suite
from hotdog_env.support.common import Progress, silent
from hotdog_env.support.errors import (
    HotDogError,
    brief,
    real_number,
    switch,
    versions,
    whole_number,
)
from hotdog_env.support.files import StrPath
from hotdog_train.runs.metrics import LOWER_ONLY
from hotdog_train.studies.comparison import Comparison
from hotdog_train.studies.folders import MAX_RUNS, Game, RunFiles, common_game, find_runs
from hotdog_train.studies.measures import (
    AGAINST_ODDS,
    EXACT,
    EXPLOITABILITY,
    WIN_RATE,
    choose_measure,
    fitted_to,
    is_exactly_judged,
    is_lower_bound,
    score_runs,
)
from hotdog_train.studies.results import (
    Estimate,
    Matrix,
    Measure,
    MethodResult,
    RunScores,
    chance_of_beating,
    mean_curve,
    mean_of_matches,
    mean_of_runs,
)
from hotdog_train.studies.trials import Trials

MATCH_GAMES = 20_000  # for each pair of methods: their luck moves a win rate by under a point
RESPONSE_MINUTES = 0.5
MAX_RESPONSE_MINUTES = 1000
MAX_GAMES = 10**9
MAX_METHODS = 32
EQUAL_BUDGETS = 0.98  # runs that end within this ratio of each other's steps count as equally long
# Runs of one method may differ in these. Differing budgets have a caveat of their own.
_FREE_SETTINGS = {"seed", "steps", "minutes", "device", "threads", "eval_every", "keep_every"}


def compare(
    methods: Sequence[StrPath] | Mapping[str, StrPath],
    *,
    metric: str | None = None,
    suite: str | None = None,
    lower_is_better: bool | None = None,
    games: int = MATCH_GAMES,
    columns: Mapping[str, str] | None = None,
    response_minutes: float = RESPONSE_MINUTES,
    trust_code: bool = False,
    resume: bool | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Compare training methods over their seeds: curves, final scores, and each against each.

    What is judged or played is kept in the cache folder, so a second call is quick, and an
    interrupted one goes on where it was.

    Example:
        comparison = compare(["runs/ppo", "runs/nfsp"])
        print(comparison.measure.label, comparison.methods[0].final)
        comparison.figure().savefig("curves.pdf")

    Args:
        methods: Up to 32 folders, or a dict of them by name. Each is a run, or has runs as its
            sub-folders. docs/studies.md says what another learner's run must hold.
        metric: Of the runs' agent files: "exact" for their exact exploitability, "learned" for a
            lower bound on it, or "against_odds" for their win rate against `odds`. Or a column of
            the logs. By default, the most telling that gives every run a curve. Under "exact", an
            agent with memory gets the lower bound, and is marked.
        suite: Score each agent file by its mean over this suite's test rules: of its exact
            exploitability or, where there is none, of its win rate against `odds`.
        lower_is_better: It is known for the usual names, such as `nash_conv` and `win_rate`, and
            must be given for any other column.
        games: For each pair of methods, shared among all pairs of their final agents. 0 plays none.
        columns: For other learners' logs, the heading of each column that goes by another name
            here, as in `{"steps": "frames", "win_rate": "eval/success_rate"}`.
        response_minutes: For each lower bound, the time in which to learn a response.
        trust_code: Let the runs of a user's own algorithm run the class that they name.
        resume: Whether to use the results that are kept. By default those of weights are. Pass True
            to say that the code of your own algorithm has not changed.
        progress: Called now and then as `progress(what, done, total)`.

    Returns:
        The comparison. Its `caveats` say what a reader should know of these runs.

    Raises:
        HotDogError: A folder has no runs, a file is damaged, the runs differ in their rules or
            their number of players, or they have no measure in common.
    """
    games = whole_number("games", games, 0, MAX_GAMES)
    minutes = real_number("response_minutes", response_minutes, 0, MAX_RESPONSE_MINUTES)
    columns = {} if columns is None else columns
    if not isinstance(columns, Mapping) or not all(
        isinstance(each, str) for pair in columns.items() for each in pair
    ):
        raise HotDogError(f"columns must be a dict of headings by name, not {brief(columns)}")
    caveats = []
    runs_of = {}
    for name, folder in _by_name(methods).items():
        runs_of[name], others = find_runs(folder, columns)
        caveats += [f"{other} holds no run, and is left out." for other in others]
    all_runs = [run for runs in runs_of.values() for run in runs]
    _check_distinct(all_runs)
    test_rules = () if suite is None else tuple(rule_suite(suite, "test"))
    game = common_game(all_runs, test_rules[0] if test_rules else None)
    if suite is not None:
        if metric is not None:
            raise HotDogError("give metric or suite, not both")
        metric, games = EXACT if is_exactly_judged(game) else AGAINST_ODDS, 0
    direction = None if lower_is_better is None else switch("lower_is_better", lower_is_better)
    measure = choose_measure(all_runs, game, metric, direction)
    if direction is not None:
        measure = dataclasses.replace(measure, lower_is_better=direction)

    if suite is not None:
        measure = dataclasses.replace(
            measure, label=f"mean {measure.label} on the test rules of {suite}"
        )

    trials = None if game is None else Trials(game, trust_code, resume, test_rules)
    head_to_head = _head_to_head(list(runs_of.values()), trials, games, progress)
    scores = score_runs(all_runs, measure, trials, minutes, progress)
    measure = fitted_to(measure, list(scores.values()), game)
    results = []
    for name, runs in runs_of.items():
        results.append(_summary(name, runs, [scores[run.folder] for run in runs], measure))
        caveats += method_caveats(results[-1], runs)
    caveats += overall_caveats(results, all_runs, measure, game)
    return Comparison(
        rules=None if game is None or suite else game.rules,
        num_players=None if game is None else game.num_players,
        measure=measure,
        methods=results,
        chance_of_beating=_chances(results, measure),
        head_to_head=head_to_head,
        games=games,
        caveats=caveats,
        versions=versions(),
    )


def _by_name(methods: Sequence[StrPath] | Mapping[str, StrPath]) -> dict[str, Path]:
    """A method is called by its folder's name or, if two would be called alike, by its path."""
    folders = list(methods.values()) if isinstance(methods, Mapping) else methods
    is_list = isinstance(folders, list | tuple) and 1 <= len(folders) <= MAX_METHODS
    if not is_list or not all(isinstance(folder, str | os.PathLike) for folder in folders):
        raise HotDogError(f"methods must list 1 to {MAX_METHODS} folders, not {brief(methods)}")
    paths = [Path(folder) for folder in folders]
    if isinstance(methods, Mapping):
        return dict(zip(map(str, methods), paths, strict=True))
    for path in paths:
        if paths.count(path) > 1:
            raise HotDogError(f"the method {path} is given twice")
    names = [os.path.basename(os.path.abspath(path)) for path in paths]
    if len(set(names)) < len(names):
        names = list(map(str, paths))
    return dict(zip(names, paths, strict=True))


def _check_distinct(runs: Sequence[RunFiles]) -> None:
    seen: dict[Path, RunFiles] = {}
    for run in runs:
        first = seen.setdefault(run.folder.resolve(), run)
        if first is not run:
            raise HotDogError(f"one run would count twice: as {first.folder} and as {run.folder}")


def _summary(
    name: str, runs: list[RunFiles], scores: list[RunScores], measure: Measure
) -> MethodResult:
    algorithms = {run.algorithm for run in runs}
    return MethodResult(
        name=name,
        final=mean_of_runs([run.scores[-1] for run in scores], measure),
        curve=mean_curve(scores, measure),
        runs=scores,
        algorithm=algorithms.pop() if len(algorithms) == 1 else None,
        lower_bound=any(is_lower_bound(run, measure) for run in runs),
    )


def _chances(methods: Sequence[MethodResult], measure: Measure) -> Matrix:
    """A lower bound is not set against an exact figure: the looser, the more it would win."""

    def chance(own: MethodResult, other: MethodResult) -> Estimate | None:
        if own is other or own.lower_bound != other.lower_bound:
            return None
        own_finals = [run.scores[-1] for run in own.runs]
        return chance_of_beating(own_finals, [run.scores[-1] for run in other.runs], measure)

    return [[chance(own, other) for other in methods] for own in methods]


def _head_to_head(
    methods: Sequence[Sequence[RunFiles]], trials: Trials | None, games: int, progress: Progress
) -> Matrix:
    """Play every final agent of each method against every one of each other method."""
    cells: Matrix = [[None] * len(methods) for _ in methods]
    if trials is None or games == 0:
        return cells
    playing = [index for index, runs in enumerate(methods) if all(run.agents for run in runs)]
    # With two players, one match gives both methods' win rates.
    is_duel = trials.game.num_players == 2
    pairs = list((itertools.combinations if is_duel else itertools.permutations)(playing, 2))
    for done, (own, other) in enumerate(pairs):
        shape = len(methods[own]), len(methods[other])
        games_each = math.ceil(games / math.prod(shape))
        matches = np.empty((*shape, 2, 3))  # by both runs: each side's win rate and interval
        for row, column in np.ndindex(shape):
            progress("Playing head to head", done + row / shape[0], len(pairs))
            agents = methods[own][row].final_agent, methods[other][column].final_agent
            seed = row * MAX_RUNS + column  # so that the matches' luck is independent
            matches[row, column] = trials.win_rates(*agents, games_each, seed)
        cells[own][other] = mean_of_matches(matches[:, :, 0])
        if is_duel:
            cells[other][own] = mean_of_matches(matches[:, :, 1])
    return cells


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
        yield from _unlike_logs(methods, runs, measure)
    if measure.logged and is_exactly_judged(game) and all(run.agents for run in runs):
        yield (
            f"--metric {EXACT} gives exact exploitability: of the final agents, and of those that "
            "were kept by --keep-every."
        )


def _unlike_logs(
    methods: Sequence[MethodResult], runs: Sequence[RunFiles], measure: Measure
) -> Iterator[str]:
    """Sentences on logs whose columns have one name, and may not mean one thing."""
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
