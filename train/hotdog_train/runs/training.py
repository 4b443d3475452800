"""`train`. It imports torch when it is called, not before."""

import dataclasses
import logging
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from hotdog_agents.policies.networks.network import Network
from hotdog_agents.policies.networks.shipped import RELEASES
from hotdog_agents.policies.trust import class_name, trust_class, trusting_code
from hotdog_env.game.stored_rules import label
from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.extras import require_extra
from hotdog_env.support.files import StrPath
from hotdog_env.support.progress import Progress, silent
from hotdog_train.algorithms.choosing import BUILT_IN, learner_class
from hotdog_train.algorithms.going_on import for_going_on
from hotdog_train.runs.folder import RunFolder, with_networks_of
from hotdog_train.runs.protocol import Callback
from hotdog_train.runs.train_settings import (
    TrainSettings,
    from_keywords,
    merged,
    stored_form,
    warn_of_unused,
    with_settings_file,
)
from hotdog_train.settings import SELF, spelt_plainly

# What a resumed run may change: how long it goes on, how fast, on what hardware, and what it keeps.
ADJUSTABLE = ("steps", "minutes", "learning_rate", "device", "threads", "eval_every", "keep_every")


@dataclasses.dataclass(frozen=True)
class Run:
    """A training run, as `train` left it.

    Attributes:
        folder: The run folder. It is an agent too, wherever one is asked for.
        agent: The latest agent file, in that folder.
        settings: Those that it ran with.
        steps: The learner's decisions, over the whole run and all its resumes.
        seconds: The time spent training, likewise.
        metrics: The rows of `metrics.csv`, one for each measurement. All have `steps`, `seconds`
            and `win_rate`; `exploitability` and the algorithm's figures are there when they were
            measured.
        interrupted: Ctrl-C, SIGTERM or the callback stopped it early. It can be resumed.
    """

    folder: Path
    agent: Path
    settings: TrainSettings
    steps: int
    seconds: float
    metrics: list[dict[str, float]] = dataclasses.field(repr=False)
    interrupted: bool


def train(
    out: StrPath,
    *,
    resume: bool = False,
    config: StrPath | None = None,
    progress: Progress = silent,
    callback: Callback | None = None,
    trust_code: bool = False,
    **settings: Any,
) -> Run:
    """Train an agent: by default, two minutes of PPO by self-play.

    It saves a checkpoint and the agent as it goes. On Ctrl-C or SIGTERM it saves and returns.

    Example:
        run = train("runs/mine", rules="no-refill", minutes=5)
        print(bench([run.agent, "odds"], "no-refill").agents[0].win_rate)

    Args:
        out: The run folder. For a new run it must be empty, or not exist.
        resume: Go on from the folder's last checkpoint, with the settings that it has. Only
            `steps`, `minutes`, `learning_rate`, `device`, `threads`, `eval_every` and `keep_every`
            may change.
        config: A TOML file of settings.
        progress: Called now and then as `progress(what, done, total)`.
        callback: Called as `callback(steps, metrics, agent)` after each measurement, once it is
            saved. `metrics` is the new row, and `agent` a policy that is the callback's to keep.
            Returning `False` stops the run. What it raises is passed on.
        trust_code: As for `load_agent`: for the opponents, `init`, and a run to resume.
        **settings: The run's and the algorithm's: see `TrainSettings`. They override those in
            `config`. One that only another algorithm has gives a warning.

    Returns:
        Where the agent is, and how the run went.

    Raises:
        HotDogError: A setting is unknown or out of range; the extra `[train]` is not installed; the
            folder is taken, in use or cannot be written; there is no such run to resume; an
            opponent fails; or the loss turns NaN. The last good checkpoint is always kept.
    """
    if callback is not None and not callable(callback):
        raise HotDogError(f"callback must be a function, not {brief(callback)}")
    folder = RunFolder(out)
    with trusting_code(trust_code):
        given = with_settings_file(config, settings, None if resume else "ppo")
        name_algorithm(given.get("algo"))
        chosen = _settings_for(folder, given, resume)
        warn_of_unused(chosen, given)
        return _run(folder, chosen, given, resume, progress, callback)


def run_with(
    folder: RunFolder, given: dict[str, Any], progress: Progress, callback: Callback | None
) -> Run:
    """Begin a run or resume it, whichever its folder needs, by keywords that have been checked."""
    name_algorithm(given.get("algo"))
    resume = folder.has_begun()
    return _run(folder, _settings_for(folder, given, resume), given, resume, progress, callback)


