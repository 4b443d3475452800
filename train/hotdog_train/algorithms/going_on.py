"""The defaults for going on with self-play from a network of the very same game.

Such a network may be far better than this run could make from nothing, and three things would undo
it. A new critic is wrong for a long time, so the advantages rest on the rewards instead. A short
run cannot average away the noise of large steps, so its steps are small. And the softness with
which a run begins is for exploring, so it begins as it would end.
"""

import math
from typing import Any

GAE_LAMBDA = 0.95
FULL_RATE_STEPS = 10_000_000  # below this, the learning rate goes by the root of the run's length
STEPS_A_MINUTE = 5_000_000  # roughly, for a budget in minutes


def for_going_on(usual: Any) -> dict[str, float]:
    """What is to differ from the `usual` settings of a run, which are a `TrainSettings`."""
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
