"""What is left to do for each seed. The run folders alone say, so a job may be tried again."""

import dataclasses
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import cloudpickle

from hotdog_env import HotDogError
from hotdog_train.runs.folder import RunFolder, read_checkpoint
from hotdog_train.runs.metrics import last_logged_step
from hotdog_train.runs.train_settings import TrainSettings, merged
from hotdog_train.runs.training import ADJUSTABLE, Run, first_difference, run_with

_HARDWARE = ("device", "threads")  # may differ between the seeds of one method


class Listener(Protocol):
    """Whom the seeds' runs report to."""

    def progress(self, seed: int, share: float) -> None:
        """This share of the seed's budget is spent."""

    def callback(self, seed: int, *arguments: Any) -> bool:
        """Call the user's callback, with `train`'s arguments. Returns whether the run goes on."""

    def is_stopping(self) -> bool:
        """Whether every run is to save and stop."""


@dataclasses.dataclass
class Relay:
    """The `Listener` of a run in a worker, which reaches its parent's by queues.

    Attributes:
        calls: The name of a listener's method, and its arguments.
        answers: By seed, what the callback has returned.
        stop: Not empty, once every run is to save and stop.
    """

    calls: Any
    answers: dict[int, Any]
    stop: Any

    def progress(self, seed: int, share: float) -> None:
        """This share of the seed's budget is spent."""
        self.calls.put(("progress", seed, cloudpickle.dumps([share])))

    def callback(self, seed: int, *arguments: Any) -> bool:
        """Have the parent call the user's callback, and wait for whether the run goes on."""
        self.calls.put(("callback", seed, cloudpickle.dumps(arguments)))
        return bool(self.answers[seed].get())

    def is_stopping(self) -> bool:
        """Whether every run is to save and stop."""
        return not self.stop.empty()

    def deliver(self, listener: Listener) -> None:
        """In the parent: pass the workers' calls on, and the listener's answers back."""
        while not self.calls.empty():
            method, seed, arguments = self.calls.get()
            answer = getattr(listener, method)(seed, *cloudpickle.loads(arguments))
            if method == "callback":
                self.answers[seed].put(answer)
        if listener.is_stopping() and self.stop.empty():
            self.stop.put(True)


@dataclasses.dataclass(frozen=True)
class Job:
    """One seed's run, to be begun or resumed: the keywords for `train`, and what they come to."""

    folder: RunFolder
    arguments: dict[str, Any]
    settings: TrainSettings

    def attempt(self, listener: Listener, calls_back: bool) -> str | None:
        """Train to the end of the budget, or until the callback stops it. Returns why it failed.

        If a signal or the listener stops it, it is saved and `KeyboardInterrupt` is raised.
        """
        seed = self.settings.seed
        goes_on = True

        def progress(_: str, done: float, total: float) -> None:
            if listener.is_stopping() and done < total:
                raise KeyboardInterrupt
            listener.progress(seed, done / total)

        def callback(*arguments: Any) -> bool:
            nonlocal goes_on
            goes_on = listener.callback(seed, *arguments)
            return goes_on

        try:
            progress("", 0, 1)
            told = callback if calls_back else None
            run = run_with(self.folder, self.arguments, self.folder.has_begun(), progress, told)
        except (HotDogError, OSError) as error:
            return str(error)
        except Exception as error:  # in a user's algorithm, say; the other seeds go on
            traceback.print_exc()
            return f"{type(error).__name__}: {error}"
        if run.interrupted and goes_on:
            raise KeyboardInterrupt
        return None

    def stored_run(self) -> Run | None:
        """The run as its folder has it, finished or not, if all its files are written."""
        folder = self.folder
        try:
            last = read_checkpoint(folder.path)
        except HotDogError:  # resuming will say so
            return None
        is_logged = last is not None and last_logged_step(folder.metrics) == last.rows[-1]["steps"]
        if last is None or not (is_logged and folder.agent.exists() and folder.curve.exists()):
            return None
        return Run(
            folder=folder.path,
            agent=folder.agent,
            settings=TrainSettings(**merged(folder.read_settings(self.arguments), self.arguments)),
            steps=last.steps,
            seconds=round(last.seconds, 3),
            metrics=last.rows,
            interrupted=self.settings.done(last.steps, last.seconds) < 1,
        )


def plan(out: Path, seeds: Sequence[int], given: dict[str, Any], resume: bool) -> list[Job]:
    """A job for each seed, finished or not, if that leaves `out` with runs of one method.

    With `resume` the settings that are not `given` are those of the runs there, and budgets may
    change.
    """
    if RunFolder(out).has_begun():
        raise HotDogError(f"{out} is a single run: give the seeds a folder of their own")
    folders = (RunFolder(path) for path in sorted(out.glob("seed-*")))
    stored = {each.path: each.read_settings(given) for each in folders if each.has_begun()}
    if resume and not stored:
        raise HotDogError(f"there are no seeds to resume in {out}")
    shared = merged(next(iter(stored.values())), given) if resume else given
    free = ["seed", *(ADJUSTABLE if resume else _HARDWARE)]
    if "init" in shared and "hidden" not in shared:  # the agent that it starts from decides
        free.append("hidden")
    wanted = TrainSettings(**shared)
    for path, settings in stored.items():
        if difference := first_difference(TrainSettings(**merged({}, settings)), wanted, free):
            advice = "" if resume else ", or --resume to keep theirs and change only the budget"
            raise HotDogError(
                f"the run in {path} has {difference[0]}, not {difference[1]}, and a folder's "
                f"seeds share their settings: give the same ones, or another --out{advice}"
            )

    jobs = []
    for seed in seeds:
        path = out / f"seed-{seed}"
        if path not in stored:
            RunFolder(path).check_free()
        arguments = (given if path in stored else shared) | {"seed": seed}
        settings_now = TrainSettings(**merged(stored.get(path, {}), arguments))
        if isinstance(settings_now.algo, type):  # a worker could not always find it by its name
            arguments["algo"] = settings_now.algo
        jobs.append(Job(RunFolder(path), arguments, settings_now))
    return jobs
