"""Choosing what to compare runs by, and each run's scores by that measure."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from hotdog_agents.solver import GameSize
from hotdog_env.support import HotDogError, Progress, brief, suggestion
from hotdog_train.comparing.folders import Game, RunFiles
from hotdog_train.comparing.logs import column_name
from hotdog_train.comparing.results import Measure, RunScores
from hotdog_train.comparing.trials import exact_exploitability, win_rates
from hotdog_train.settings import SELF

EXACT = "exact"
AGAINST_ODDS = "against_odds"
EXPLOITABILITY = "exploitability"
WIN_RATE = "win_rate"
GAMES_AGAINST_ODDS = 10_000  # for a win rate within a point
_LIMITS = {
    EXACT: (0.0, 0.5),
    EXPLOITABILITY: (0.0, 0.5),
    AGAINST_ODDS: (0.0, 1.0),
    WIN_RATE: (0.0, 1.0),
}


def choose_measure(runs: Sequence[RunFiles], game: Game | None, metric: str | None) -> Measure:
    """Settle what the runs are compared by.

    Args:
        runs: Those of all the methods.
        game: Theirs, if it is known.
        metric: `EXACT`, `AGAINST_ODDS`, or a column of the logs. None takes the best there is.

    Returns:
        The measure. `fitted_to` completes it, once the scores are known.

    Raises:
        HotDogError: Some run cannot be scored by it.
    """
    if metric is not None and not isinstance(metric, str):
        raise HotDogError(f"metric must be a name, not {brief(metric)}")
    name = _best_metric(runs, game) if metric is None else column_name(metric)
    if name not in (EXACT, AGAINST_ODDS):
        return _logged_measure(runs, name)
    for run in runs:
        if not run.agents:
            raise HotDogError(f"the metric {name} needs agent files, and {run.folder} has none")
    if name == AGAINST_ODDS:
        return Measure(name, "win rate against odds", logged=False, lower_is_better=False)
    if not is_exactly_judged(game):
        raise HotDogError(f"exact exploitability needs two players and no refill, not {game}")
    return Measure(name, "exact exploitability", logged=False, lower_is_better=True)


def is_exactly_judged(game: Game | None) -> bool:
    """Whether `exploit` is exact in this game."""
    return game is not None and game.num_players == 2 and GameSize.of(game.rules).finite


def fitted_to(measure: Measure, runs: Sequence[RunScores]) -> Measure:
    """The measure with its scale and limits, as far as these scores keep to them."""
    least = min(min(run.scores) for run in runs)
    most = max(max(run.scores) for run in runs)
    limits = _LIMITS.get(measure.name)
    if limits is not None and (least < limits[0] or limits[1] < most):  # such as percentages
        limits = None
    geometric = measure.name in (EXACT, EXPLOITABILITY) and least > 0
    return dataclasses.replace(measure, geometric=geometric, limits=limits)


def score_runs(
    runs: Sequence[RunFiles], measure: Measure, game: Game | None, progress: Progress
) -> dict[Path, RunScores]:
    """Each run's scores, by its folder.

    Raises:
        HotDogError: A log or an agent file is damaged.
    """
    total = sum(len(run.agents) for run in runs)
    done = 0

    def report(_: str, part: float, whole: float) -> None:
        what = f"Measuring {measure.label}, agent {done + 1} of {total}"
        progress(what, done + part / whole, total)

    scored = {}
    for run in runs:
        scores = run.log.scores(measure.name) if measure.logged and run.log else {}
        if not measure.logged and game is not None:
            for steps, agent in run.agents.items():
                report("", 0, 1)
                scores[steps] = _score_agent(agent, measure, game, report)
                done += 1
        scored[run.folder] = RunScores(str(run.folder), list(scores), list(scores.values()))
    return scored


def _score_agent(agent: Path, measure: Measure, game: Game, progress: Progress) -> float:
    if measure.name == EXACT:
        return exact_exploitability(agent, game, progress)
    own, _ = win_rates(agent, "odds", game, GAMES_AGAINST_ODDS, seed=0)
    return own.value


def _best_metric(runs: Sequence[RunFiles], game: Game | None) -> str:
    """The most telling measure that gives every run a curve; failing that, a final score."""
    of_agents = EXACT if is_exactly_judged(game) else AGAINST_ODDS
    fewest_agents = min(len(run.agents) for run in runs)
    shared = [name for name in _columns(runs[0]) if all(name in _columns(run) for run in runs)]
    if fewest_agents > 1 and of_agents == EXACT:
        return EXACT
    if EXPLOITABILITY in shared:
        return EXPLOITABILITY
    if WIN_RATE in shared and len(_rivals(runs)) <= 1:
        return WIN_RATE
    if fewest_agents > 0:
        return of_agents
    scores = [name for name in shared if name != "seconds"]
    if len(scores) == 1:
        return scores[0]
    if scores:
        raise HotDogError(f"say which column to compare by, with --metric: {', '.join(scores)}")
    poorest = min((run for run in runs if not run.agents), key=lambda run: len(_columns(run)))
    raise HotDogError(
        f"the runs have no measure in common: {poorest.folder} has no agent files, and logs "
        f"{', '.join(_columns(poorest)) or 'nothing'}. All need agent files, or the same column"
    )


def _logged_measure(runs: Sequence[RunFiles], name: str) -> Measure:
    for run in runs:
        if name not in _columns(run):
            known = [*_columns(run), *([EXACT, AGAINST_ODDS] if run.agents else [])]
            raise HotDogError(
                f"{run.folder} has not logged {brief(name)}{suggestion(name, known)}; it can be "
                f"compared by {', '.join(known) or 'nothing'}"
            )
    label = f"{name.replace('_', ' ')} (as logged)"
    if name == EXPLOITABILITY and any(run.settings for run in runs):
        label = "exploitability (quick estimate, as logged)"
    if name == WIN_RATE:
        rivals = _rivals(runs)
        if len(rivals) > 1:
            raise HotDogError(
                f"these runs logged win rates against different rivals ({', '.join(rivals)}): "
                f"compare them by --metric {AGAINST_ODDS}"
            )
        if all(run.settings for run in runs):
            label = f"win rate against {rivals[0]} (as logged)"
    lower_is_better = EXPLOITABILITY in name or name.endswith("loss")
    return Measure(name, label, logged=True, lower_is_better=lower_is_better)


def _columns(run: RunFiles) -> list[str]:
    return [] if run.log is None else run.log.columns


def _rivals(runs: Sequence[RunFiles]) -> list[str]:
    """Whom `train` measured these runs against: each one's first fixed opponent, or else `odds`."""
    line_ups = (run.settings.get("opponents", ()) for run in runs if run.settings)
    return sorted({next((name for name in names if name != SELF), "odds") for names in line_ups})
