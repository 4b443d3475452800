"""Every setting of a training run, named once, with its help text and its limits."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from hotdog_env.game import Rules, check_players
from hotdog_env.rollout import AgentLike, is_policy
from hotdog_env.support import (
    HotDogError,
    StrPath,
    brief,
    one_of,
    read_toml,
    real_number,
    suggestion,
    whole_number,
)

SELF = "self"
Check = Callable[[str, Any], Any]


def _setting(default: Any, kind: type, check: Check, text: str, many: bool = False) -> Any:
    return dataclasses.field(
        default=default, metadata={"kind": kind, "check": check, "help": text, "many": many}
    )


def _whole(default: int | None, low: int, high: int | None, text: str) -> Any:
    return _setting(default, int, lambda name, value: whole_number(name, value, low, high), text)


def _real(default: float | None, low: float, high: float, text: str) -> Any:
    return _setting(default, float, lambda name, value: real_number(name, value, low, high), text)


def _opponents(name: str, value: Any) -> tuple[AgentLike, ...]:
    agents = value if isinstance(value, list | tuple) else [value]
    if not 1 <= len(agents) <= 64:
        raise HotDogError(f"{name} must list 1 to 64 agents, not {len(agents)}")
    for agent in agents:
        if not (is_policy(agent) or isinstance(agent, str | os.PathLike)):
            raise HotDogError(f"each of {name} must be an agent, not {brief(agent)}")
    named = (agent if is_policy(agent) else str(agent) for agent in agents)
    return tuple(SELF if str(agent).strip().lower() == SELF else agent for agent in named)


def _widths(name: str, value: Any) -> tuple[int, ...]:
    if not isinstance(value, list | tuple) or not 1 <= len(value) <= 8:
        raise HotDogError(f"{name} must list 1 to 8 widths, not {brief(value)}")
    return tuple(whole_number(f"each of {name}", width, 1, 2048) for width in value)


def _of_type(kind: type, what: str) -> Check:
    def check(name: str, value: Any) -> Any:
        if not isinstance(value, kind):
            raise HotDogError(f"{name} must be {what}, not {brief(value)}")
        return value

    return check


def _algo(name: str, value: Any) -> str:
    return one_of(name, value.strip().lower() if isinstance(value, str) else value, ("ppo", "dqn"))


@dataclasses.dataclass(frozen=True)
class TrainSettings:
    """Every setting of a training run. `train` takes them as keywords, and the command as flags.

    Attributes:
        rules: A preset's name, the path of a rules file, or a `Rules`. It is kept as a `Rules`.
        num_players: 2 to 4.
        algo: "ppo" or "dqn".
        opponents: "self", or agents. Each rival's seat is drawn from them for each game.
        steps: Stop after this many of the learner's decisions.
        minutes: Or stop after this long. 2, if neither budget is given.
        seed: With `steps`, one seed gives the same agent twice.
        hidden: The widths of the network's hidden layers.
        tables: The games that are played side by side.
        rollout: The steps of each table between updates.
        batch_size: The decisions in one gradient step.
        epochs: The gradient passes for each decision.
        learning_rate: At the start. It falls to nothing over the run.
        averaging: The agent is a moving average of the weights, over about this share of the run.
        shaping: The reward for each space of lead gained.
        pool_share: How often a rival called "self" is a past self.
        pool_size: How many past selves are kept. They are taken evenly over the run.
        entropy: PPO: the entropy bonus at the start, in units of reward.
        final_entropy: PPO: the same at the end. It falls geometrically.
        magnet: PPO: the pull toward the averaged agent (magnetic mirror descent).
        gae_lambda: PPO: how far advantages look past the next step.
        critic_lambda: PPO: the same for the critic's targets.
        clip_range: PPO: how far one update may move a probability.
        exploration: DQN: the chance of a random legal move, once it has fallen from 1.
        buffer_size: DQN: the decisions that are kept for replay.
        judge: Track exploitability. None does so in longer two-player self-play without refill.
        device: Where torch computes, such as "cpu" or "cuda".
        threads: Torch's threads. More gain a little on idle cores, and lose a lot on busy ones.

    Raises:
        HotDogError: A setting is out of range, or both `steps` and `minutes` are given.
    """

    # fmt: off
    rules: Rules = _setting("standard", str, lambda _, value: Rules.load(value),
        "a preset or a rules file")
    num_players: int = _setting(2, int, lambda _, value: check_players(value),
        "2 to 4")
    algo: str = _setting("ppo", str, _algo,
        "ppo or dqn")
    opponents: tuple[AgentLike, ...] = _setting((SELF,), str, _opponents,
        "self, or agents; each rival's seat is drawn from them for each game", many=True)
    steps: int | None = _whole(None, 1, 10**13,
        "stop after this many of the learner's decisions")
    minutes: float | None = _real(None, 1e-3, 10**6,
        "stop after this long; 2 if neither budget is given")
    seed: int = _whole(0, 0, 2**63 - 1,
        "with --steps, one seed gives the same agent twice")
    hidden: tuple[int, ...] = _setting((128, 128), int, _widths,
        "the widths of the network's hidden layers", many=True)
    tables: int = _whole(1024, 1, 2**16,
        "games played side by side")
    rollout: int = _whole(16, 1, 1024,
        "steps of each table between updates")
    batch_size: int = _whole(2048, 2, 2**20,
        "decisions in one gradient step")
    epochs: int = _whole(1, 1, 100,
        "gradient passes for each decision")
    learning_rate: float = _real(2e-3, 0, 1e30,
        "at the start; it falls to nothing over the run")
    averaging: float = _real(0.02, 0, 1,
        "the agent is a moving average of the weights, over about this share of the run")
    shaping: float = _real(0.0, -1, 1,
        "reward for each space of lead gained")
    pool_share: float = _real(0.0, 0, 1,
        "how often a rival called self is a past self")
    pool_size: int = _whole(8, 1, 64,
        "past selves, taken evenly over the run")
    entropy: float = _real(0.03, 1e-9, 10,
        "PPO: the entropy bonus at the start, in units of reward")
    final_entropy: float = _real(0.002, 1e-9, 10,
        "PPO: the same at the end; it falls geometrically")
    magnet: float = _real(0.0, 0, 10,
        "PPO: the pull toward the averaged agent (magnetic mirror descent)")
    gae_lambda: float = _real(0.7, 0, 1,
        "PPO: how far advantages look past the next step")
    critic_lambda: float = _real(0.8, 0, 1,
        "PPO: the same for the critic's targets")
    clip_range: float = _real(0.2, 1e-3, 10,
        "PPO: how far one update may move a probability")
    exploration: float = _real(0.05, 0, 1,
        "DQN: the chance of a random legal move, once it has fallen from 1")
    buffer_size: int = _whole(500_000, 1, 10**8,
        "DQN: decisions kept for replay")
    judge: bool | None = _setting(None, bool, _of_type(bool, "true or false"),
        "track exploitability; by default for two players without refill, in longer runs")
    device: str = _setting("cpu", str, _of_type(str, "a name such as cpu or cuda"),
        "where torch computes")
    threads: int = _whole(1, 1, 256,
        "torch's threads; more gain a little on idle cores, and lose a lot on busy ones")
    # fmt: on

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, field.metadata["check"](field.name, value))
        if self.steps is not None and self.minutes is not None:
            raise HotDogError("give steps or minutes, not both")
        if self.steps is None and self.minutes is None:
            object.__setattr__(self, "minutes", 2.0)

    def done(self, steps: int, seconds: float) -> float:
        """Say how far a run has got.

        Args:
            steps: The learner's decisions so far.
            seconds: The time spent training so far.

        Returns:
            The share of the budget that is spent, from 0 to 1.
        """
        spent = steps / self.steps if self.steps else seconds / 60 / (self.minutes or 1)
        return min(spent, 1.0)


NAMES = tuple(field.name for field in dataclasses.fields(TrainSettings))


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Settings by name, the later winning. One kind of budget displaces the other."""
    given = {name: value for name, value in changes.items() if value is not None}
    for name in given.keys() - set(NAMES):
        raise HotDogError(f"unknown setting {name!r}{suggestion(name, NAMES)}")
    budget = {"steps", "minutes"} if given.keys() & {"steps", "minutes"} else set()
    return {name: value for name, value in base.items() if name not in budget} | given


def read_settings_file(path: StrPath) -> dict[str, Any]:
    """The checked settings in a TOML file. A rules file that it names is looked for beside it."""
    settings = read_toml(path, (*NAMES, "players"), "settings file")
    if "players" in settings:  # as the flag is spelt
        settings["num_players"] = settings.pop("players")
    rules = settings.get("rules")
    if isinstance(rules, str) and (beside := Path(path).parent / rules).is_file():
        settings["rules"] = beside
    try:
        TrainSettings(**settings)
    except HotDogError as error:
        raise HotDogError(f"settings file {path}: {error}") from None
    return settings
