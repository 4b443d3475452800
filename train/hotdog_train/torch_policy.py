"""A torch module from any library as one of our policies."""

from collections.abc import Callable
from typing import Any

from hotdog_env.game import NUM_ACTIONS
from hotdog_env.support import Array, require_extra


class TorchPolicy:
    """Lets a torch module play wherever an agent is asked for, as in `bench([policy, "odds"])`.

    The mask is applied here, so the module need not know of it.

    Args:
        scores: A module or function that maps a float32 CPU tensor of full observations,
            (n, features), to (n, 5): logits or, if `greedy`, action values.
        greedy: Take the best legal action, instead of sampling from the softmax.
        name: What results call it.

    Raises:
        HotDogError: The extra `[train]` is not installed.
    """

    def __init__(
        self, scores: Callable[[Any], Any], greedy: bool = False, name: str = "learned"
    ) -> None:
        require_extra("train", "TorchPolicy")
        self._scores = scores
        self._greedy = greedy
        self.name = name

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """Choose among the legal actions. No gradients are kept.

        Args:
            observations: float32 (n, features).
            masks: int8 (n, 5), with 1 for a legal action.

        Returns:
            (n, 5) probabilities.
        """
        import torch

        with torch.no_grad():
            scores = self._scores(torch.tensor(observations)).cpu().double()
        scores = scores.masked_fill(torch.tensor(masks) == 0, -torch.inf)
        chosen = torch.eye(NUM_ACTIONS)[scores.argmax(dim=1)] if self._greedy else scores.softmax(1)
        probabilities: Array = chosen.numpy()
        return probabilities
