"""The built-in learners, a folder each, behind the protocol `hotdog_train.Algorithm`.

In each folder `__init__` says what the algorithm is and declares its settings, and `learner` has
its code. Start with `ppo`; `mmd`, `dqn`, `nfsp` and `maskable_ppo` are the baselines. `settings`
and `common` hold what several share, `going_on` the defaults that spare a strong start, and
`choosing` finds an algorithm by its name.

Only `common` and the learners import torch. Nothing here knows of run folders.
"""

from hotdog_train.algorithms.choosing import BEST_REPLIES, BUILT_IN, learner_class, settings_class
from hotdog_train.algorithms.going_on import for_going_on
from hotdog_train.algorithms.ppo import FOR_BEST_REPLIES, LONG_MINUTES
from hotdog_train.algorithms.settings import LearnerSettings, for_the_rules, for_the_start

__all__ = [
    "BEST_REPLIES",
    "BUILT_IN",
    "FOR_BEST_REPLIES",
    "LONG_MINUTES",
    "LearnerSettings",
    "for_going_on",
    "for_the_rules",
    "for_the_start",
    "learner_class",
    "settings_class",
]
