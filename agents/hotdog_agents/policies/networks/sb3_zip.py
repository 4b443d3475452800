"""A model saved by Stable-Baselines3 or sb3-contrib, as a policy. This module imports torch."""

import pickle
import re
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib.ars.policies import ARSPolicy
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecNormalize

from hotdog_agents.policies.identity import digest
from hotdog_agents.policies.networks.network import with_masked_moves_replaced
from hotdog_agents.policies.networks.sb3_files import read_model, read_statistics
from hotdog_agents.policies.networks.sb3_inputs import ModelInputs, model_inputs, was_normalised
from hotdog_env import HotDogError
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import check_batch
from hotdog_env.rollout.policy import AnyPolicy, one_hot
from hotdog_env.support.common import Array

BLOCK_ROWS = 512  # torch always gets this many, so that rounding does not depend on the batch
_VECTOR, _MASK = "observation", "action_mask"
_LSTM = "lstm"

# What a model carries from one decision of a game to its next, with a row for each decision: its
# stacks of frames under `_VECTOR` and `_MASK`, and its (2, layers, units) states under `_LSTM`.
Memory = dict[str, Array]


def load_zip(path: Path, game: Layout, allow_other_rules: bool, trust_code: bool) -> AnyPolicy:
    """Load a model, to play as it was trained. The flags are those of `load_agent`.

    A zip records no rules, so only its spaces are checked against the game.
    """
    stored, weights = read_model(path, trust_code)
    network = _rebuilt_policy(path, stored, weights)
    inputs = model_inputs(
        network, f"the model {path}", game.rules, game.num_players, allow_other_rules
    )
    statistics = _statistics_of(path, was_normalised(stored), inputs, trust_code)
    remembers = inputs.frames > 1 or isinstance(network, RecurrentActorCriticPolicy)
    model = (Sb3MemoryPolicy if remembers else Sb3Policy)(network, inputs, statistics, str(path))
    if not trust_code:  # so that its files are all that decides its answers
        model.digest = digest(
            path.read_bytes(), pickle.dumps(statistics and vars(statistics).get("obs_rms"))
        )
    return model


class _Model:
    """A torch policy, behind the wrappers that it was trained under."""

    may_try_other_rules = True

    def __init__(
        self, network: Any, inputs: ModelInputs, statistics: VecNormalize | None, name: str
    ) -> None:
        self.name = name
        self.digest: str | None = None
        self._network = network
        self.layout = inputs.layout
        self._frames = inputs.frames
        self._statistics = statistics
        self._takes_dict = isinstance(network.observation_space, gymnasium.spaces.Dict)
        self._widths = self.layout.width, self.layout.with_features("full").width
        # The statistics are those of one frame if their wrapper was inside the stack's.
        self._normalises_first = statistics is not None and _width(statistics) == self.layout.width
        self._memories: dict[tuple[int, int], Memory] = {}  # one row each, by table and seat

    def identity(self) -> str | None:
        """A hash of its zip and its statistics, unless it may run a user's code."""
        return self.digest

    def blank_memory(self, count: int) -> Memory:
        """The memory at the start of a game. It is empty for a model that has none."""
        memory = {}
        if self._frames > 1:
            memory[_VECTOR] = np.zeros((count, self._frames * self.layout.width), np.float32)
            memory[_MASK] = np.zeros((count, self._frames * NUM_ACTIONS), np.float32)
        if isinstance(self._network, RecurrentActorCriticPolicy):
            layers, _, units = self._network.lstm_hidden_state_shape
            memory[_LSTM] = np.zeros((count, 2, layers, units), np.float32)
        return memory

    def decide(self, observations: Array, masks: Array, memory: Memory) -> Array:
        """float64 (n, 5) probabilities of the legal actions. `memory` moves on, in place."""
        who = f"the agent {self.name}"
        observations, masks = check_batch(observations, masks, self._widths, who)
        shown = {_VECTOR: self.layout.shown(observations), _MASK: masks}
        if self._normalises_first:
            shown = self._normalised(shown)
        if self._frames > 1:
            for key, newest in shown.items():
                memory[key] = np.hstack([memory[key][:, newest.shape[1] :], newest])
            shown = {key: memory[key] for key in shown}
        if not self._normalises_first:
            shown = self._normalised(shown)

        count = len(masks)
        chosen = np.zeros((count, NUM_ACTIONS))
        for start in range(0, count, BLOCK_ROWS):
            rows = np.minimum(np.arange(start, start + BLOCK_ROWS), count - 1)  # pad with the last
            block = {key: values[rows] for key, values in shown.items()}
            states = memory[_LSTM][rows] if _LSTM in memory else None
            probabilities, states = self._ask(block, masks[rows], states)
            chosen[start : start + BLOCK_ROWS] = probabilities[: count - start]
            if states is not None:
                memory[_LSTM][start : start + BLOCK_ROWS] = states[: count - start]
        return with_masked_moves_replaced(chosen, masks)

    def _normalised(self, shown: dict[str, Array]) -> dict[str, Array]:
        if self._statistics is None:
            return shown
        normalise: Any = self._statistics.normalize_obs
        if self._takes_dict:
            return dict(normalise(shown))
        return {**shown, _VECTOR: normalise(shown[_VECTOR])}

    @torch.no_grad()
    def _ask(
        self, shown: dict[str, Array], masks: Array, states: Array | None
    ) -> tuple[Array, Array | None]:
        """(n, 5) probabilities, which may put weight on masked actions, and the next states."""
        network = self._network
        distribution: Any
        given: Any = shown[_VECTOR]
        if self._takes_dict:
            given = {key: shown[key] for key in network.observation_space}
        tensors, _ = network.obs_to_tensor(given)
        if states is not None:
            before = tuple(torch.tensor(states).permute(1, 2, 0, 3).contiguous())
            distribution, after = network.get_distribution(tensors, before, torch.zeros(len(masks)))
            states = torch.stack(after).permute(2, 0, 1, 3).numpy()
        elif isinstance(network, MaskableActorCriticPolicy):
            distribution = network.get_distribution(tensors, masks.astype(bool))
        elif isinstance(network, ActorCriticPolicy):
            distribution = network.get_distribution(tensors)
        else:  # DQN, QRDQN and ARS take their best action
            actions, _ = network.predict(given, deterministic=True)
            return one_hot(actions), None
        return distribution.distribution.probs.numpy(), states


