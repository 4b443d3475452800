"""The default algorithm: PPO (Schulman et al., 2017), with the changes that `learner` lists."""

import dataclasses
import math
from typing import Any

from hotdog_env import HotDogError
from hotdog_train.algorithms.settings import (
    ClippingSettings,
    NetworkSettings,
    PolicyGradientSettings,
    Values,
    for_the_rules,
    for_the_start,
)
from hotdog_train.fields import setting
from hotdog_train.settings import SELF, RunSettings

# Best replies need these, in a run of any length.
FOR_BEST_REPLIES = {"trembles": 0.15, "regret_push": 0.2}
# A long run has updates to spare, and gains more from quieter ones. They are cheaper too.
LONG_STEPS = 15_000_000
LONG_MINUTES = 3
_LONG = {"tables": 1024, "batch_size": 2048, "learning_rate": 4e-3, "entropy": 0.02}
# Best replies keep the mixes by themselves, so less entropy is needed. Batches this large learn as
# much in a minute as smaller ones, and gain more from a second core.
_LONG_BEST_REPLIES = {
    "best_replies": True,
    "entropy": 0.01,
    "final_entropy": 0.0002,
    "tables": 2048,
    "batch_size": 4096,
    "learning_rate": 6e-3,
}
# With hidden coins a hand's worth is learnt slowly, so advantages lean less on the critic.
_BLUFFING = {
    "trembles": 0.02,
    "regret_push": 0.3,
    "gae_lambda": 0.7,
    "critic_lambda": 0.4,
    "averaging": 0.15,
}
_ENTROPY_IN_ONE_HAND = 0.09
_ENTROPY_LEFT = 0.1  # at the end of the run


@dataclasses.dataclass(frozen=True)
class ActorCriticSettings(PolicyGradientSettings, NetworkSettings):
    """Those that MMD shares with PPO."""

    # fmt: off
    magnet: float = setting(0.0,
        "the pull toward the averaged agent (magnetic mirror descent)", low=0, high=10)
    critic_lambda: float = setting(0.8,
        "how far the critic's targets look past the next step", low=0, high=1)
    remove_luck: bool = setting(True,
        "take the luck of dice, coins and mixing out of the advantages")
    trembles: float = setting(0.0,
        "the share of moves made at random at the start; it falls with the entropy bonus, "
        "except with best_replies",
        low=0, high=1)
    regret_push: float = setting(0.0,
        "the push toward actions with positive regret at the start, against 1 for the objective; "
        "it falls likewise", low=0, high=10)
    # fmt: on

    @classmethod
    def tuned(cls, run: RunSettings, given: Values) -> dict[str, Any]:
        for_the_budget = _LONG if _is_long(run) else {}
        tuned = for_the_budget | for_the_rules(run) | super().tuned(run, given)
        return tuned | _for_bluffing(run) if run.rules.hidden and SELF in run.opponents else tuned


@dataclasses.dataclass(frozen=True)
class PPOSettings(ClippingSettings, ActorCriticSettings):
    """Those of `ppo`."""

    # fmt: off
    best_replies: bool = setting(False,
        "learn against the rival's best reply, as ppo-best-replies; on from 3 minutes or 15 "
        "million steps of self-play, for two players with open coins")
    # fmt: on

    @classmethod
    def tuned(cls, run: RunSettings, given: Values) -> dict[str, Any]:
        """Raises `HotDogError` if best replies cannot be had."""
        meets_only_itself = set(map(str, run.opponents)) == {SELF} and not given.get("pool_share")
        needs = {
            "two players": run.num_players == 2,
            "open coins": not run.rules.hidden,
            "no rival but the present self": meets_only_itself,
            "remove_luck": given.get("remove_luck", True),
        }
        lacking = [need for need, is_met in needs.items() if not is_met]
        if given.get("best_replies") and lacking:
            raise HotDogError(f"best_replies needs {' and '.join(lacking)}")
        tuned = super().tuned(run, given)
        if _is_long(run) and not lacking and given.get("best_replies", True):
            return tuned | FOR_BEST_REPLIES | _LONG_BEST_REPLIES | for_the_start(run)
        return tuned | FOR_BEST_REPLIES if given.get("best_replies") else tuned


def _for_bluffing(run: RunSettings) -> dict[str, Any]:
    """For self-play with hidden coins. The bonus goes by a round's stakes, less in a long race."""
    entropy = _ENTROPY_IN_ONE_HAND / math.sqrt(run.rules.kennel)
    return _BLUFFING | {"entropy": entropy, "final_entropy": entropy * _ENTROPY_LEFT}


def _is_long(run: RunSettings) -> bool:
    return (run.steps or 0) >= LONG_STEPS or (run.minutes or 0) >= LONG_MINUTES
