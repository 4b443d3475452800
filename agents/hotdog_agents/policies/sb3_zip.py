"""A model saved by Stable-Baselines3 or sb3-contrib, as a policy. This module imports torch."""

import warnings
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file

from hotdog_env.engine import made_legal
from hotdog_env.game import NUM_ACTIONS, Rules, label
from hotdog_env.observation import FEATURES, Layout, check_batch
from hotdog_env.rollout import one_hot
from hotdog_env.support import Array, HotDogError

BLOCK_ROWS = 512  # torch always gets this many, so that rounding does not depend on the batch


class Sb3Policy:
    """Plays a Stable-Baselines3 `.zip`.

    A model that ignores masks has its masked moves replaced, as they were in its training.

    Args:
        path: The zip. It holds pickles, so loading it runs code, and warns of that.
        rules: The rules that it is to play. A zip records none, so only its spaces are checked.
        players: The number of seats.
        allow_other_rules: Accept observations of the right length, whatever their bounds.

    Raises:
        HotDogError: The zip is damaged, its model is recurrent, or its spaces do not fit.
    """

    def __init__(self, path: Path, rules: Rules, players: int, allow_other_rules: bool) -> None:
        self.name = str(path)
        self._model = _load_torch_policy(path)
        if hasattr(self._model, "lstm_actor"):
            raise HotDogError(f"{path} is recurrent: wrap it in an agent with probabilities_at")
        self._takes_dict = isinstance(self._model.observation_space, gymnasium.spaces.Dict)
        self._own_width = self._check_spaces(rules, players, allow_other_rules)
        self._full_width = Layout(rules, players).width
        # [the legal actions as bits, an action] is the action that the environment would play.
        self._replacements = np.array(
            [
                [made_legal(legal_bits, action) for action in range(NUM_ACTIONS)]
                for legal_bits in range(2**NUM_ACTIONS)
            ]
        )

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """Choose among the legal actions.

        Args:
            observations: float32 (n, features). A model of basic features takes full ones too.
            masks: int8 (n, 5), with 1 for a legal action.

        Returns:
            float64 (n, 5).

        Raises:
            HotDogError: An array has the wrong shape.
        """
        widths = self._own_width, self._full_width
        observations, masks = check_batch(observations, masks, widths, f"the agent {self.name}")
        count = len(masks)
        chosen = np.zeros((count, NUM_ACTIONS))
        for start in range(0, count, BLOCK_ROWS):
            rows = np.minimum(np.arange(start, start + BLOCK_ROWS), count - 1)  # pad with the last
            block = self._ask_model(observations[rows, : self._own_width], masks[rows])
            chosen[start : start + BLOCK_ROWS] = block[: count - start]
        return self._with_masked_moves_replaced(chosen, masks)

    def _check_spaces(self, rules: Rules, players: int, allow_other_rules: bool) -> int:
        """Return the length of the model's observation vector, once it is known to fit."""
        space = self._model.observation_space
        theirs = space.spaces.get("observation") if self._takes_dict else space
        candidates = (Layout(rules, players, each).vector_space() for each in FEATURES)
        shape = getattr(theirs, "shape", None)
        ours = next((candidate for candidate in candidates if candidate.shape == shape), None)
        if ours is None or self._model.action_space != gymnasium.spaces.Discrete(NUM_ACTIONS):
            raise HotDogError(
                f"the spaces of the model {self.name} do not fit {players} players under the rules "
                f"{label(rules)}"
            )
        if theirs != ours and not allow_other_rules:
            raise HotDogError(
                f"the model {self.name} was trained on other rules than {label(rules)}, as the "
                "bounds of its observations show; --allow-other-rules lets it try them"
            )
        return ours.shape[0]

    def _ask_model(self, vectors: Array, masks: Array) -> Array:
        """(n, 5) probabilities, which may put weight on masked actions."""
        model = self._model
        shown = {"observation": vectors, "action_mask": masks} if self._takes_dict else vectors
        tensors, _ = model.obs_to_tensor(shown)
        with torch.no_grad():
            if hasattr(model, "q_net"):
                return one_hot(model.q_net(tensors).argmax(dim=1).numpy())
            if isinstance(model, MaskableActorCriticPolicy):
                distribution: Any = model.get_distribution(tensors, masks.astype(bool))
            else:
                distribution = model.get_distribution(tensors)
            probabilities: Array = distribution.distribution.probs.numpy()
            return probabilities

    def _with_masked_moves_replaced(self, chosen: Array, masks: Array) -> Array:
        """Move each masked action's probability to the action that would be played for it."""
        legal_bits = masks @ 2 ** np.arange(NUM_ACTIONS)
        replacements = self._replacements[legal_bits]
        rows = np.arange(len(masks))
        played = np.zeros_like(chosen)
        for action in range(NUM_ACTIONS):
            played[rows, replacements[:, action]] += chosen[:, action]
        return played


def _load_torch_policy(path: Path) -> Any:
    """The zip's policy alone, so that the algorithm that trained it need not be known."""
    warnings.warn(f"{path} holds pickles, which run code: load only what you trust", stacklevel=1)
    try:
        stored: Any
        stored, weights, _ = load_from_zip_file(path, device="cpu")
        with torch.random.fork_rng(devices=[]):  # making a network draws on torch's generator
            model = stored["policy_class"](
                stored["observation_space"],
                stored["action_space"],
                lambda _: 0,  # the learning rate's schedule
                **stored["policy_kwargs"],
            )
        model.load_state_dict(weights["policy"])
    except Exception as error:
        raise HotDogError(
            f"{path} is damaged, or is not a Stable-Baselines3 model: {error}"
        ) from error
    model.set_training_mode(False)
    return model
