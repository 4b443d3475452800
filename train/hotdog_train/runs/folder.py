"""A run folder: where its files lie, its lock, and its settings."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock

from hotdog_agents.policies.loading import RUN_AGENT, argument_of, names_a_file
from hotdog_agents.policies.networks.agent_file import stored_class
from hotdog_agents.policies.networks.shipped import as_of_release
from hotdog_agents.policies.trust import trusted_class
from hotdog_env.game.stored_rules import from_dict
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import StrPath, check_writable, read_bytes, write_atomically
from hotdog_env.support.provenance import versions
from hotdog_train.algorithms.ppo import FOR_BEST_REPLIES
from hotdog_train.runs.train_settings import TrainSettings, stored_form
from hotdog_train.settings import SELF

FORMAT_VERSION = 3
MAX_SETTINGS_BYTES = 2**20
SETTINGS = "settings.json"
LOCK = ".lock"
_OWN_FILES = (RUN_AGENT, SETTINGS, LOCK, "best.safetensors", "metrics.csv", "curve.png")
_OWN_FOLDERS = ("agents", "checkpoints", "tensorboard")
_WRITTEN_BY = {1: "0.1", 2: "0.2"}  # the release that wrote each earlier version
# The settings that earlier runs may lack, as those runs behaved.
_UNLESS_STORED = {"best_replies": False, "move_marks": False, "trembles": 0, "regret_push": 0}
# The settings that version 1 did not have, as its runs behaved.
_AS_IN_VERSION_1 = {"optimiser": "adam", "remove_luck": False, "input_marks": False}


class RunFolder:
    """The folder of one training run.

    Attributes:
        path: The folder.
        agent: The latest agent's file.
        best: That of the agent that measured best.
        metrics: The log.
        curve: Its picture.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.agent = self.path / RUN_AGENT
        self.best = self.path / "best.safetensors"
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

        Args:
            settings: The run's.
            measured: What its metrics mean, from `Evaluator.description`.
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

    def read_settings(self) -> dict[str, Any]:
        """The stored settings, as keyword arguments, with their agents found from any folder."""
        stored = self.read()
        try:
            settings = {**stored["settings"], "rules": from_dict(stored["settings"]["rules"])}
            with_best_replies = FOR_BEST_REPLIES if settings.get("best_replies") else {}
            settings = _UNLESS_STORED | with_best_replies | settings
            if stored["format_version"] == 1:
                settings |= _AS_IN_VERSION_1
            if release := _WRITTEN_BY.get(stored["format_version"]):
                settings |= with_networks_of(release, settings)
            homes = self._homes(stored.get("began_in"))
            settings["opponents"] = [_found_again(name, homes) for name in settings["opponents"]]
            if settings.get("init") is not None:
                settings["init"] = _found_again(settings["init"], homes)
            _found_again(settings["algo"], homes)  # for its module's sake
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise HotDogError(f"{self.path / SETTINGS} is damaged: {error}") from None
        if stored_class(self.agent) is not None:
            settings["algo"] = trusted_class(settings["algo"], self.path)
        return settings

    def _homes(self, began_in: str | None) -> list[Path]:
        """Where the run's relative paths may start. Version 1 did not say, and runs get moved."""
        folders = [Path.cwd(), *self.path.resolve().parents]
        return folders if began_in is None else [Path(began_in), *folders]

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


def check_not_of_a_run(path: StrPath) -> None:
    """Refuse as an output a file that a run has, or will write. A link counts as its target too."""
    named = Path(path)
    for file in (Path(os.path.realpath(path)), Path(os.path.realpath(named.parent), named.name)):
        is_own_file = file.name.lower() in _OWN_FILES and RunFolder(file.parent).is_ours()
        in_own_folder = file.parent.name.lower() in _OWN_FOLDERS
        if is_own_file or (in_own_folder and RunFolder(file.parent.parent).is_ours()):
            raise HotDogError(
                f"will not write over {path}: it is one of a training run's own files"
            )


def with_networks_of(release: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings `opponents` and `init`, with each shipped network as that release had it."""

    def pinned(agent: object) -> object:
        return as_of_release(agent, release) if isinstance(agent, str) else agent

    return {
        "opponents": [pinned(agent) for agent in settings["opponents"]],
        "init": pinned(settings.get("init")),
    }


def _found_again(name: str, homes: list[Path]) -> str:
    """A name that means here what it meant where the run began.

    A relative path becomes absolute, unless it still leads to the same file. For `module:name`, the
    module's folder is put where Python will search it, and its argument is treated as a path.
    """
    if name == SELF or not names_a_file(name):
        return name
    for home in homes:
        if (home / name).exists():
            same = os.path.exists(name) and os.path.samefile(name, home / name)
            return name if same else str(home / name)
    if ":" in name and str(homes[0]) not in sys.path:
        sys.path.append(str(homes[0]))
    if (argument := argument_of(name)) and os.path.exists(homes[0] / argument):
        return name.removesuffix(argument) + _found_again(argument, homes[:1])
    return name


def _is_scratch(path: Path) -> bool:
    return path.name == LOCK or (path.name.startswith(f".{SETTINGS}") and path.suffix == ".tmp")
