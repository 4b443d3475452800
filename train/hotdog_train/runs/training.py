"""`train`. It imports torch when it is called, not before."""

import dataclasses
import logging
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from hotdog_agents.policies.networks.network import Network
from hotdog_agents.policies.trust import class_name, trust_class
from hotdog_env.game.rules import label
from hotdog_env.rollout.policy import name_of
from hotdog_env.support.common import Progress, silent
from hotdog_env.support.errors import HotDogError, brief, require_extra, switch
from hotdog_env.support.files import StrPath
from hotdog_train.algorithms.choosing import BEST_REPLIES, BUILT_IN, learner_class
from hotdog_train.algorithms.settings import for_going_on
from hotdog_train.runs.agents import Callback
from hotdog_train.runs.folder import RunFolder
from hotdog_train.runs.old_formats import as_the_run_meant
from hotdog_train.runs.train_settings import (
    TrainSettings,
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
        agent: The latest agent file, in that folder. If self-play from `init` has only made it more
            exploitable, it is the network that the run began with.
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
        trust_code: Let the files of `opponents` and `init` run the code that they name, and a
            run to resume import the algorithm and the opponents that its folder names.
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
    given = with_settings_file(config, settings, None if resume else "ppo")
    given["trust_code"] = switch("trust_code", trust_code)
    return run_with(folder, given, switch("resume", resume), progress, callback, warn=True)


def run_with(
    folder: RunFolder,
    given: dict[str, Any],
    resume: bool,
    progress: Progress,
    callback: Callback | None,
    warn: bool = False,
) -> Run:
    """Begin a run or resume it. `given` are keywords of `train`, of whose unused ones to `warn`."""
    name_algorithm(given.get("algo"))
    chosen = _resumed_settings(folder, given) if resume else TrainSettings(**given)
    if warn:
        warn_of_unused(chosen, given)
    require_extra("train", "training")
    from hotdog_train.runs.loop import run_training

    if not resume:
        folder.check_free()
        chosen = _suited_to_the_start(chosen, given)
        if chosen.algorithm == BEST_REPLIES and given.get("best_replies") is None:
            logging.getLogger("hotdog_train").warning(
                "Training %s. For plain PPO, give --no-best-replies (best_replies=False).",
                BEST_REPLIES,
            )
    steps, seconds, rows, finished = run_training(folder, chosen, resume, progress, callback)
    return Run(folder.path, folder.agent, chosen, steps, seconds, rows, interrupted=not finished)


def name_algorithm(algo: Any) -> None:
    """Note that the user has named this algorithm, if it is their own, so that its runs load."""
    if algo is not None and spelt_plainly("algo", algo) not in list(BUILT_IN):
        kind = learner_class(algo)
        trust_class(class_name(kind) if isinstance(kind, type) else algo, kind)


def _suited_to_the_start(chosen: TrainSettings, given: dict[str, Any]) -> TrainSettings:
    """A network that `init` names sets the widths, and in its own game is handled with care."""
    if chosen.init is None:
        return chosen
    from hotdog_train.algorithms.common.cloning import widths_of

    teacher = chosen.load_agent(chosen.init, allow_other_rules=True)
    if isinstance(teacher, Network) and teacher.head == "softmax" and chosen.algo == "dqn":
        raise HotDogError(
            f"dqn cannot start from {name_of(chosen.init)}: that network mixes its moves, and dqn "
            "always takes the best, so it would begin as another agent. Use --algo ppo"
        )
    widths = widths_of(teacher, chosen)
    if widths is None:
        return chosen
    given = {"hidden": widths} | given
    chosen = TrainSettings(**given)
    is_own_game = isinstance(teacher, Network) and teacher.layout.rules == chosen.rules
    goes_on_with_self_play = is_own_game and chosen.hidden == widths and SELF in chosen.opponents
    if goes_on_with_self_play and chosen.algo in BUILT_IN:
        return TrainSettings(**for_going_on(chosen) | given)
    return chosen


def _resumed_settings(folder: RunFolder, given: dict[str, Any]) -> TrainSettings:
    """The stored settings with the given ones over them, if only adjustable ones differ."""
    stored = folder.read_settings(given)
    before = TrainSettings(**stored)
    after = TrainSettings(**merged(stored, as_the_run_meant(given, stored)))
    if difference := first_difference(before, after, ADJUSTABLE):
        raise HotDogError(
            f"the run in {folder.path} has {difference[0]}, and cannot be resumed with "
            f"{difference[1]}"
        )
    return after


def first_difference(
    before: TrainSettings, after: TrainSettings, free: Collection[str]
) -> tuple[str, str] | None:
    """The first setting that differs and is not `free` to, in words: as it was, and as it is."""
    stored_before = stored_form(before)
    stored_after = stored_form(after)
    for name in stored_before:
        if name not in free and not _is_same(stored_before[name], stored_after.get(name)):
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
