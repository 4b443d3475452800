"""`train_seeds`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hotdog_env.support import (
    HotDogError,
    Progress,
    StrPath,
    brief,
    is_list,
    require_extra,
    silent,
    switch,
    whole_number,
)
from hotdog_train.api import Run
from hotdog_train.seeding.jobs import Failures, plan
from hotdog_train.seeding.on_ray import on_ray
from hotdog_train.seeding.workers import in_this_process, in_worker_processes
from hotdog_train.settings import merged, read_settings_file

MAX_SEEDS = 200  # as many as `compare` takes
MAX_WORKERS = 1024


def train_seeds(
    out: StrPath,
    seeds: Sequence[int],
    *,
    workers: int | None = None,
    ray: bool = False,
    resume: bool = False,
    config: StrPath | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> list[Run]:
    """Train one method with several seeds, each as `train` would, into `out/seed-N`.

    The same call again resumes the runs that are unfinished, and leaves the others as they are.

    Example:
        train_seeds("runs/ppo", [0, 1, 2], rules="poker", steps=5_000_000, keep_every=1_000_000)
        print(compare(["runs/ppo"]).methods[0].final)

    Args:
        out: The method's folder. Runs that are in it must have the same settings.
        seeds: 1 to 200 different seeds.
        workers: The runs to train at once, each in a process; by default, one after another in this
            one. A script that asks for more must call this under `if __name__ == "__main__":`.
            With `ray`, a private Ray's cores.
        ray: Train on Ray: see `ray_cluster`. A cluster's machines must share `out` and the current
            folder.
        resume: Take the settings from the runs in `out`. Those that `train` lets a resumed run
            change may then be given, such as more `steps`.
        config: A TOML file of settings. A seed in it is passed over.
        progress: Called now and then as `progress(what, done, total)`.
        **settings: Fields of `TrainSettings`, but `seed`.

    Returns:
        The finished runs, in the order of `seeds`.

    Raises:
        HotDogError: An argument is wrong, or differs from the runs in `out`. Or some seeds failed,
            which is raised only once the others have finished.
        KeyboardInterrupt: Ctrl-C or SIGTERM stopped it. Every run is saved first.
    """
    seeds = _checked_seeds(seeds)
    ray = switch("ray", ray)
    resume = switch("resume", resume)
    if workers is not None:
        workers = whole_number("workers", workers, 1, MAX_WORKERS)
    if settings.get("seed") is not None:
        raise HotDogError("give seed or seeds, not both")
    given = merged(read_settings_file(config) if config is not None else {}, settings)
    require_extra("train", "training")
    jobs = plan(Path(out), seeds, given, resume)
    unfinished = [job for job in jobs if job.finished_run() is None]
    shares = dict.fromkeys(seeds, 1.0) | {job.seed: 0.0 for job in unfinished}

    def report(seed: int, share: float) -> None:
        shares[seed] = share
        finished = list(shares.values()).count(1.0)
        progress(
            f"Training seeds, {finished} of {len(seeds)} done", sum(shares.values()), len(seeds)
        )

    if ray and unfinished:
        failures = on_ray(unfinished, report, workers)
    elif workers is not None and workers > 1:
        failures = in_worker_processes(unfinished, report, workers)
    else:
        failures = in_this_process(unfinished, report)

    runs = []
    for job in jobs:
        if run := job.finished_run():
            runs.append(run)
        else:
            failures.setdefault(job.seed, "not all of its files could be written")
    if len(runs) < len(jobs):
        raise HotDogError(_described(failures, len(runs)))
    return runs


def _checked_seeds(seeds: Sequence[int]) -> list[int]:
    if not is_list(seeds) or not 1 <= len(seeds) <= MAX_SEEDS:
        raise HotDogError(f"seeds must list 1 to {MAX_SEEDS} seeds, not {brief(seeds)}")
    checked = [whole_number("each of seeds", seed, 0) for seed in seeds]
    if len(set(checked)) < len(checked):
        raise HotDogError(f"seeds must all differ, not {brief(checked)}")
    return checked


def _described(failures: Failures, finished: int) -> str:
    """Each cause once, with its seeds."""
    seeds_by_cause: dict[str, list[str]] = {}
    for seed, cause in sorted(failures.items()):
        seeds_by_cause.setdefault(cause, []).append(str(seed))
    causes = (f"seed {', '.join(seeds)} failed: {cause}" for cause, seeds in seeds_by_cause.items())
    kept = f". The other {finished} finished, and will not be trained again" if finished else ""
    return "; ".join(causes) + kept
