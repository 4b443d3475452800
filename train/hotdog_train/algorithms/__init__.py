"""The learning algorithms, one to a file, and `Learner`, which drives either of them.

Importing this imports torch. It may import `hotdog_train.settings`, `hotdog_agents` and
`hotdog_env`, and knows nothing of run folders.
"""

from hotdog_train.algorithms.learner import Learner, borrowed_torch
from hotdog_train.algorithms.networks import export

__all__ = ["Learner", "borrowed_torch", "export"]
