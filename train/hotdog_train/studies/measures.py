"""Choosing what to compare runs by, and each run's scores by that measure."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from hotdog_agents.judge.methods import exact_seconds
from hotdog_env.support.common import Progress
from hotdog_env.support.errors import HotDogError, brief, suggestion
from hotdog_train.studies.folders import Game, RunFiles
from hotdog_train.studies.logs import column_name
from hotdog_train.studies.results import Measure, RunScores
from hotdog_train.studies.trials import Trials

EXACT = "exact"
LEARNED = "learned"
AGAINST_ODDS = "against_odds"
EXPLOITABILITY = "exploitability"
WIN_RATE = "win_rate"
GAMES_AGAINST_ODDS = 10_000  # for a win rate within a point
LONGEST_UNASKED = 60  # seconds for each agent file, of the exact judge at three or four players
_OF_AGENTS = (EXACT, LEARNED, AGAINST_ODDS)
# The columns whose direction is known, by the last part of their name.
_COSTS = (EXPLOITABILITY, "nash_conv", "nashconv", "regret", "loss", "policy_loss", "value_loss")
_GAINS = (
    WIN_RATE,
    "success_rate",
    "reward",
    "mean_reward",
    "ep_rew_mean",
    "return",
    "score",
    "elo",
)
_LOWER_IS_BETTER = dict.fromkeys(_COSTS, True) | dict.fromkeys(_GAINS, False)


def choose_measure(
    runs: Sequence[RunFiles], game: Game | None, metric: str | None, lower_is_better: bool | None
) -> Measure:
    """Settle what the runs are compared by, given these arguments of `compare`.

    `fitted_to` completes the measure, once the scores are known.
    """
    if metric is not None and not isinstance(metric, str):
        raise HotDogError(f"metric must be a name, not {brief(metric)}")
    name = _best_metric(runs, game) if metric is None else column_name(metric)
    if name not in _OF_AGENTS:
        return _logged_measure(runs, name, lower_is_better)
    for run in runs:
        if not run.agents:
            raise HotDogError(f"the metric {name} needs agent files, and {run.folder} has none")
    if name == AGAINST_ODDS:
        return Measure(name, "win rate against odds", logged=False, lower_is_better=False)
    if name == LEARNED:
        return Measure(name, "lower bound on exploitability", logged=False, lower_is_better=True)
    if not is_exactly_judged(game):
        raise HotDogError(
            "exact exploitability needs no refill, a game that is not too large, and hidden coins "
            f"or two players; not {game}. --metric {LEARNED} gives a lower bound"
        )
    label = "exact exploitability"
    if any(run.has_memory for run in runs):
        label = "exploitability (exact, unless marked)"
    return Measure(name, label, logged=False, lower_is_better=True)


def is_exactly_judged(game: Game | None) -> bool:
    """Whether `exploit` is exact in this game."""
    return game is not None and exact_seconds(*game) is not None


def is_lower_bound(run: RunFiles, measure: Measure) -> bool:
    """Whether the run is judged by a learned response: only that can judge an agent with memory."""
    return measure.name == LEARNED or (measure.name == EXACT and run.has_memory)


def limits_of(measure: Measure, game: Game | None) -> tuple[float, float] | None:
    """The least and the most that a score can be, if that is known."""
    if measure.name in (EXACT, LEARNED, EXPLOITABILITY):
        return 0.0, 1 - 1 / (2 if game is None else game.num_players)
    return (0.0, 1.0) if measure.name in (AGAINST_ODDS, WIN_RATE) else None


def fitted_to(measure: Measure, runs: Sequence[RunScores], game: Game | None) -> Measure:
    """The measure with its scale and limits, as far as these scores keep to them."""
    least = min(min(run.scores) for run in runs)
    highest = max(runs, key=lambda run: max(run.scores))
    limits = limits_of(measure, game)
    if limits is not None and (least < limits[0] or limits[1] < max(highest.scores)):
        if least >= limits[0] and (game is not None or measure.name == WIN_RATE):
            raise HotDogError(
                f"{measure.name} is at most {limits[1]:.3g}, but reaches {max(highest.scores):g} "
                f"in {highest.folder}. If that is in percent, write it as a share, or with %"
            )
        limits = None
    geometric = measure.name in (EXACT, LEARNED, EXPLOITABILITY) and least > 0
    return dataclasses.replace(measure, geometric=geometric, limits=limits)


def score_runs(
    runs: Sequence[RunFiles],
    measure: Measure,
    trials: Trials | None,
    minutes: float,
    progress: Progress,
) -> dict[Path, RunScores]:
    """Each run's scores, by its folder. `minutes` is the time for each learned response."""
    total = sum(len(run.agents) for run in runs)
    done = 0

    def report(_: str, part: float, whole: float) -> None:
        what = f"Measuring {measure.label}, agent {done + 1} of {total}"
        progress(what, done + part / whole, total)

    scored = {}
    for run in runs:
        scores = run.log.scores(measure.name) if measure.logged and run.log else {}
        if not measure.logged and trials is not None:
            for steps, agent in run.agents.items():
                report("", 0, 1)
                if is_lower_bound(run, measure):
                    scores[steps] = trials.learned_lower_bound(agent, minutes, report)
                elif measure.name == EXACT:
                    scores[steps] = trials.exact_exploitability(agent, report)
                else:
                    scores[steps] = trials.against_odds(agent, GAMES_AGAINST_ODDS, report)
                done += 1
        scored[run.folder] = RunScores(str(run.folder), list(scores), list(scores.values()))
    return scored


