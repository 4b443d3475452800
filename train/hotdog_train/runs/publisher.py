"""The files that follow from a run's latest checkpoint: its agents, metrics and learning curve."""

import contextlib
import struct
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.ticker import EngFormatter, PercentFormatter
from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.proto.summary_pb2 import Summary
from tensorboardX.record_writer import masked_crc32c

from hotdog_agents.policies.networks.agent_file import AlgorithmState, save_agent_file
from hotdog_agents.policies.networks.network import Network
from hotdog_env import HotDogError
from hotdog_env.support.files import write_atomically
from hotdog_train import charts
from hotdog_train.runs.evaluator import Evaluator
from hotdog_train.runs.folder import RunFolder
from hotdog_train.runs.metrics import LOWER_ONLY, Row, write_csv

LONGEST_NAME = 40  # that fits in a title
LEAST_EXPLOITABILITY = 1e-5  # a logarithmic axis cannot show 0


def learning_curve(
    rows: Sequence[dict[str, float]], rival: str, is_exact: bool, baseline: float | None
) -> bytes:
    """A PNG of the win rate against `rival` and, if it was tracked, of the exploitability.

    `baseline` is the exploitability of `optimal`, where that is not 0 and is known.
    """
    judged = any("exploitability" in row for row in rows)
    figure, panels = charts.new_figure(9, 3.4, panels=2) if judged else charts.new_figure(5.5, 3.4)
    win_rates = [row["win_rate"] for row in rows]
    panels[0].plot([row["steps"] for row in rows], win_rates, ".-", c=charts.BLUE)
    panels[0].set_title(f"Win rate against {rival[-LONGEST_NAME:]}", parse_math=False)
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if judged:
        # A row without an estimate breaks the line, which would otherwise suggest what lay between.
        estimates = np.array([row.get("exploitability", np.nan) for row in rows])
        estimates = estimates.clip(min=LEAST_EXPLOITABILITY)
        errors = [row.get("exploitability_error", np.nan) for row in rows]
        panels[1].errorbar(
            [row["steps"] for row in rows], estimates, errors, fmt=".-", c=charts.ORANGE
        )
        panels[1].set_yscale("log")
        how = "exact" if is_exact else "quick estimate ± standard error"
        panels[1].set_title(f"Exploitability ({how})")
        if baseline is not None:
            panels[1].axhline(baseline, c=charts.GREY, ls="--", label="optimal (CFR+)")
            panels[1].legend(frameon=False)
        if lower := [row for row in rows if LOWER_ONLY in row]:
            points = [row["steps"] for row in lower], [row["exploitability"] for row in lower]
            panels[1].plot(*points, "^", c=charts.ORANGE, label="may be far higher")
            panels[1].legend(frameon=False)
    for axes in panels:
        axes.set_xlabel("decisions")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.25, which="both")
    return charts.to_bytes(figure)


class Publisher:
    """None of its files ends a run when it cannot be written, as when a spreadsheet holds it open.

    Each is tried again the next time, and a resume writes them all anew.
    """

    def __init__(self, folder: RunFolder, evaluator: Evaluator, first_step: int) -> None:
        """`first_step` is that of the first row that TensorBoard may not have yet."""
        self._folder = folder
        self._evaluator = evaluator
        self._events = EventFile(folder.path / "tensorboard", first_step)
        self._unsaved_best: Network | AlgorithmState | None = None
        self._failed: set[str] = set()

    def publish(self, agent: Network | AlgorithmState, steps: int, rows: list[Row]) -> None:
        """Write the agent of this many steps, and the metrics so far."""
        strengths = [self._evaluator.strength(row) for row in rows]
        if rows[-1]["steps"] == steps and strengths[-1] >= max(strengths):
            self._unsaved_best = agent
        with self._going_on_without("agent"):
            # A guarded start stays the agent until `finish` is given a better one.
            if not (self._folder.start.exists() and self._folder.agent.exists()):
                save_agent_file(agent, self._folder.agent)
        with self._going_on_without("best"):
            if self._unsaved_best is not None:
                save_agent_file(self._unsaved_best, self._folder.best)
                self._unsaved_best = None
        with self._going_on_without("metrics"):
            write_csv(self._folder.metrics, rows)
        with self._going_on_without("tensorboard"):
            self._events.extend(rows)

    def finish(self, agent: Network | AlgorithmState, rows: list[Row]) -> None:
        """Draw the curve. The agent is what the run was for, so now that must be written."""
        with self._going_on_without("curve"):
            curve = learning_curve(
                rows, self._evaluator.rival, self._evaluator.is_exact, self._evaluator.baseline()
            )
            write_atomically(self._folder.curve, curve)
        if "agent" in self._failed or self._folder.start.exists():
            save_agent_file(agent, self._folder.agent)

    @contextlib.contextmanager
    def _going_on_without(self, file: str) -> Iterator[None]:
        try:
            yield
        except HotDogError as error:
            if file not in self._failed:
                advice = "The run goes on; if the file stays behind, --resume writes it"
                warnings.warn(f"{error}. {advice}", stacklevel=1)
            self._failed.add(file)
        else:
            self._failed.discard(file)


class EventFile:
    """The TensorBoard log of one stretch of a run. It only grows, as TensorBoard expects.

    A resumed run starts a new file, with a mark that has TensorBoard drop whatever was logged past
    the checkpoint. The library's own writer is not used, as its thread cannot report a full disk.
    """

    def __init__(self, folder: Path, first_step: int) -> None:
        """Rows from `first_step` on go in this file."""
        # TensorBoard reads the files in order of name.
        self._path = folder / f"events.out.tfevents.hotdog.{time.time_ns():020d}"
        self._next_step = first_step
        start = SessionLog(status=SessionLog.START)
        self._unwritten = _framed(Event(wall_time=time.time(), file_version="brain.Event:2"))
        self._unwritten += _framed(Event(wall_time=time.time(), step=first_step, session_log=start))

    def extend(self, rows: list[Row]) -> None:
        """Append those of the run's rows that are new. After a failure, the next call goes on."""
        for row in rows:
            if row["steps"] >= self._next_step:
                self._next_step = int(row["steps"]) + 1
                self._unwritten += _framed(_event_of(row))
        try:
            self._path.parent.mkdir(exist_ok=True)
            with open(self._path, "ab", buffering=0) as file:
                while self._unwritten:
                    self._unwritten = self._unwritten[file.write(self._unwritten) :]
        except OSError as error:
            raise HotDogError(f"cannot write {self._path}: {error.strerror}") from None


def _event_of(row: Row) -> Event:
    values = [Summary.Value(tag=name, simple_value=row[name]) for name in row if name != "steps"]
    return Event(wall_time=time.time(), step=int(row["steps"]), summary=Summary(value=values))


def _framed(event: Event) -> bytes:
    """An event as a TFRecord: its length and then its bytes, each followed by a checksum."""
    data = event.SerializeToString()
    length = struct.pack("<Q", len(data))
    return b"".join(part + struct.pack("<I", masked_crc32c(part)) for part in (length, data))
