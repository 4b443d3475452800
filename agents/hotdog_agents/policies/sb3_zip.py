"""A model saved by Stable-Baselines3 or sb3-contrib, as a policy."""

import warnings
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file

from hotdog_agents.reading import certain, checked
from hotdog_env import layout
from hotdog_env.engine.state import NUM_ACTIONS, Array
from hotdog_env.engine.steps import made_legal
from hotdog_env.errors import HotDogError
from hotdog_env.rules import Rules, label
from hotdog_env.settings import Settings

BLOCK = 512  # always this many rows, so that rounding does not depend on the batch


class Sb3Agent:
    """A model that ignores masks has its masked moves replaced, as they were in its training."""

    def __init__(self, path: Path, rules: Rules, players: int, other_rules: bool) -> None:
        self.name = str(path)
        warnings.warn(
            f"{path} holds pickles, which run code: load only what you trust", stacklevel=1
        )
        try:
            data: Any
            data, weights, _ = load_from_zip_file(path, device="cpu")
            space, actions = data["observation_space"], data["action_space"]
            with torch.random.fork_rng(devices=[]):
                self._policy = data["policy_class"](
                    space, actions, lambda _: 0, **data["policy_kwargs"]
                )
            self._policy.load_state_dict(weights["policy"])
        except Exception as error:
            raise HotDogError(
                f"{path} is damaged, or is not a Stable-Baselines3 model: {error}"
            ) from error
        self._policy.set_training_mode(False)
        if hasattr(self._policy, "lstm_actor"):
            raise HotDogError(f"{path} is recurrent: wrap it in an agent with probabilities_at")
        self._flat = not isinstance(space, gymnasium.spaces.Dict)
        vector = space if self._flat else space.spaces.get("observation")
        ours = [Settings(players, rules, features).vector_space() for features in layout.FEATURES]
        fitting = [own for own in ours if own.shape == getattr(vector, "shape", None)]
        if not fitting or actions != gymnasium.spaces.Discrete(NUM_ACTIONS):
            raise HotDogError(
                f"the spaces of the model {path} do not fit {players} players under the rules "
                f"{label(rules)}"
            )
        if vector != fitting[0] and not other_rules:
            raise HotDogError(
                f"the model {path} was trained on other rules than {label(rules)}, as the bounds "
                "of its observations show; --allow-other-rules lets it try them"
            )
        self._widths = fitting[0].shape[0], layout.width(rules, players)
        # moved[legal actions as bits, action] is the action that the environment would play.
        self._moved = np.array(
            [[made_legal(bits, action) for action in range(NUM_ACTIONS)] for bits in range(32)]
        )

    def probabilities(self, observations: Array, masks: Array) -> Array:
        observations, masks = checked(observations, masks, self._widths, f"the agent {self.name}")
        weights = np.zeros((len(masks), NUM_ACTIONS))
        for start in range(0, len(masks), BLOCK):
            rows = np.minimum(np.arange(start, start + BLOCK), len(masks) - 1)
            block = self._block(observations[rows, : self._widths[0]], masks[rows])
            weights[start : start + BLOCK] = block[: len(masks) - start]
        out, rows = np.zeros_like(weights), np.arange(len(masks))
        moved = self._moved[masks @ 2 ** np.arange(NUM_ACTIONS)]
        for action in range(NUM_ACTIONS):
            out[rows, moved[:, action]] += weights[:, action]
        return out

    def _block(self, vectors: Array, masks: Array) -> Array:
        policy = self._policy
        shown = vectors if self._flat else {"observation": vectors, "action_mask": masks}
        tensors, _ = policy.obs_to_tensor(shown)
        with torch.no_grad():
            if hasattr(policy, "q_net"):
                return certain(policy.q_net(tensors).argmax(dim=1).numpy())
            masking = isinstance(policy, MaskableActorCriticPolicy)
            spread = policy.get_distribution(tensors, *([masks.astype(bool)] if masking else []))
            weights: Array = spread.distribution.probs.numpy()
            return weights