def _best_metric(runs: Sequence[RunFiles], game: Game | None) -> str:
    """The most telling measure that gives every run a curve; failing that, a final score."""
    of_agents = AGAINST_ODDS
    seconds = exact_seconds(*game) if game else None
    if game and seconds is not None and (game.num_players == 2 or seconds <= LONGEST_UNASKED):
        of_agents = EXACT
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


def _logged_measure(runs: Sequence[RunFiles], name: str, lower_is_better: bool | None) -> Measure:
    for run in runs:
        if name not in _columns(run):
            known = [*_columns(run), *(_OF_AGENTS if run.agents else ())]
            raise HotDogError(
                f"{run.folder} has not logged {brief(name)}{suggestion(name, known)}; it can be "
                f"compared by {', '.join(known) or 'nothing'}"
            )
    label = f"{name.replace('_', ' ')} (as logged)"
    if name == EXPLOITABILITY and all(run.settings for run in runs):
        how = "exact" if all(map(_logged_exactly, runs)) else "quick estimate"
        label = f"exploitability ({how}, as logged)"
    if name == WIN_RATE:
        rivals = _rivals(runs)
        if len(rivals) > 1:
            raise HotDogError(
                f"these runs logged win rates against different rivals ({', '.join(rivals)}): "
                f"compare them by --metric {AGAINST_ODDS}"
            )
        if all(run.settings for run in runs):
            label = f"win rate against {rivals[0]} (as logged)"
    if lower_is_better is None:
        lower_is_better = _LOWER_IS_BETTER.get(name.rpartition("/")[2])
    if lower_is_better is None:
        raise HotDogError(
            f"nothing says whether a lower {name} is better: pass --lower-is-better or "
            "--no-lower-is-better (lower_is_better= in Python)"
        )
    return Measure(name, label, logged=True, lower_is_better=lower_is_better)


def _logged_exactly(run: RunFiles) -> bool:
    """A run that an earlier release began may have estimates in its first rows."""
    if run.log is None or run.measured.get(EXPLOITABILITY) != EXACT:
        return False
    return not any(run.log.scores("exploitability_error").values())


def _columns(run: RunFiles) -> list[str]:
    return [] if run.log is None else run.log.columns


def _rivals(runs: Sequence[RunFiles]) -> list[str]:
    return sorted({run.rival for run in runs if run.rival is not None})
