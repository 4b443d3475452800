"""The settings of a run, whatever its algorithm. Each of those declares its own."""

import dataclasses
import os
from typing import Any

from hotdog_agents.policies.loading import load_agent, path_as_agent
from hotdog_env.game.rules import SUITES, Rules, check_players
from hotdog_env.game.start import check_start
from hotdog_env.observation.layout import PORTABLE, Layout, layouts_for
from hotdog_env.rollout.policy import AgentLike, AnyPolicy, is_policy
from hotdog_env.support.errors import HotDogError, brief
from hotdog_train.fields import declared_by, setting

SELF = "self"
DEFAULT_MINUTES = 2.0
MAX_STEPS = 10**13
MAX_OPPONENTS = 64


def _agent(name: str, value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return path_as_agent(value)
    if not (is_policy(value) or isinstance(value, str)):
        raise HotDogError(f"{name} must be an agent, not {brief(value)}")
    return value


def _opponents(name: str, value: Any) -> tuple[AgentLike, ...]:
    agents = value if isinstance(value, list | tuple) else [value]
    if not 1 <= len(agents) <= MAX_OPPONENTS:
        raise HotDogError(f"{name} must list 1 to {MAX_OPPONENTS} agents, not {len(agents)}")
    named = (_agent(f"each of {name}", agent) for agent in agents)
    return tuple(SELF if str(agent).strip().lower() == SELF else agent for agent in named)


def spelt_plainly(name: str, algo: Any) -> Any:
    """A built-in algorithm's name in lower case and with hyphens. A user's own stays as it is."""
    is_built_in = isinstance(algo, str) and ":" not in algo
    return algo.strip().lower().replace("_", "-") if is_built_in else algo


@dataclasses.dataclass(frozen=True)
class RunSettings:
    """The settings that every run has. Each is declared with its line of `--help`."""

    # fmt: off
    rules: Rules = setting("standard",
        "a preset or a rules file; or several, to train one portable agent on them all",
        check=lambda _, value: Rules.load(value))
    suite: str | None = setting(None,
        f"train one portable agent on the training rules of {', '.join(SUITES)}", choices=SUITES)
    num_players: int = setting(2, "2 to 4", check=lambda _, value: check_players(value))
    algo: str | type = setting("ppo",
        "ppo, ppo-best-replies, mmd, nfsp, dqn, maskable-ppo, or your own as package.module:Class",
        check=spelt_plainly)
    opponents: tuple[AgentLike, ...] = setting((SELF,),
        "self, or agents; each rival's seat is drawn from them for each game", check=_opponents)
    steps: int | None = setting(None,
        "stop after this many of the learner's decisions", low=1, high=MAX_STEPS)
    minutes: float | None = setting(None,
        "stop after this long; 2 if neither budget is given", low=1e-3, high=10**6)
    seed: int = setting(0,
        "with --steps, one seed gives the same agent twice", low=0, high=2**63 - 1)
    shaping: float = setting(0.0, "reward for each space of lead gained", low=-1, high=1)
    judge: bool | None = setting(None,
        "track exploitability; by default with --eval-every and in longer runs, if that is quick")
    device: str = setting("cpu", "where torch computes")
    threads: int = setting(1,
        "2 gives PPO's critic a core of its own; more than 3 go to torch, and need idle cores",
        low=1, high=256)
    init: AgentLike | None = setting(None,
        "an agent to start from; one that is not a network of ours is cloned first", check=_agent)
    positions: tuple[int, ...] | None = setting(None,
        "the dogs' spaces at the start of each training game, the learner's first")
    first_roller: int | None = setting(None,
        "who rolls first in each training game, the learner being 0")
    eval_every: int | None = setting(None,
        "measure after every so many steps; by default, at 22 points of the budget",
        low=1, high=MAX_STEPS)
    keep_every: int | None = setting(None,
        "keep an agent file in agents/ after every so many steps", low=1, high=MAX_STEPS)
    # fmt: on
    variants: tuple[Rules, ...] = setting((), check=lambda _, value: tuple(map(Rules.load, value)))
    trust_code: bool = dataclasses.field(default=False, compare=False)

    def __post_init__(self) -> None:
        for name, declared in RUN_SETTINGS.items():
            value = getattr(self, name)
            if value is not None or declared.default is not None:
                object.__setattr__(self, name, declared.checked(value))
        for layout in self.layouts():
            check_start(self.start_options(), layout.rules, self.num_players)
        if self.steps is not None and self.minutes is not None:
            raise HotDogError("give steps or minutes, not both")
        if self.steps is None and self.minutes is None:
            object.__setattr__(self, "minutes", DEFAULT_MINUTES)

    def layouts(self) -> list[Layout]:
        """What the learner sees under each of the rules that it is trained on."""
        if self.variants:
            return layouts_for(self.variants, self.num_players, PORTABLE)
        return [Layout(self.rules, self.num_players)]

    def load_agent(
        self, agent: AgentLike, allow_other_rules: bool = False, rules: Rules | None = None
    ) -> AnyPolicy:
        """Load one of the run's `opponents`, or its `init`, for its game or for other `rules`."""
        options = {"allow_other_rules": allow_other_rules, "trust_code": self.trust_code}
        policy: AnyPolicy = load_agent(agent, rules or self.rules, self.num_players, **options)  # type: ignore[arg-type]
        return policy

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


RUN_KEYWORDS = tuple(field.name for field in dataclasses.fields(RunSettings))
RUN_SETTINGS = {
    name: each for name, each in declared_by(RunSettings).items() if name != "trust_code"
}
