"""The built-in learners, a folder each, behind the protocol `hotdog_train.Algorithm`.

In each folder `__init__` says what the algorithm is and declares its settings, and `learner` has
its code. Start with `ppo`; `mmd`, `dqn`, `nfsp` and `maskable_ppo` are the baselines. `settings`
and `common` hold what several share, and `choosing` finds an algorithm by its name.

Only `common` and the learners import torch. Nothing here knows of run folders.
"""
