"""Finding a method's runs, and what each holds. docs/studies.md gives the least that one needs."""

import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from hotdog_agents.policies.loading import RUN_AGENT
from hotdog_agents.policies.networks.agent_file import AlgorithmState, read_agent_file
from hotdog_env import HotDogError
from hotdog_env.game.rules import Rules, check_players, from_dict, label
from hotdog_train.algorithms.choosing import algorithm_name
from hotdog_train.runs.folder import RunFolder
from hotdog_train.settings import SELF
from hotdog_train.studies.logs import Log, read_logs

MAX_RUNS = 200  # of one method
_LOG = "metrics.csv"
_AGENTS = "agents"
_SB3_LOG = "progress.csv"
_STEPS_IN_NAME = re.compile(r"\D*(\d{1,15})\D*")


class Game(NamedTuple):
    """What a run was trained on."""

    rules: Rules
    num_players: int

    def __str__(self) -> str:
        return f"{label(self.rules)} with {self.num_players} players"


@dataclasses.dataclass(frozen=True)
class RunFiles:
    """What one run's folder holds.

    Attributes:
        folder: Where it is.
        settings: As `train` stored them. Empty for another learner's run.
        measured: What `train` said of its log's columns. Empty likewise.
        game: None if it has neither settings nor an agent.
        log: Its `metrics.csv` or `progress.csv`, if it has one.
        agents: Its agent files by their steps, in order. The last is the final one.
    """

    folder: Path
    settings: dict[str, Any]
    measured: dict[str, str]
    game: Game | None
    log: Log | None
    agents: dict[int, Path]

    @property
    def final_agent(self) -> Path:
        """The last of `agents`."""
        return self.agents[max(self.agents)]

    @property
    def algorithm(self) -> str | None:
        """What `train` ran, as `TrainSettings.algorithm` names it."""
        return algorithm_name(self.settings["algo"], self.settings) if self.settings else None

    @property
    def rival(self) -> str | None:
        """Whom `train` measured its win rate against. Earlier formats leave that to be inferred."""
        fixed = (name for name in self.settings.get("opponents", ()) if name != SELF)
        return self.measured.get("rival", next(fixed, "odds")) if self.settings else None

    @functools.cached_property
    def has_memory(self) -> bool:
        """Whether its agents have. Finding out runs no code."""
        stored = read_agent_file(self.final_agent, "") if self.agents else None
        return isinstance(stored, AlgorithmState) and stored.has_memory


def find_runs(method: Path, headings: Mapping[str, str]) -> tuple[list[RunFiles], list[Path]]:
    """The runs in a method's folder, by the numbers in their names; and its other sub-folders.

    The folder is one run, or has runs in it. `headings` are as for `read_logs`.
    """
    if not method.is_dir():
        raise HotDogError(f"{method} is not a folder: a method is a folder of runs")
    if _is_run(method):
        return _read_runs(method, headings), []
    folders = sorted(filter(Path.is_dir, _entries(method)), key=_natural_order)
    runs = list(filter(_is_run, folders))
    if not runs and (monitor := next(method.rglob("*monitor.csv"), None)):
        raise HotDogError(
            f"{monitor} is a Monitor's log of training episodes, and no learning curve. Log "
            f"{_SB3_LOG} by model.set_logger(configure(folder, ['csv'])), or save agent files"
        )
    if not runs:
        raise HotDogError(
            f"there is no run in {method}: it, or folders directly in it, must hold {_LOG}, "
            f"{_SB3_LOG} or "
            f"{_AGENTS}/STEPS.safetensors"
        )
    if len(runs) > MAX_RUNS:
        raise HotDogError(f"{method} has {len(runs):,} runs, and the limit is {MAX_RUNS}")
    others = [folder for folder in folders if folder not in runs]
    return [each for run in runs for each in _read_runs(run, headings)], others


def common_game(runs: Sequence[RunFiles], rules: Rules | None = None) -> Game | None:
    """The one game of the runs that name any. If `rules` are given, they stand for their own."""
    known = [run for run in runs if run.game is not None]
    if rules is not None:
        known = [
            dataclasses.replace(run, game=run.game and run.game._replace(rules=rules))
            for run in known
        ]
    elif several := next((run for run in runs if run.settings.get("variants")), None):
        raise HotDogError(f"{several.folder} was trained on several rules: compare it by --suite")
    for run in known:
        if run.game != known[0].game:
            raise HotDogError(
                f"runs of different games cannot be compared: {known[0].folder} is of "
                f"{known[0].game}, and {run.folder} of {run.game}"
            )
    return known[0].game if known else None


def _entries(folder: Path) -> list[Path]:
    """Without the hidden ones, which are drafts and the system's own."""
    try:
        return [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    except OSError as error:
        raise HotDogError(f"cannot read the folder {folder}: {error.strerror}") from None


def _find(folder: Path, name: str) -> Path | None:
    """The entry of this name, in any letter case."""
    return max((entry for entry in _entries(folder) if entry.name.lower() == name), default=None)


def _natural_order(folder: Path) -> str:
    """So that seed-2 comes before seed-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), folder.name)


def _is_run(folder: Path) -> bool:
    return any(_find(folder, name) for name in (_LOG, _SB3_LOG, _AGENTS, RUN_AGENT))


def _read_runs(folder: Path, headings: Mapping[str, str]) -> list[RunFiles]:
    """The run in a folder; or those in its log, if that holds several."""
    stored = RunFolder(folder).read() if RunFolder(folder).is_ours() else {}
    try:
        settings = stored.get("settings", {})
        game = (
            Game(from_dict(settings["rules"]), check_players(settings["num_players"]))
            if stored
            else None
        )
    except (ValueError, KeyError, TypeError) as error:
        raise HotDogError(f"the settings of {folder} are damaged: {error}") from None
    log_file = _find(folder, _LOG) or _find(folder, _SB3_LOG)
    logs = {} if log_file is None else read_logs(log_file, {} if stored else headings)
    if len(logs) > 1:
        return [
            RunFiles(folder / quote(name, " "), {}, {}, None, log, {}) for name, log in logs.items()
        ]
    log = logs.get("")
    agents = _kept_agents(folder)
    if latest := _find(folder, RUN_AGENT):
        # A run that was stopped between two measurements has got further than its log says.
        checkpoints = _files_by_steps(folder / "checkpoints") if settings else {}
        steps = max(checkpoints, default=None if log is None else log.last_step())
        if steps is not None:
            agents.setdefault(steps, latest)
        elif not agents:
            raise HotDogError(
                f"nothing says after how many steps {latest} was saved: name it "
                f"{_AGENTS}/STEPS.safetensors"
            )
    agents = dict(sorted(agents.items()))
    if game is None and agents:
        layout = read_agent_file(agents[max(agents)], "").layout
        game = Game(layout.rules, layout.num_players)
    return [RunFiles(folder, settings, stored.get("measured", {}), game, log, agents)]


def _kept_agents(folder: Path) -> dict[int, Path]:
    agents = _find(folder, _AGENTS)
    return {} if agents is None else _files_by_steps(agents)


def _files_by_steps(folder: Path) -> dict[int, Path]:
    files: dict[int, Path] = {}
    for path in _entries(folder) if folder.is_dir() else []:
        if path.suffix.lower() == ".safetensors":
            steps = _STEPS_IN_NAME.fullmatch(path.stem)
            if steps is None:
                raise HotDogError(f"{path} must be named by its steps, as in 50000.safetensors")
            if files.setdefault(int(steps[1]), path) != path:
                raise HotDogError(f"{path} and {files[int(steps[1])]} name the same step")
    return files
