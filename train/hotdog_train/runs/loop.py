"""The loop of a training run: learn, measure, save, and stop safely."""

import logging
import math
import shutil
import threading
import time
from typing import NamedTuple

import numpy as np

from hotdog_agents.policies.loading import path_as_agent
from hotdog_agents.policies.networks.agent_file import (
    AlgorithmState,
    read_agent_file,
    save_agent_file,
)
from hotdog_agents.policies.networks.network import Network
from hotdog_env import HotDogError
from hotdog_env.rollout.policy import has_memory
from hotdog_env.support.common import Progress
from hotdog_train.algorithms.common.cloning import starting_network
from hotdog_train.runs.agents import (
    Callback,
    Snapshot,
    make_algorithm,
    rebuild_agent,
    snapshot,
    state_of,
)
from hotdog_train.runs.borrowing import borrowed_torch, seed_generators, stop_requests
from hotdog_train.runs.evaluator import Evaluator
from hotdog_train.runs.folder import Checkpoint, RunFolder, read_checkpoint, write_checkpoint
from hotdog_train.runs.metrics import Averages, Row, check_figures, last_logged_step
from hotdog_train.runs.old_formats import load_state
from hotdog_train.runs.publisher import Publisher
from hotdog_train.runs.train_settings import TrainSettings

# Without `eval_every`, the shares of the budget at which to measure: closer at first.
MEASURED_SHARES = (0.0125, 0.025, *(twentieths / 20 for twentieths in range(1, 21)))
MAX_UNSAVED_SECONDS = 30
NO_LIMIT = 2**62
MAX_IDLE_ITERATIONS = 10_000  # in a row with no step, after which an algorithm is taken to be stuck


class Ending(NamedTuple):
    """How a call of `run_training` left its run."""

    steps: int
    seconds: float
    rows: list[Row]
    finished: bool


def run_training(
    folder: RunFolder,
    settings: TrainSettings,
    resume: bool,
    progress: Progress,
    callback: Callback | None,
) -> Ending:
    """Train until the budget is spent, or a signal or the callback stops it."""
    with borrowed_torch(settings):
        seed_generators(settings)
        run = _Run(folder, settings, callback)
        if not resume:
            run.initialise(progress)
        # Compile now, off the clock; and an opponent that fails at once leaves no run behind.
        run.evaluator.measure(run.agent().policy, 0.0)
        with folder.locked(), stop_requests() as stop:
            if not resume:
                folder.check_free()
                run.start(stop)
            elif checkpoint := read_checkpoint(folder.path):
                run.go_on_from(checkpoint)
            else:
                _check_nothing_to_lose(folder)
                run.initialise(progress)
                run.start(stop)
            return run.learn(stop, progress)


def _check_nothing_to_lose(folder: RunFolder) -> None:
    """A run that was killed before its first checkpoint starts again. No other may."""
    if any(folder.path.rglob("*.safetensors")) or last_logged_step(folder.metrics):
        raise HotDogError(
            f"the run in {folder.path} has lost its checkpoints, so resuming would start from "
            f"nothing and overwrite it. To go on from its agent, train into a new folder with "
            f"--init {path_as_agent(folder.path)}"
        )


