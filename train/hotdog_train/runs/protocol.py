"""`Algorithm`: the little that a learner must do for `train` to run it."""

from collections.abc import Callable
from typing import Any, Protocol

from hotdog_env.support.arrays import Array
from hotdog_train.runs.train_settings import TrainSettings

Callback = Callable[[int, dict[str, float], Any], object]  # (steps, metrics, agent)


class Algorithm(Protocol):
    """A learner. Give its class to `train` as `algo=`, or as `--algo package.module:Class`.

    `train` then does the rest: the budget, measuring, checkpoints, resuming, callbacks and seeds.
    It seeds torch's, NumPy's and Python's generators before it makes the learner, and again before
    `begin`. To accept `init=`, also have a method `start_from(network)`, which is given a ReLU
    network of the widths `settings.hidden`, whose `layers` are (inputs, outputs) weights and
    biases.

    To have settings of its own, give it a dataclass `Settings`. Each field is then a keyword of
    `train`, a flag, a key of a settings file, and an attribute of `settings`:

        class Mine:
            @dataclasses.dataclass
            class Settings:
                memory: int = 32
                decay: float = hotdog_train.setting(0.9, "of the traces", low=0, high=1)

    Attributes:
        steps: How many decisions it has learnt from. It starts at 0, and a resumed run sets it.
    """

    steps: int

    def __init__(self, settings: TrainSettings) -> None:
        """Make an untrained learner.

        Args:
            settings: The run's. `rules` and `num_players` are the game; the rest are its to use.
        """

    def begin(self, seed: int) -> None:
        """Get ready to iterate: once in a new run, and once after `load` in a resumed one.

        Args:
            seed: For its games. It is new at each resume, so that no game is played twice.
        """

    def iterate(self, done: float, limit: int) -> dict[str, float]:
        """Play a little, learn from it, and add to `steps`. It should take about a second or less.

        Args:
            done: The share of the run's budget that is spent, for schedules.
            limit: The decisions until the next measurement. Stop there if you can, so that every
                seed is measured at the same steps.

        Returns:
            Figures to log, by name. They become columns of `metrics.csv`.
        """

    def agent(self) -> Any:
        """Give what it has learnt so far.

        Returns:
            A `Policy`, a `MemoryPolicy`, or a torch module from observations to five logits. Linear
            layers with ReLU or Tanh between them are stored as weights. Any other agent is stored
            as `state()`, and is had back from a new learner by `load` and `agent`, without `begin`.
        """

    def state(self) -> dict[str, Array]:
        """Give all that it needs in order to go on after a stop.

        Returns:
            NumPy arrays or tensors, by any names. A module's `state_dict()` will do.
        """

    def load(self, state: dict[str, Array]) -> None:
        """Go on from a checkpoint.

        Args:
            state: What `state` returned, as NumPy arrays.
        """