def name_algorithm(algo: Any) -> None:
    """Note that the user has named this algorithm, if it is their own, so that its runs load."""
    if algo is not None and spelt_plainly("algo", algo) not in list(BUILT_IN):
        kind = learner_class(algo)
        trust_class(class_name(kind) if isinstance(kind, type) else algo, kind)


def _settings_for(folder: RunFolder, given: dict[str, Any], resume: bool) -> TrainSettings:
    if resume:
        return _resumed_settings(folder.read_settings(), given, folder.path)
    return from_keywords(given)


def _run(
    folder: RunFolder,
    chosen: TrainSettings,
    given: dict[str, Any],
    resume: bool,
    progress: Progress,
    callback: Callback | None,
) -> Run:
    require_extra("train", "training")
    from hotdog_train.runs.loop import run_training

    if not resume:
        folder.check_free()
        chosen = _suited_to_the_start(chosen, given)
        if chosen.best_replies and "best_replies" not in given:
            logging.getLogger("hotdog_train").warning(
                "Training %s. For plain PPO, give --no-best-replies (best_replies=False).",
                chosen.algorithm,
            )
    ending = run_training(folder, chosen, resume, progress, callback)
    return Run(
        folder=folder.path,
        agent=folder.agent,
        settings=chosen,
        steps=ending.steps,
        seconds=ending.seconds,
        metrics=ending.rows,
        interrupted=not ending.finished,
    )


def _suited_to_the_start(chosen: TrainSettings, given: dict[str, Any]) -> TrainSettings:
    """A network that `init` names sets the widths, and in its own game is handled with care."""
    if chosen.init is None:
        return chosen
    from hotdog_train.algorithms.common.cloning import load_teacher, widths_of

    teacher = load_teacher(chosen.init, chosen)
    widths = widths_of(teacher, chosen)
    if widths is None:
        return chosen
    given = {"hidden": widths} | given
    chosen = from_keywords(given)
    is_own_game = isinstance(teacher, Network) and teacher.layout.rules == chosen.rules
    goes_on_with_self_play = is_own_game and chosen.hidden == widths and SELF in chosen.opponents
    if goes_on_with_self_play and chosen.algo in BUILT_IN:
        return from_keywords(for_going_on(chosen) | given)
    return chosen


def _resumed_settings(stored: dict[str, Any], given: dict[str, Any], out: StrPath) -> TrainSettings:
    """The stored settings with the given ones over them, if only adjustable ones differ."""
    before = from_keywords(merged({}, stored))
    after = from_keywords(merged(stored, given))
    after = _with_the_runs_networks(before, after)
    if difference := first_difference(before, after, ADJUSTABLE):
        raise HotDogError(
            f"the run in {out} has {difference[0]}, and cannot be resumed with {difference[1]}"
        )
    return after


def _with_the_runs_networks(before: TrainSettings, after: TrainSettings) -> TrainSettings:
    """A run of an earlier release may be given its command again, where `trained` was another."""
    for release in RELEASES[:-1]:
        pinned = with_networks_of(release, {"opponents": after.opponents, "init": after.init})
        if pinned == {"opponents": list(before.opponents), "init": before.init}:
            return dataclasses.replace(after, **pinned)
    return after


def first_difference(
    before: TrainSettings, after: TrainSettings, free: Collection[str]
) -> tuple[str, str] | None:
    """The first setting that differs and is not `free` to, in words: as it was, and as it is."""
    stored_before = stored_form(before)
    stored_after = stored_form(after)
    for name in stored_before:
        if name not in free and not _is_same(stored_before[name], stored_after[name]):
            return _described(before, name), _described(after, name)
    return None


def _is_same(before: Any, after: Any) -> bool:
    """Whether a setting is unchanged. Two paths to one file are the same."""
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return all(map(_is_same, before, after))
    if before == after:
        return True
    paths = isinstance(before, str) and isinstance(after, str)
    return paths and os.path.exists(before) and os.path.realpath(before) == os.path.realpath(after)


def _described(settings: TrainSettings, name: str) -> str:
    in_words = {"rules": label(settings.rules), "algo": settings.algorithm}
    return f"{name} {in_words.get(name, getattr(settings, name))}"
