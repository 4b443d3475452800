"""A run folder: where its files lie, its lock, its settings and its checkpoints."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np
import safetensors.numpy

from hotdog_agents.policies.loading import RUN_AGENT, argument_of, names_a_file, runs_code
from hotdog_agents.policies.networks.agent_file import checksum
from hotdog_agents.policies.trust import trusted_class
from hotdog_env.game.rules import from_dict
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief, versions
from hotdog_env.support.files import StrPath, check_writable, read_bytes, write_atomically
from hotdog_train.algorithms.choosing import BUILT_IN
from hotdog_train.runs.metrics import Row
from hotdog_train.runs.old_formats import upgraded_checkpoint, upgraded_settings
from hotdog_train.runs.train_settings import TrainSettings, stored_form
from hotdog_train.settings import SELF

FORMAT_VERSION = 4
MAX_SETTINGS_BYTES = 2**20
SETTINGS = "settings.json"
LOCK = ".lock"


class RunFolder:
    """The folder of one training run.

    Attributes:
        path: The folder.
        agent: The file of the run's agent: the latest, unless `start` is less exploitable.
        best: That of the agent that measured best.
        start: That of the network that a run with `init` began with, if it is to be guarded.
        metrics: The log.
        curve: Its picture.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.agent = self.path / RUN_AGENT
        self.best = self.path / "best.safetensors"
        self.start = self.path / "start.safetensors"
        self.metrics = self.path / "metrics.csv"
        self.curve = self.path / "curve.png"

    def kept_agent(self, steps: int) -> Path:
        """The file for the agent as it was after this many steps."""
        return self.path / "agents" / f"{steps:013d}.safetensors"

    def has_begun(self) -> bool:
        """Whether there is a run here to resume."""
        return (self.path / SETTINGS).is_file()

    def is_ours(self) -> bool:
        """Whether `train` made it, even if it is damaged. Other learners have such a file too."""
        if not os.path.isfile(self.path / SETTINGS):
            return False
        data = read_bytes(self.path / SETTINGS, MAX_SETTINGS_BYTES, "the settings")
        is_damaged = not data.rstrip().endswith(b"}") and self.agent.exists()
        return is_damaged or (b'"format_version"' in data and b'"settings"' in data)

    def check_free(self) -> None:
        """Refuse a folder that cannot be written, or that has something in it."""
        check_writable(self.path / SETTINGS)
        if any(not _is_scratch(entry) for entry in self.path.glob("*")):
            raise HotDogError(
                f"the folder {self.path} is not empty, and training never overwrites: choose "
                "another --out or, once no other run is using it, go on with its run by --resume"
            )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder. The system drops this lock when the process ends, however it ends."""
        lock = filelock.FileLock(self.path / LOCK, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise HotDogError(f"another run is training in {self.path} right now") from None
        except OSError as error:
            raise HotDogError(f"cannot write in {self.path}: {error.strerror}") from None
        try:
            yield
        finally:
            lock.release()

    def write_settings(self, settings: TrainSettings, measured: dict[str, Any]) -> None:
        """The first write of a run or a resume, so it also sweeps up what a kill left behind.

        `measured` says what its metrics mean: see `Evaluator.description`.
        """
        for leftover in self.path.rglob(".*.tmp"):
            leftover.unlink()
        began_in = self.read().get("began_in") if (self.path / SETTINGS).exists() else None
        stored = {
            "format_version": FORMAT_VERSION,
            "algorithm": settings.algorithm,
            "settings": stored_form(settings),
            "measured": measured,
            "began_in": began_in or os.getcwd(),  # where its relative paths and modules are
            "versions": versions("torch", "stable-baselines3", "sb3-contrib"),
        }
        write_atomically(self.path / SETTINGS, json.dumps(stored, indent=2) + "\n")

    def read_settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The stored settings, as keywords of `train`, with their agents found from any folder.

        Code that they name is refused, unless the user's own `given` keywords name it or trust it.
        """
        stored = self.read()
        trust_code = bool(given.get("trust_code"))
        try:
            settings = upgraded_settings(stored)
            settings["rules"] = from_dict(settings["rules"])
            # Version 1 did not say where its relative paths start, and runs get moved.
            began_in = [Path(stored["began_in"])] if stored.get("began_in") else []
            homes = [*began_in, Path.cwd(), *self.path.resolve().parents]
            settings["opponents"] = [_found_again(name, homes) for name in settings["opponents"]]
            if settings.get("init") is not None:
                settings["init"] = _found_again(settings["init"], homes)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise HotDogError(f"{self.path / SETTINGS} is damaged: {error}") from None

        if trust_code and str(homes[0]) not in sys.path:
            sys.path.append(str(homes[0]))  # where its modules are
        if not trust_code:
            self._check_named(stored["settings"], given)
        if settings["algo"] not in BUILT_IN:
            settings["algo"] = trusted_class(settings["algo"], self.path, trust_code)
        return settings | {"trust_code": trust_code}

    def _check_named(self, settings: Mapping[str, Any], given: Mapping[str, Any]) -> None:
        """Refuse stored agents that would run code, unless the user has given them too."""
        starts_anew = not any(self.path.glob("checkpoints/*"))  # only then is `init` loaded
        for setting in ("opponents", "init") if starts_anew else ("opponents",):
            named = np.ravel(np.array(given.get(setting), object)).tolist()
            for agent in np.ravel(settings.get(setting) or []).tolist():
                if runs_code(agent) and agent not in named:
                    raise HotDogError(
                        f"to resume {self.path} would run {brief(agent)}, which it names. If you "
                        f"trust it, pass --trust-code (trust_code=True in Python), or give "
                        f"--{setting} again"
                    )

    def read(self) -> dict[str, Any]:
        """Its `settings.json` as it stands. Raises `HotDogError` if that is missing or damaged."""
        path = self.path / SETTINGS
        if not path.is_file():
            raise HotDogError(f"there is no run to resume in {self.path}: it has no {SETTINGS}")
        try:
            stored: dict[str, Any] = json.loads(
                read_bytes(path, MAX_SETTINGS_BYTES, "the settings")
            )
            version = stored["format_version"]
        except (ValueError, KeyError, TypeError) as error:
            raise HotDogError(f"{path} is damaged: {error}") from None
        if version not in range(1, FORMAT_VERSION + 1):
            raise HotDogError(
                f"the run in {self.path} has the format version {version}, and this release reads "
                f"up to version {FORMAT_VERSION}: upgrade casino-hotdog"
            )
        return stored


