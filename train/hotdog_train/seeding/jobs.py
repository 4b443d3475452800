"""What is left to do for each seed. The run folders alone say, so a job may be tried again."""

import dataclasses
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hotdog_env.support import HotDogError, Progress
from hotdog_train.api import ADJUSTABLE, Run, first_difference, train
from hotdog_train.settings import TrainSettings, merged

_HARDWARE = ("device", "threads")  # may differ between the seeds of one method

# Told a seed, and the share of its budget that is spent.
SeedProgress = Callable[[int, float], None]
# By seed, why its run failed.
Failures = dict[int, str]


@dataclasses.dataclass(frozen=True)
class Job:
    """One seed's run, to be begun or resumed.

    Attributes:
        folder: The run's.
        seed: Its seed.
        arguments: The settings for `train`, the seed among them.
        settings: What those come to.
    """

    folder: Path
    seed: int
    arguments: dict[str, Any]
    settings: TrainSettings

    def attempt(self, progress: Progress) -> str | None:
        """Train to the end of the budget.

        Returns:
            Why that failed, or None.

        Raises:
            KeyboardInterrupt: A signal stopped it. It is saved.
        """
        from hotdog_train.runs import RunFolder

        resume = RunFolder(self.folder).has_begun()
        try:
            run = train(self.folder, resume=resume, progress=progress, **self.arguments)
        except (HotDogError, OSError) as error:
            return str(error)
        except Exception as error:  # in a user's algorithm, say; the other seeds go on
            traceback.print_exc()
            return f"{type(error).__name__}: {error}"
        if run.interrupted:
            raise KeyboardInterrupt
        return None

    def finished_run(self) -> Run | None:
        """The run, if its budget is spent and all its files are written."""
        from hotdog_train.runs import RunFolder, last_step_in_csv, read_checkpoint

        folder = RunFolder(self.folder)
        try:
            last = read_checkpoint(self.folder)
        except HotDogError:  # resuming will say so
            return None
        if last is None or self.settings.done(last.steps, last.seconds) < 1:
            return None
        is_logged = last_step_in_csv(self.folder / "metrics.csv") == last.rows[-1]["steps"]
        if not (is_logged and folder.agent.exists() and (self.folder / "curve.png").exists()):
            return None
        settings = TrainSettings(**merged(folder.read_settings(), self.arguments))
        return Run(
            folder=self.folder,
            agent=folder.agent,
            settings=settings,
            steps=last.steps,
            seconds=round(last.seconds, 3),
            metrics=last.rows,
            interrupted=False,
        )


def plan(out: Path, seeds: Sequence[int], given: dict[str, Any], resume: bool) -> list[Job]:
    """Make a job for each seed, if that leaves `out` with runs of one method.

    Args:
        out: The method's folder.
        seeds: Those to train.
        given: The settings that the user gave.
        resume: Take the other settings from the runs that are there, and let budgets change.

    Returns:
        The jobs, finished or not.

    Raises:
        HotDogError: A folder is taken, or a run in `out` has other settings.
    """
    from hotdog_train.runs import RunFolder

    if RunFolder(out).has_begun():
        raise HotDogError(f"{out} is a single run: give the seeds a folder of their own")
    folders = (RunFolder(path) for path in sorted(out.glob("seed-*")))
    stored = {each.path: each.read_settings() for each in folders if each.has_begun()}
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
        jobs.append(Job(path, seed, arguments, settings_now))
    return jobs