class Sb3Policy(_Model):
    """Plays a model without memory. If it ignores masks, its masked moves are replaced."""

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """(n, features), (n, 5) -> (n, 5). A model of basic features takes full ones too."""
        return self.decide(observations, masks, {})


class Sb3MemoryPolicy(_Model):
    """Plays a model with memory, which sees its own decisions alone, as in `HotDogVecEnv`."""

    def probabilities_at(
        self, observations: Array, masks: Array, *, tables: Array, seats: Array, starts: Array
    ) -> Array:
        places = [(int(table), int(seat)) for table, seat in zip(tables, seats, strict=True)]
        memory = self.blank_memory(len(places))
        for row, place in enumerate(places):
            if not starts[row]:
                for key, values in self._memories.get(place, {}).items():
                    memory[key][row] = values
        probabilities = self.decide(observations, masks, memory)
        for row, place in enumerate(places):
            self._memories[place] = {key: values[row].copy() for key, values in memory.items()}
        return probabilities


def _rebuilt_policy(path: Path, stored: dict[str, Any], weights: dict[str, Any]) -> Any:
    """The model's policy, built without knowing its algorithm."""
    arguments = [stored["observation_space"], stored["action_space"]]
    try:
        policy_class = stored["policy_class"]
        if not issubclass(policy_class, ARSPolicy):
            arguments.append(lambda _: 0)  # the learning rate's schedule, which ARS has no use for
        with torch.random.fork_rng(devices=[]):  # making a network draws on torch's generator
            network = policy_class(*arguments, **stored["policy_kwargs"])
        network.load_state_dict(weights)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise HotDogError(f"the policy of the model {path} cannot be rebuilt: {cause}") from error
    network.set_training_mode(False)
    return network


def _statistics_files(path: Path, is_needed: bool) -> list[Path]:
    """Where a zip's `VecNormalize` may have been saved, the likeliest first."""
    stem = path.stem
    names = [f"{stem}.vecnormalize.pkl", f"{stem}_vecnormalize.pkl"]
    if checkpoint := re.fullmatch(r"(.*)_(\d+_steps)", stem):  # as `CheckpointCallback` names them
        names.append(f"{checkpoint[1]}_vecnormalize_{checkpoint[2]}.pkl")
    if is_needed:  # otherwise these would be another model's
        names += [f"{stem}/vecnormalize.pkl", "vecnormalize.pkl", "vec_normalize.pkl"]
    return [path.parent / name for name in names]


def _statistics_of(
    path: Path, is_needed: bool, inputs: ModelInputs, trust_code: bool
) -> VecNormalize | None:
    """The wrapper that rescaled the model's observations, if it was saved beside the zip."""
    candidates = _statistics_files(path, is_needed)
    found = next((candidate for candidate in candidates if candidate.is_file()), None)
    if found is None and is_needed:
        raise HotDogError(
            f"{path} was trained under VecNormalize, and would play as another agent without its "
            f"statistics: save them as {candidates[0]}"
        )
    if found is None:
        return None

    statistics = read_statistics(found, trust_code)
    widths = inputs.layout.width, inputs.layout.width * inputs.frames
    if not isinstance(statistics, VecNormalize) or _width(statistics) not in widths:
        raise HotDogError(f"{found} does not hold a VecNormalize that fits the model {path}")
    return statistics


def _width(statistics: VecNormalize) -> int:
    space: Any = statistics.observation_space
    vector: Any = space[_VECTOR] if isinstance(space, gymnasium.spaces.Dict) else space
    return int(vector.shape[0])