def _found_again(name: str, homes: list[Path]) -> str:
    """A name that means here what it meant where the run began.

    A relative path becomes absolute, unless it still leads to the same file. The argument of
    `module:name:argument` is treated as a path.
    """
    if name == SELF or not names_a_file(name):
        return name
    for home in homes:
        if (home / name).exists():
            same = os.path.exists(name) and os.path.samefile(name, home / name)
            return name if same else str(home / name)
    if (argument := argument_of(name)) and os.path.exists(homes[0] / argument):
        return name.removesuffix(argument) + _found_again(argument, homes[:1])
    return name


def _is_scratch(path: Path) -> bool:
    return path.name == LOCK or (path.name.startswith(f".{SETTINGS}") and path.suffix == ".tmp")


KEPT = 2  # so that one that is damaged has another to fall back on
_STATE = "algorithm/"  # before the names of the algorithm's own arrays


class Checkpoint(NamedTuple):
    """A run at one moment. The metrics travel with it, so that a resume cannot double a row."""

    steps: int
    seconds: float
    rows: list[Row]
    state: dict[str, Array]  # the algorithm's


def write_checkpoint(run: Path, checkpoint: Checkpoint) -> None:
    """Add a checkpoint to a run folder, and delete those that it makes needless."""
    tensors = {
        _STATE + name: np.asarray(array, order="C") for name, array in checkpoint.state.items()
    }
    progress = {"steps": checkpoint.steps, "seconds": checkpoint.seconds, "rows": checkpoint.rows}
    tensors["progress"] = np.frombuffer(json.dumps(progress).encode(), np.uint8)
    tensors["checksum"] = _checksum(tensors)
    path = run / "checkpoints" / f"{checkpoint.steps:013d}.safetensors"
    write_atomically(path, safetensors.numpy.save(tensors))
    for old in [earlier for earlier in _paths(run) if earlier <= path][:-KEPT]:
        with contextlib.suppress(OSError):  # it is tried again after the next
            old.unlink()


def read_checkpoint(run: Path) -> Checkpoint | None:
    """The latest that is whole, or None if there are none. If all are damaged, that is raised."""
    for path in reversed(_paths(run)):
        with contextlib.suppress(OSError, KeyError, ValueError, safetensors.SafetensorError):
            tensors = safetensors.numpy.load(path.read_bytes())
            if np.array_equal(tensors.pop("checksum"), _checksum(tensors)):
                return _from_tensors(tensors)
    if _paths(run):
        raise HotDogError(f"every checkpoint in {run / 'checkpoints'} is damaged")
    return None


def _from_tensors(tensors: dict[str, Array]) -> Checkpoint:
    is_old = "progress" not in tensors
    progress = (
        upgraded_checkpoint(tensors) if is_old else json.loads(tensors.pop("progress").tobytes())
    )
    state = {name.removeprefix(_STATE): array for name, array in tensors.items()}
    return Checkpoint(progress["steps"], progress["seconds"], progress["rows"], state)


def _paths(run: Path) -> list[Path]:
    return sorted((run / "checkpoints").glob("[0-9]*.safetensors"))


def _checksum(tensors: Mapping[str, Array]) -> Array:
    return np.frombuffer(checksum(tensors).encode(), np.uint8)
