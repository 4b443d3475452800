"""Every setting of a training run, named once, with its help text and its limits."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from hotdog_env.game import Rules, check_players, check_start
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
from hotdog_train.recipes import LONG_MINUTES, LONG_STEPS, RECIPES, TAKE_MARKS, recipe_for

SELF = "self"
Check = Callable[[str, Any], Any]


def _tuned(setting: Any) -> Any:
    """Mark a setting whose default comes from the recipe for the algorithm and the game."""
    return dataclasses.field(default=None, metadata={**setting.metadata, "tuned": True})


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
    named = (_agent(f"each of {name}", agent) for agent in agents)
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


def _word(choices: tuple[str, ...]) -> Check:
    def check(name: str, value: Any) -> str:
        return one_of(name, value.strip().lower() if isinstance(value, str) else value, choices)

    return check


def _algo(name: str, value: Any) -> str | type:
    if isinstance(value, type) or (isinstance(value, str) and ":" in value):
        return value
    if isinstance(value, str):
        value = value.strip().lower().replace("_", "-")
    return one_of(f"{name}, unless it is package.module:Class,", value, RECIPES)


def _agent(name: str, value: Any) -> AgentLike:
    if not (is_policy(value) or isinstance(value, str | os.PathLike)):
        raise HotDogError(f"{name} must be an agent, not {brief(value)}")
    agent: AgentLike = value if is_policy(value) else str(value)
    return agent


def _unchecked(name: str, value: Any) -> Any:
    """For a setting that can be checked only against the others."""
    return value


@dataclasses.dataclass(frozen=True)
class TrainSettings:
    """Every setting of a training run. `train` takes them as keywords, and the command as flags.

    A setting that is left as None takes the value that was tuned for the algorithm, the game and
    the budget, if it has one. MMD and MaskablePPO read the settings that are marked PPO, and NFSP
    those of DQN.

    Attributes:
        rules: A preset's name, the path of a rules file, or a `Rules`. It is kept as a `Rules`.
        num_players: 2 to 4.
        algo: "ppo", "mmd", "nfsp", "dqn" or "maskable-ppo"; or an `Algorithm` of your own, as the
            class or as "package.module:Class".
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
        judge: Track exploitability. None does so for two players, if the rules are a preset or
            quick to solve, with `eval_every` or in longer self-play.
        device: Where torch computes, such as "cpu" or "cuda".
        threads: 2 gives PPO's critic a core of its own, and the same agent as 1. More than 3 go to
            torch, and pay only for large networks on idle cores.
        init: An agent to start from. A ReLU network is taken as it is, and sets `hidden` unless
            that is given. Any other agent is first cloned, by imitating its play.
        positions: The dogs' spaces at the start of each training game, the learner's first.
        first_roller: Who rolls first in each training game, the learner being 0.
        eval_every: Measure after every so many steps. None does so at 22 points of the budget.
        keep_every: Keep an agent file in the folder `agents` after every so many steps.
        optimiser: "soap" or "adam".
        remove_luck: PPO: take the luck of the dice, the coins and mixing out of the advantages.
        kl_penalty: MMD: the pull toward the policy of the last rollout, in units of reward.
        anticipation: NFSP: the share of games that a seat plays by its best response.
        input_marks: Give the network an input for each space of the board and each point of lead.
            Its agent file then has one more layer. Not for MaskablePPO, or an algorithm of your
            own.
        best_replies: PPO: learn against the rival's best reply, which finds the mixes that plain
            self-play misses. It needs two players, open coins, no rival but the present self, and
            `remove_luck`. Long runs that have those use it.

    Raises:
        HotDogError: A setting is out of range, or both `steps` and `minutes` are given.
    """

    # fmt: off
    rules: Rules = _setting("standard", str, lambda _, value: Rules.load(value),
        "a preset or a rules file")
    num_players: int = _setting(2, int, lambda _, value: check_players(value),
        "2 to 4")
    algo: str | type = _setting("ppo", str, _algo,
        f"{', '.join(RECIPES)}, or your own as package.module:Class")
    opponents: tuple[AgentLike, ...] = _setting((SELF,), str, _opponents,
        "self, or agents; each rival's seat is drawn from them for each game", many=True)
    steps: int | None = _whole(None, 1, 10**13,
        "stop after this many of the learner's decisions")
    minutes: float | None = _real(None, 1e-3, 10**6,
        "stop after this long; 2 if neither budget is given")
    seed: int = _whole(0, 0, 2**63 - 1,
        "with --steps, one seed gives the same agent twice")
    hidden: tuple[int, ...] = _tuned(_setting(None, int, _widths,
        "the widths of the network's hidden layers", many=True))
    tables: int = _tuned(_whole(None, 1, 2**16,
        "games played side by side"))
    rollout: int = _tuned(_whole(None, 1, 1024,
        "steps of each table between updates"))
    batch_size: int = _tuned(_whole(None, 2, 2**20,
        "decisions in one gradient step"))
    epochs: int = _tuned(_whole(None, 1, 100,
        "gradient passes for each decision"))
    learning_rate: float = _tuned(_real(None, 0, 1e30,
        "at the start; it falls to nothing over the run"))
    averaging: float = _real(0.02, 0, 1,
        "the agent is a moving average of the weights, over about this share of the run")
    shaping: float = _real(0.0, -1, 1,
        "reward for each space of lead gained")
    pool_share: float = _real(0.0, 0, 1,
        "how often a rival called self is a past self")
    pool_size: int = _whole(8, 1, 64,
        "past selves, taken evenly over the run")
    entropy: float = _tuned(_real(None, 1e-9, 10,
        "PPO: the entropy bonus at the start, in units of reward"))
    final_entropy: float = _tuned(_real(None, 1e-9, 10,
        "PPO: the same at the end; it falls geometrically"))
    magnet: float = _tuned(_real(None, 0, 10,
        "PPO: the pull toward the averaged agent (magnetic mirror descent)"))
    gae_lambda: float = _tuned(_real(None, 0, 1,
        "PPO: how far advantages look past the next step"))
    critic_lambda: float = _tuned(_real(None, 0, 1,
        "PPO: the same for the critic's targets"))
    clip_range: float = _real(0.2, 1e-3, 10,
        "PPO: how far one update may move a probability")
    exploration: float = _tuned(_real(None, 0, 1,
        "DQN: the chance of a random legal move, once it has fallen from 1"))
    buffer_size: int = _tuned(_whole(None, 1, 10**8,
        "DQN: decisions kept for replay"))
    judge: bool | None = _setting(None, bool, _of_type(bool, "true or false"),
        "track exploitability; by default in longer runs of two players, if solving is quick")
    device: str = _setting("cpu", str, _of_type(str, "a name such as cpu or cuda"),
        "where torch computes")
    threads: int = _whole(1, 1, 256,
        "2 gives PPO's critic a core of its own; more than 3 go to torch, and need idle cores")
    init: AgentLike | None = _setting(None, str, _agent,
        "an agent to start from; one that is not a network of ours is cloned first")
    positions: tuple[int, ...] | None = _setting(None, int, _unchecked,
        "the dogs' spaces at the start of each training game, the learner's first", many=True)
    first_roller: int | None = _setting(None, int, _unchecked,
        "who rolls first in each training game, the learner being 0")
    eval_every: int | None = _whole(None, 1, 10**13,
        "measure after every so many steps; by default, at 22 points of the budget")
    keep_every: int | None = _whole(None, 1, 10**13,
        "keep an agent file in agents/ after every so many steps")
    optimiser: str = _tuned(_setting(None, str, _word(("soap", "adam")),
        "soap or adam"))
    remove_luck: bool = _setting(True, bool, _of_type(bool, "true or false"),
        "PPO: take the luck of dice, coins and mixing out of the advantages")
    kl_penalty: float = _real(0.05, 0, 100,
        "MMD: the pull toward the policy of the last rollout, in units of reward")
    anticipation: float = _real(0.3, 1e-3, 1,
        "NFSP: the share of games that a seat plays by its best response")
    input_marks: bool = _tuned(_setting(None, bool, _of_type(bool, "true or false"),
        "give the network an input for each space of the board and each point of lead"))
    best_replies: bool = _tuned(_setting(None, bool, _of_type(bool, "true or false"),
        "PPO: learn against the rival's best reply; for self-play of two, with open coins"))
    # fmt: on

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, field.metadata["check"](field.name, value))
        is_long = (self.steps or 0) >= LONG_STEPS or (self.minutes or 0) >= LONG_MINUTES
        lacking = self._lacking_for_best_replies()
        if self.best_replies and lacking:
            raise HotDogError(f"best_replies needs {' and '.join(lacking)}")
        recipe = recipe_for(
            self.algo,
            self.rules,
            self.num_players,
            is_long,
            has_init=self.init is not None,
            may_reply=not lacking and self.best_replies is not False,
        )
        for name, value in recipe.items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, value)
        if self.input_marks and self.algo not in TAKE_MARKS:
            raise HotDogError(f"input_marks is only for the algorithms {', '.join(TAKE_MARKS)}")
        start = check_start(self.start_options(), self.rules, self.num_players)
        object.__setattr__(self, "first_roller", start.first_roller)
        if self.positions is not None:
            object.__setattr__(self, "positions", start.positions)
        if self.steps is not None and self.minutes is not None:
            raise HotDogError("give steps or minutes, not both")
        if self.steps is None and self.minutes is None:
            object.__setattr__(self, "minutes", 2.0)

    def start_options(self) -> dict[str, Any]:
        """Say how training games begin.

        Returns:
            The `options` of an environment's `reset`, for a learner in seat 0.
        """
        return {"positions": self.positions, "first_roller": self.first_roller}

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

    def _lacking_for_best_replies(self) -> list[str]:
        meets_only_itself = all(agent == SELF for agent in self.opponents) and not self.pool_share
        needs = {
            "the algorithm ppo": self.algo == "ppo",
            "two players": self.num_players == 2,
            "open coins": not self.rules.hidden,
            "no rival but the present self": meets_only_itself,
            "remove_luck": self.remove_luck,
        }
        return [need for need, is_met in needs.items() if not is_met]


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
