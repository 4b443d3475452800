"""`train` and `save_agent`. Importing this module does not import torch."""

import dataclasses
from pathlib import Path
from typing import Any

from hotdog_agents.policies.loading import RUN_AGENT
from hotdog_agents.progress import Progress, silent
from hotdog_env.errors import HotDogError, require_extra
from hotdog_env.files import StrPath
from hotdog_env.rules import Rules, RulesLike, check_players, label
from hotdog_train.settings import NAMES, TrainSettings, merged, read_settings_file

# What a resumed run may change: how long it goes on, how fast, and on what hardware.
ADJUSTABLE = ("steps", "minutes", "learning_rate", "device", "threads")


@dataclasses.dataclass(frozen=True)
class Run:
    folder: Path
    agent: Path  # the latest agent file
    settings: TrainSettings
    steps: int
    seconds: float
    metrics: list[dict[str, float]] = dataclasses.field(repr=False)
    interrupted: bool  # Ctrl-C or SIGTERM stopped it early; it was saved, and can be resumed


def train(
    out: StrPath,
    *,
    resume: bool = False,
    config: StrPath | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Run:
    """Train an agent into the run folder `out`. `settings` are the fields of `TrainSettings`.

    They override those in the TOML file `config`. A resumed run keeps the settings that it has.
    """
    given = merged(read_settings_file(config) if config is not None else {}, settings)
    chosen = TrainSettings(**given)
    require_extra("train", "training")
    from hotdog_train.folder import RunFolder, plain
    from hotdog_train.running import run

    folder = RunFolder(out)
    if resume:
        stored = merged({}, folder.read_settings())
        before, chosen = TrainSettings(**stored), TrainSettings(**merged(stored, given))
        for name in NAMES:
            if name not in ADJUSTABLE and plain(before)[name] != plain(chosen)[name]:
                was, now = (getattr(each, name) for each in (before, chosen))
                was, now = (label(was), label(now)) if name == "rules" else (was, now)
                raise HotDogError(
                    f"the run in {out} has {name} {was}, and cannot be resumed with {name} {now}"
                )
    else:
        folder.check_free()
    rows, interrupted = run(folder, chosen, resume, progress)
    steps, seconds = int(rows[-1]["steps"]), rows[-1]["seconds"]
    return Run(folder.path, folder.path / RUN_AGENT, chosen, steps, seconds, rows, interrupted)


def save_agent(
    model: Any, path: StrPath, rules: RulesLike = "standard", num_players: int = 2
) -> None:
    """Write a Stable-Baselines3 model's `MlpPolicy` as an agent file, which plays without torch."""
    require_extra("train", "save_agent")
    from hotdog_train.networks import export

    export(model.policy, Rules.load(rules), check_players(num_players)).save(path)
