"""A torch module from any library as one of our policies."""

from collections.abc import Callable
from typing import Any

from hotdog_env.engine.state import Array
from hotdog_env.errors import require_extra


class TorchPolicy:
    """`scores` maps a CPU tensor of observations to five logits or, if `greedy`, to values."""

    def __init__(
        self, scores: Callable[[Any], Any], greedy: bool = False, name: str = "learned"
    ) -> None:
        require_extra("train", "TorchPolicy")
        self._scores, self._greedy, self.name = scores, greedy, name

    def probabilities(self, observations: Array, masks: Array) -> Array:
        import torch

        with torch.no_grad():
            scores = self._scores(torch.tensor(observations)).cpu().double()
        legal = scores.masked_fill(torch.tensor(masks) == 0, -torch.inf)
        chances = (
            torch.eye(legal.shape[1])[legal.argmax(dim=1)] if self._greedy else legal.softmax(1)
        )
        answer: Array = chances.numpy()
        return answer
