"""The files that follow from a run's latest checkpoint: its agents, metrics and curve."""

import contextlib
import warnings
from collections.abc import Iterator

from hotdog_agents.policies.networks.agent_file import AlgorithmState, save_agent_file
from hotdog_agents.policies.networks.network import Network
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import write_atomically
from hotdog_train.runs.evaluator import Evaluator
from hotdog_train.runs.folder import RunFolder
from hotdog_train.runs.metrics import Row, write_csv
from hotdog_train.runs.plots import learning_curve
from hotdog_train.runs.tensorboard import EventFile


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
            curve = learning_curve(rows, self._evaluator.rival, self._evaluator.is_exact)
            write_atomically(self._folder.curve, curve)
        if "agent" in self._failed:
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
