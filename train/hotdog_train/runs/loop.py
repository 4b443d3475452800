"""The loop of a training run: learn, measure, save, and stop safely."""

import contextlib
import dataclasses
import math
import signal
import threading
import time
from collections.abc import Iterator

from threadpoolctl import threadpool_limits

from hotdog_agents.arena import LineUp
from hotdog_agents.judge import estimate_exploitability
from hotdog_agents.policies import RUN_AGENT, Network, load_agent, save_network
from hotdog_agents.solver import GameSize
from hotdog_env.rollout import has_memory, name_of
from hotdog_env.support import Array, HotDogError, Progress
from hotdog_train.algorithms import Learner, borrowed_torch
from hotdog_train.runs.folder import BEST, Row, RunFolder
from hotdog_train.settings import SELF, TrainSettings

MARKS = (0.0125, 0.025, *(k / 20 for k in range(1, 21)))  # shares of the budget at which to save
MAX_UNSAVED_SECONDS = 30
MEASURED_GAMES, JUDGED_ROUNDS, JUDGING_SHARE = 2000, 50, 0.03
MEASURING_SEED = 2**63  # beyond any seed of a run


@contextlib.contextmanager
def _stop_requests() -> Iterator[list[int]]:
    """Collects Ctrl-C and SIGTERM, so that the loop can save first. Only the main thread can."""
    received: list[int] = []
    main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
    before = [signal.signal(number, lambda got, _: received.append(got)) for number in numbers]
    try:
        yield received
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


class _Yardstick:
    """Measures an agent, always on the same games, so that the curve shows learning, not luck."""

    def __init__(self, settings: TrainSettings) -> None:
        rules, players, size = settings.rules, settings.num_players, GameSize.of(settings.rules)
        fixed = (load_agent(a, rules, players) for a in settings.opponents if a != SELF)
        # An agent with memory is busy remembering the games of the training.
        memoryless = (policy for policy in fixed if not has_memory(policy))
        self._rival = next(memoryless, None) or load_agent("odds", rules, players)
        self.name, self._settings = name_of(self._rival), settings
        long = (settings.minutes or 0) >= 1 or (settings.steps or 0) >= 5_000_000
        small = size.finite and size.pairs * size.rounds < 5e7
        wanted = players == 2 and small and long and SELF in settings.opponents
        self._judging = 0.0
        self.judged = wanted if settings.judge is None else settings.judge
        if self.judged and players != 2:
            raise HotDogError(f"judge needs two players, not {players}")

    def measure(self, agent: Network, seconds: float, last: bool = False) -> Row:
        """Judging is slow, so it is skipped while it has had its share of the `seconds` so far."""
        rules, rivals = self._settings.rules, self._settings.num_players - 1
        seated, names = [agent, *[self._rival] * rivals], ["the learner", *[self.name] * rivals]
        line_up = LineUp(rules, seated, names, fixed_seats=True)
        tally, _ = line_up.play(MEASURING_SEED, 0, range(MEASURED_GAMES))
        row = {"win_rate": tally.wins[0] / tally.games}
        if self.judged and (last or self._judging <= JUDGING_SHARE * seconds):
            began = time.monotonic()
            row["exploitability"] = estimate_exploitability(agent, rules, rounds=JUDGED_ROUNDS)
            self._judging += (time.monotonic() - began) * (seconds > 0)
        return row

    def words(self, rows: list[Row]) -> str:
        estimates = [row["exploitability"] for row in rows if "exploitability" in row]
        judged = f", exploitability ~{estimates[-1]:.3f}" if estimates else ""
        return f"Wins {rows[-1]['win_rate']:.1%} against {self.name}{judged}"


def _strength(row: Row, judged: bool) -> float:
    return -row.get("exploitability", math.inf) if judged else row["win_rate"]


@dataclasses.dataclass
class _Saver:
    folder: RunFolder
    learner: Learner
    yardstick: _Yardstick
    rows: list[Row]

    def save(self, seconds: float, metrics: Row, last: bool = False) -> None:
        measured = self.yardstick.measure(self.learner.agent(), seconds, last)
        row = {"steps": self.learner.steps, "seconds": round(seconds, 3), **measured, **metrics}
        self.rows = [*(kept for kept in self.rows if kept["steps"] < row["steps"]), row]
        self.folder.write_checkpoint(self.learner.state(), self.rows)
        self.publish()

    def publish(self) -> None:
        """Write all that follows from the latest checkpoint."""
        agent = self.learner.agent()
        save_network(agent, self.folder.path / RUN_AGENT)
        strengths = [_strength(row, self.yardstick.judged) for row in self.rows]
        if strengths[-1] >= max(strengths):
            save_network(agent, self.folder.path / BEST)
        self.folder.write_metrics(self.rows)


def run_training(
    folder: RunFolder, settings: TrainSettings, resume: bool, progress: Progress
) -> tuple[list[Row], bool]:
    """Train until the budget is spent.

    Args:
        folder: Where to save. It is locked meanwhile.
        settings: The run's.
        resume: Go on from the folder's last checkpoint. Otherwise the folder must be empty.
        progress: Told before each rollout.

    Returns:
        The metrics, and whether a signal cut the run short.

    Raises:
        HotDogError: As for `train`.
    """
    with borrowed_torch(settings), threadpool_limits(1, "blas"):
        learner, yardstick = Learner(settings), _Yardstick(settings)
        # Compile now, off the clock; and an opponent that fails at once leaves no run behind.
        yardstick.measure(learner.agent(), 0.0)
        with folder.locked(), _stop_requests() as stopped:
            if not resume:
                folder.check_free()
            saver = _Saver(folder, learner, yardstick, [])
            if checkpoint := folder.read_checkpoint():
                arrays, saver.rows = checkpoint
                _load(learner, arrays, folder)
                folder.write_settings(settings)
                saver.publish()
            else:
                folder.write_settings(settings)
                saver.save(0.0, {})
            finished = _learn(saver, stopped, progress)
            folder.write_curve(saver.rows, yardstick.name)
    return saver.rows, not finished


def _load(learner: Learner, arrays: dict[str, Array], folder: RunFolder) -> None:
    try:
        learner.load(arrays)
    except (RuntimeError, KeyError, ValueError):
        raise HotDogError(f"the checkpoints in {folder.path} do not fit its settings") from None


def _learn(saver: _Saver, stopped: list[int], progress: Progress) -> bool:
    learner, settings = saver.learner, saver.learner.settings
    saved_at = saver.rows[-1]["seconds"]
    done = saved_done = settings.done(learner.steps, saved_at)
    learner.begin(done)
    began = time.monotonic() - saved_at
    while done < 1:
        progress(saver.yardstick.words(saver.rows), done, 1)
        metrics, seconds = learner.iterate(done), time.monotonic() - began
        done, stopping = settings.done(learner.steps, seconds), bool(stopped)
        due = any(saved_done < mark <= done for mark in MARKS)
        if due or stopping or seconds - saved_at > MAX_UNSAVED_SECONDS:
            saver.save(seconds, metrics, last=done >= 1)
            saved_at, saved_done = seconds, done
        if stopping:
            break
    progress(saver.yardstick.words(saver.rows), done, 1)
    return done >= 1
