"""The settings that several algorithms have. docs/training.md says how they were tuned."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from hotdog_env.support.errors import HotDogError, brief, whole_number
from hotdog_train.fields import setting
from hotdog_train.settings import RunSettings

Values = Mapping[str, Any]  # of settings, by name
MAX_LAYERS = 8
MAX_WIDTH = 2048

# For going on from a strong network.
GAE_LAMBDA = 0.95
FULL_RATE_STEPS = 10_000_000  # below this, the learning rate goes by the root of the run's length
STEPS_A_MINUTE = 5_000_000  # roughly, for a budget in minutes


def for_the_rules(run: RunSettings) -> dict[str, Any]:
    """With hidden coins, bluffs must stay mixed to the end."""
    return {"entropy": 0.05, "final_entropy": 0.005} if run.rules.hidden else {}


def for_the_start(run: RunSettings) -> dict[str, Any]:
    """A start from another agent must not first unlearn it."""
    return {} if run.init is None else {"learning_rate": 2e-3, "entropy": 0.005}


def _widths(name: str, value: Any) -> tuple[int, ...]:
    if not isinstance(value, list | tuple) or not 1 <= len(value) <= MAX_LAYERS:
        raise HotDogError(f"{name} must list 1 to {MAX_LAYERS} widths, not {brief(value)}")
    return tuple(whole_number(f"each of {name}", width, 1, MAX_WIDTH) for width in value)


@dataclasses.dataclass(frozen=True)
class LearnerSettings(RunSettings):
    """Those of every built-in algorithm."""

    # fmt: off
    hidden: tuple[int, ...] = setting((96, 96, 96),
        "the widths of the network's hidden layers", check=_widths)
    tables: int = setting(512, "games played side by side", low=1, high=2**16)
    rollout: int = setting(16, "steps of each table between updates", low=1, high=1024)
    batch_size: int = setting(1024, "decisions in one gradient step", low=2, high=2**20)
    epochs: int = setting(1, "gradient passes for each decision", low=1, high=100)
    learning_rate: float = setting(5e-3,
        "at the start; it falls to nothing over the run", low=0, high=1e30)
    averaging: float = setting(0.02,
        "the agent is a moving average of the weights, over about this share of the run",
        low=0, high=1)
    pool_share: float = setting(0.0, "how often a rival called self is a past self", low=0, high=1)
    pool_size: int = setting(8, "past selves, taken evenly over the run", low=1, high=64)
    # fmt: on

    @classmethod
    def tuned(cls, run: RunSettings, given: Values) -> dict[str, Any]:
        """The defaults that differ for this run's game, budget or start, and the `given` values."""
        return for_the_start(run)


@dataclasses.dataclass(frozen=True)
class NetworkSettings(LearnerSettings):
    """Those of the algorithms that train the project's own `Perceptron`."""

    # fmt: off
    optimiser: str = setting("soap", "soap or adam", choices=("soap", "adam"))
    input_marks: bool = setting(False,
        "also give the network the spaces and the lead as thermometer codes; on for two players, "
        "and with hidden coins")
    move_marks: bool = setting(False,
        "have such codes cover the spaces that the dice lead to; on with hidden coins")
    # fmt: on

    @classmethod
    def tuned(cls, run: RunSettings, given: Values) -> dict[str, Any]:
        hidden = run.rules.hidden
        has_race = run.rules.kennel > 1
        codes = {
            "input_marks": has_race if hidden else run.num_players == 2,
            "move_marks": hidden and has_race,
        }
        return ({} if run.variants else codes) | for_the_start(run)


@dataclasses.dataclass(frozen=True)
class PolicyGradientSettings(LearnerSettings):
    """Those of PPO, MMD and MaskablePPO."""

    # fmt: off
    entropy: float = setting(0.03,
        "the entropy bonus at the start, in units of reward", low=1e-9, high=10)
    final_entropy: float = setting(0.0005,
        "the same at the end; it falls geometrically", low=1e-9, high=10)
    gae_lambda: float = setting(0.5, "how far advantages look past the next step", low=0, high=1)
    # fmt: on


@dataclasses.dataclass(frozen=True)
class ClippingSettings(PolicyGradientSettings):
    """Those of PPO and MaskablePPO."""

    clip_range: float = setting(0.2, "how far one update may move a probability", low=1e-3, high=10)


def for_going_on(usual: Any) -> dict[str, float]:
    """What to change in the `usual` settings, for self-play from a network of the same game.

    Such a network may be far better than this run could make from nothing, and three things would
    undo it. A new critic is wrong for a long time, so the advantages rest on the rewards instead. A
    short run cannot average away the noise of large steps, so its steps are small. And the softness
    with which a run begins is for exploring, so it begins as it would end.
    """
    steps = usual.steps or usual.minutes * STEPS_A_MINUTE
    share_of_rate = math.sqrt(min(steps / FULL_RATE_STEPS, 1))
    # The share that a run has left at its end. With best replies, only the entropy bonus falls.
    softness_left = 1 if usual.best_replies else usual.final_entropy / usual.entropy
    return {
        "gae_lambda": GAE_LAMBDA,
        "learning_rate": usual.learning_rate * share_of_rate,
        "entropy": usual.final_entropy,
        "trembles": usual.trembles * softness_left,
        "regret_push": usual.regret_push * softness_left,
    }