class _Run:
    """An algorithm, and all that is done around its iterations."""

    def __init__(
        self, folder: RunFolder, settings: TrainSettings, callback: Callback | None
    ) -> None:
        self._folder = folder
        self._settings = settings
        self._callback = callback
        self._algorithm = make_algorithm(settings)
        self.evaluator = Evaluator(settings, has_memory(self._algorithm.agent()))
        self._seconds = 0.0
        self._rows: list[Row] = []
        self._averages = Averages()

    def agent(self) -> Snapshot:
        """What the algorithm has learnt so far. Raises `HotDogError` if that is not finite."""
        agent = snapshot(self._algorithm, self._settings)
        if isinstance(agent.stored, Network):
            is_sound = all(
                np.isfinite(part).all() for layer in agent.stored.layers for part in layer
            )
        else:
            is_sound = not any(np.isnan(array).any() for array in agent.stored.state.values())
        if not is_sound:
            raise self._diverged()
        return agent

    def initialise(self, progress: Progress) -> None:
        """Give the algorithm the agent that it is to start from, if any."""
        if self._settings.init is not None:
            teacher = self._settings.load_agent(self._settings.init, allow_other_rules=True)
            network = starting_network(teacher, self._settings, progress)
            self._algorithm.start_from(network)  # type: ignore[attr-defined]

    def start(self, stop: threading.Event) -> None:
        """Write a new run's settings and first checkpoint."""
        self._folder.write_settings(self._settings, self.evaluator.description())
        self._publisher = Publisher(self._folder, self.evaluator, first_step=0)
        if self.evaluator.guards_start:
            save_agent_file(self.agent().stored, self._folder.start)
        self._save(stop, measure=True)

    def go_on_from(self, checkpoint: Checkpoint) -> None:
        """Load a checkpoint, and bring the folder's other files back to it."""
        algorithm = self._algorithm
        try:
            load_state(algorithm, checkpoint.state)
        except (RuntimeError, KeyError, ValueError) as error:
            where = self._folder.path
            raise HotDogError(f"the checkpoints in {where} do not fit its settings") from error
        algorithm.steps = checkpoint.steps
        self._seconds = checkpoint.seconds
        self._rows = checkpoint.rows
        self._keep_later_agent(checkpoint.steps)
        self._folder.write_settings(self._settings, self.evaluator.description())
        self._publisher = Publisher(self._folder, self.evaluator, int(self._rows[-1]["steps"]))
        self._publisher.publish(self.agent().stored, checkpoint.steps, self._rows)

    def learn(self, stop: threading.Event, progress: Progress) -> Ending:
        """Iterate until the budget is spent, or `stop` is set."""
        algorithm = self._algorithm
        algorithm.begin(seed_generators(self._settings, algorithm.steps))
        began = time.monotonic() - self._seconds
        saved_at = self._seconds
        while self._done() < 1 and not stop.is_set():
            try:
                progress(self.evaluator.summary(self._rows), self._done(), 1)
            except KeyboardInterrupt:  # which is how a run in a worker is told to stop
                self._save(stop, measure=False)
                raise
            steps_before = algorithm.steps
            done_before = self._done()
            self._iterate()
            self._seconds = time.monotonic() - began

            keep_every = self._settings.keep_every
            if _passes_multiple(steps_before, algorithm.steps, keep_every):
                save_agent_file(self.agent().stored, self._folder.kept_agent(algorithm.steps))
            measure = self._is_time_to_measure(steps_before, done_before)
            if measure or self._seconds - saved_at > MAX_UNSAVED_SECONDS:
                self._save(stop, measure)
                saved_at = self._seconds
        if self._seconds > saved_at:
            self._save(stop, measure=self._settings.eval_every is None)
        progress(self.evaluator.summary(self._rows), self._done(), 1)
        self._publisher.finish(self._agent_to_hand_over(progress), self._rows)
        return Ending(algorithm.steps, round(self._seconds, 3), self._rows, self._done() >= 1)

    def _agent_to_hand_over(self, progress: Progress) -> Network | AlgorithmState:
        """The latest, unless the run's start is guarded and is less exploitable."""
        latest, folder = self.agent(), self._folder
        if not folder.start.exists():
            return latest.stored

        start = read_agent_file(folder.start, "the start")
        policy = start if isinstance(start, Network) else rebuild_agent(start, self._settings.algo)
        before, after = (self.evaluator.verdict(each, progress) for each in (policy, latest.policy))
        if after <= before:
            return latest.stored
        kept = folder.kept_agent(self._algorithm.steps)
        save_agent_file(latest.stored, kept)
        logging.getLogger("hotdog_train").warning(
            "Training took the exploitability from %.4f to %.4f, so the run's agent is still the "
            "one that it began with. The latest is %s",
            before,
            after,
            kept,
        )
        return start

    def _done(self) -> float:
        return self._settings.done(self._algorithm.steps, self._seconds)

    def _iterate(self) -> None:
        """Call the algorithm until it has taken a step."""
        algorithm = self._algorithm
        steps_before = algorithm.steps
        began = time.monotonic()
        for _ in range(MAX_IDLE_ITERATIONS):
            figures = check_figures(algorithm.iterate(self._done(), self._steps_to_next_stop()))
            if not math.isfinite(figures.get("loss", 0.0)):
                raise self._diverged()
            if algorithm.steps > steps_before:
                algorithm.steps = int(algorithm.steps)
                self._averages.add(
                    figures, algorithm.steps - steps_before, time.monotonic() - began
                )
                return
        raise HotDogError(
            "the algorithm's iterate does not add to its steps, so it would never end"
        )

    def _steps_to_next_stop(self) -> int:
        settings = self._settings
        steps = self._algorithm.steps
        limits = [
            every - steps % every for every in (settings.eval_every, settings.keep_every) if every
        ]
        if settings.steps is not None:
            limits.append(settings.steps - steps)
        return min(limits, default=NO_LIMIT)

    def _is_time_to_measure(self, steps_before: int, done_before: float) -> bool:
        if self._settings.eval_every is None:
            return any(done_before < share <= self._done() for share in MEASURED_SHARES)
        passed = _passes_multiple(steps_before, self._algorithm.steps, self._settings.eval_every)
        return passed or self._done() >= 1

    def _save(self, stop: threading.Event, measure: bool) -> None:
        """Write a checkpoint. With `measure`, add a row first, and tell the callback after."""
        steps = self._algorithm.steps
        agent = self.agent()
        state = state_of(self._algorithm)
        if any(np.isnan(array).any() for array in state.values()):
            raise self._diverged()
        if measure:
            measured = self.evaluator.measure(agent.policy, self._seconds, last=self._done() >= 1)
            row = {
                "steps": steps,
                "seconds": round(self._seconds, 3),
                **measured,
                **self._averages.row(),
            }
            self._rows = [*self._rows, row]
            self._averages = Averages()
        write_checkpoint(self._folder.path, Checkpoint(steps, self._seconds, self._rows, state))
        self._publisher.publish(agent.stored, steps, self._rows)
        if measure and self._callback is not None:
            answer = self._callback(steps, dict(row), agent.policy)
            if isinstance(answer, bool | np.bool_) and not answer:
                stop.set()

    def _diverged(self) -> HotDogError:
        return HotDogError(
            f"the loss turned NaN or infinite by step {self._algorithm.steps:,}; the last good "
            "checkpoint is kept. Resume with a lower --learning-rate"
        )

    def _keep_later_agent(self, steps: int) -> None:
        """If the latest checkpoint is lost, the agent that came of it is not written over."""
        later = last_logged_step(self._folder.metrics)
        if later > steps and self._folder.agent.exists():
            kept = self._folder.kept_agent(later)
            kept.parent.mkdir(exist_ok=True)
            shutil.move(self._folder.agent, kept)


def _passes_multiple(before: int, after: int, every: int | None) -> bool:
    return every is not None and after // every > before // every
