"""What both algorithms share: seeding, schedules, the averaged agent, the pool, and saved state."""

import contextlib
import dataclasses
import math
from collections.abc import Iterator

import numpy as np
import torch

from hotdog_agents.policies import Network
from hotdog_env.observation import Layout
from hotdog_env.support import Array, HotDogError, check_fits
from hotdog_train.algorithms.dqn import MaskedDQN
from hotdog_train.algorithms.networks import blend, export
from hotdog_train.algorithms.ppo import TablePPO
from hotdog_train.settings import TrainSettings

WARM_UP = 0.01  # the share of the run over which the learning rate rises


@contextlib.contextmanager
def borrowed_torch(settings: TrainSettings) -> Iterator[None]:
    """SB3 draws on the global generators. Leave them, and torch's threads, as they were."""
    try:
        torch.zeros(1, device=settings.device).tolist()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0][:200]
        raise HotDogError(f"torch cannot use the device {settings.device!r}: {cause}") from None
    threads, generator = torch.get_num_threads(), np.random.get_state()
    torch.set_num_threads(settings.threads)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)
        np.random.set_state(generator)


class Learner:
    """One algorithm's model, driven a rollout at a time: `begin`, then `iterate` again and again.

    Args:
        settings: The run's. `algo` picks the model.

    Raises:
        HotDogError: The run would not fit in memory, or an opponent cannot be loaded.
    """

    def __init__(self, settings: TrainSettings) -> None:
        kept = settings.tables * settings.rollout * settings.num_players
        kept = settings.buffer_size if settings.algo == "dqn" else kept
        check_fits(16 * kept * Layout(settings.rules, settings.num_players).width, "this run")
        self.settings = settings
        torch.manual_seed(settings.seed)
        self.model = TablePPO(settings) if settings.algo == "ppo" else MaskedDQN(settings)
        self.model.rivals.pool.append(self.agent())
        self._done = 0.0

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def agent(self) -> Network:
        return export(self.model.average, self.settings.rules, self.settings.num_players)

    def begin(self, done: float) -> None:
        """Deal new games. A resumed run must not replay the ones that it began with."""
        seeds = np.random.SeedSequence([self.settings.seed, self.steps]).generate_state(4).tolist()
        torch.manual_seed(seeds[0])
        np.random.seed(seeds[1])
        self.model.rivals.random = np.random.default_rng(seeds[2])
        self.model.rivals.present, self._done = self.agent(), done
        self.model.begin(seeds[3])

    def iterate(self, done: float) -> dict[str, float]:
        settings, model = self.settings, self.model
        rate = settings.learning_rate * min(0.1 + done / WARM_UP, 1) * (1 - done)
        model.policy.optimizer.param_groups[0]["lr"] = rate
        metrics = model.iterate(done)
        finite = all(bool(weights.isfinite().all()) for weights in model.policy.parameters())
        if not (finite and math.isfinite(metrics["loss"])):
            raise HotDogError(
                f"the loss turned NaN or infinite by step {self.steps:,}; the last good checkpoint "
                "is kept. Resume with a lower --learning-rate"
            )
        # The window is never longer than a part of the run so far, so early agents are not stale.
        window = min(settings.averaging, done / 4)
        share = min((done - self._done) / window, 1.0) if window else 1.0
        blend(model.average.parameters(), model.policy.parameters(), share)
        self._done, pool = done, model.rivals.pool
        if settings.pool_share and len(pool) <= done * settings.pool_size:
            pool.append(self.agent())
        return {**metrics, "learning_rate": rate}

    def state(self) -> dict[str, Array]:
        model, tensors = self.model, {"steps": torch.tensor([self.steps])}
        for part, module in (("policy", model.policy), ("average", model.average)):
            tensors |= {f"{part}.{name}": value for name, value in module.state_dict().items()}
        for name, weights in model.policy.named_parameters():
            moments = model.policy.optimizer.state.get(weights, {})
            tensors |= {f"optimiser.{name}.{key}": value for key, value in moments.items()}
        arrays = {name: value.detach().cpu().numpy().copy() for name, value in tensors.items()}
        for index, past in enumerate(model.rivals.pool):
            for depth, (weights_of, biases) in enumerate(past.layers):
                arrays |= {f"pool.{index}.{depth}.w": weights_of, f"pool.{index}.{depth}.b": biases}
        return arrays

    def load(self, arrays: dict[str, Array]) -> None:
        def under(prefix: str) -> dict[str, torch.Tensor]:
            names = (name for name in arrays if name.startswith(prefix))
            return {name.removeprefix(prefix): torch.tensor(arrays[name]) for name in names}

        model, optimiser = self.model, self.model.policy.optimizer
        model.num_timesteps = int(arrays["steps"][0])
        model.policy.load_state_dict(under("policy."))
        model.average.load_state_dict(under("average."))
        named = (under(f"optimiser.{name}.") for name, _ in model.policy.named_parameters())
        moments = {index: state for index, state in enumerate(named) if state}
        optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
        pool, like = model.rivals.pool, self.agent()
        pool.clear()
        while f"{(at := f'pool.{len(pool)}')}.0.w" in arrays:
            depths = range(len(like.layers))
            layers = [(arrays[f"{at}.{depth}.w"], arrays[f"{at}.{depth}.b"]) for depth in depths]
            pool.append(dataclasses.replace(like, layers=layers))
