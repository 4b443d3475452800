"""How a run in a worker reaches its parent: by files, which Ray's machines share too."""

import pickle
import time
from pathlib import Path
from typing import Any

import cloudpickle

from hotdog_env.support.files import write_atomically
from hotdog_train.studies.jobs import Listener

POLL_SECONDS = 0.1  # how soon a message is found
SECONDS_BETWEEN_REPORTS = 1.0


class Mailbox:
    """In a worker it is a `Listener`. In the parent it delivers to the real one.

    Attributes:
        folder: A new one that only this user can write, as it holds pickles.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._reported_at = 0.0

    def progress(self, seed: int, share: float) -> None:
        """As `Listener.progress`."""
        if time.time() - self._reported_at >= SECONDS_BETWEEN_REPORTS or share >= 1:
            self._reported_at = time.time()
            write_atomically(self.folder / f"{seed}.progress", repr(float(share)))

    def callback(self, seed: int, *arguments: Any) -> bool:
        """As `Listener.callback`. It waits for the parent's answer."""
        call = self.folder / f"{seed}.call"
        write_atomically(call, cloudpickle.dumps(arguments))
        while call.exists():
            time.sleep(POLL_SECONDS)
        return not call.with_suffix(".declined").exists()

    def is_stopping(self) -> bool:
        """As `Listener.is_stopping`."""
        return (self.folder / "stop").exists()

    def deliver(self, listener: Listener) -> None:
        """Pass the workers' messages on, and the listener's answers back."""
        for report in self.folder.glob("*.progress"):
            listener.progress(int(report.stem), float(report.read_text()))
        for call in self.folder.glob("*.call"):
            if not listener.callback(int(call.stem), *pickle.loads(call.read_bytes())):
                call.with_suffix(".declined").touch()
            call.unlink()
        if listener.is_stopping():
            (self.folder / "stop").touch()
