"""The trainer's only uses of Stable-Baselines3's private methods.

Our algorithms run their own loops, so they set a model up without `learn`, which the library has
no public way to do. pyproject.toml bounds its version, and tests/train/test_sb3_internals.py fails
if one of these methods changes.
"""

from typing import Any

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.type_aliases import TrainFreq, TrainFrequencyUnit


class MaskablePPOWithoutEnv(MaskablePPO):
    """MaskablePPO with an `MlpPolicy`, for a subclass that collects its own rollouts.

    Args:
        observation_space: Of one flat observation.
        action_space: Of one action.
        device: Where torch computes.
        policy_kwargs: As for MaskablePPO.
    """

    def __init__(
        self,
        observation_space: gymnasium.Space[Any],
        action_space: gymnasium.Space[Any],
        device: str,
        policy_kwargs: dict[str, Any],
    ) -> None:
        super().__init__(
            "MlpPolicy",
            None,  # type: ignore[arg-type]
            n_steps=1,  # the smallest rollout buffer, as it is not used
            device=device,
            policy_kwargs=policy_kwargs,
            _init_setup_model=False,
        )
        self.observation_space = observation_space
        self.action_space = action_space
        self.n_envs = 1
        self._setup_model()


class DQNWithoutSchedules(DQN):
    """DQN for a subclass that moves the exploration rate and the target network itself."""

    def start_collecting(self, seed: int) -> None:
        """Seed and reset the environment, as `learn` would. The count of steps is kept."""
        assert self.env is not None
        self.env.seed(seed)
        _, self._callback = self._setup_learn(1, reset_num_timesteps=False)

    def collect(self, steps: int) -> None:
        """Step every environment this many times, into the replay buffer."""
        assert self.env is not None
        assert self.replay_buffer is not None
        length = TrainFreq(steps, TrainFrequencyUnit.STEP)
        self.collect_rollouts(self.env, self._callback, length, self.replay_buffer)

    def _on_step(self) -> None:
        """Do nothing. This is where the stock DQN moves its schedules."""
