"""What a Stable-Baselines3 model was shown in training, as far as the model itself tells."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from hotdog_env import HotDogError
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import Rules, label
from hotdog_env.observation.fields import LEAD_CAP, SCORE_BOUND
from hotdog_env.observation.layout import Layout, layouts_of


class ModelInputs(NamedTuple):
    """The observations that a model reads."""

    layout: Layout  # of one
    frames: int  # how many of the latest `VecFrameStack` joined: 1 without stacking


def model_inputs(
    model: Any, name: str, rules: Rules, players: int, allow_other_rules: bool = False
) -> ModelInputs:
    """What a model must be shown, by its `observation_space`. Errors call it `name`.

    With `allow_other_rules` a vector of the right length is accepted, whatever its finite bounds.

    Raises:
        HotDogError: The spaces are of another game, or a wrapper has changed them.
    """
    if model.action_space != gymnasium.spaces.Discrete(NUM_ACTIONS):
        raise HotDogError(f"{name} acts in {model.action_space}, not in Discrete({NUM_ACTIONS})")
    space = _vector_part(model.observation_space)
    if not isinstance(space, gymnasium.spaces.Box):
        raise HotDogError(f"{name} observes neither this game's vector nor its dict")
    if not space.is_bounded():
        raise HotDogError(
            f"{name} has observations without bounds, so a wrapper such as NormalizeObservation "
            "changed them. Train under VecNormalize, or write an agent that applies the wrapper"
        )
    size = space.low.size
    layouts = layouts_of(rules, players)
    is_portable = space.low.min() < -LEAD_CAP
    # Version 0 of the environment had a higher bound on scores.
    highs = space.high if is_portable else np.minimum(space.high, SCORE_BOUND)
    candidates = [
        ModelInputs(layout, size // layout.width) for layout in layouts if size % layout.width == 0
    ]
    for candidate in candidates:
        # `VecFrameStack` repeats each bound, although it lays the frames end to end.
        ours = candidate.layout.vector_space()
        bounds = np.repeat([ours.low, ours.high], candidate.frames, axis=1)
        if np.array_equal([space.low, highs], bounds):
            return candidate
    for layout, frames in candidates:
        if frames == 1 and space.shape == (layout.width,):
            if allow_other_rules:
                return ModelInputs(layout, frames)
            raise HotDogError(
                f"{name} was trained on other rules than {label(rules)}, or under a wrapper that "
                "changed its observations, as their bounds show; for a zip, --allow-other-rules "
                "lets it try"
            )
    for layout, frames in candidates:
        if np.array_equal(highs.ravel(), np.tile(layout.vector_space().high, frames)):
            raise HotDogError(
                f"{name} reads a stack of {frames} frames, made by a wrapper whose padding it does "
                "not record. Train under VecFrameStack, or write an agent with probabilities_at"
            )
    stacked = ", even as a stack of frames" if candidates else ""
    raise HotDogError(
        f"the spaces of {name} do not fit {players} players under the rules {label(rules)}{stacked}"
    )


def was_normalised(attributes: Mapping[str, Any]) -> bool:
    """Whether a model, given as its attributes, learned from what `VecNormalize` had rescaled.

    The algorithm keeps its last observations, and under that wrapper the original ones too. If the
    wrapper rescaled only the rewards, the last ones are still within their bounds.
    """
    if attributes.get("_last_original_obs") is None:
        return False
    last = attributes.get("_last_obs")
    if last is None:
        return True
    vectors = last["observation"] if isinstance(last, dict) else last
    # Rescaling takes each unset flag below zero. Of the true fields, only the leads go there.
    signed = np.count_nonzero(_vector_part(attributes["observation_space"]).low < 0)
    return bool((np.count_nonzero(vectors < 0, axis=1) > signed).any())


def _vector_part(space: Any) -> Any:
    if not isinstance(space, gymnasium.spaces.Dict):
        return space
    return space.spaces.get("observation") if set(space) <= {"observation", "action_mask"} else None
