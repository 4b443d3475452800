"""Playing jobs as Ray tasks.

A job's result depends on the job alone, and is taken once, from one object reference. So when a
worker dies and Ray runs its task again, no game is lost or counted twice.
"""

import contextlib
import dataclasses
import pickle
from collections.abc import Iterator, Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from hotdog_agents.arena.jobs import Contest, Job, Play, Played, in_order
from hotdog_agents.cluster import ray_cluster
from hotdog_agents.policies.loading import module_of
from hotdog_agents.versions import versions
from hotdog_env.errors import HotDogError
from hotdog_env.policy import AnyPolicy, name_of

RETRIES = 5
_opened: dict[int, tuple[Contest, list[AnyPolicy]]] = {}  # in a worker: its last parcel


def _parcel(contest: Contest, policies: Sequence[AnyPolicy]) -> bytes:
    """All that a worker needs, so that it reads none of this machine's files."""
    from ray import cloudpickle

    named = dataclasses.replace(contest, agents=[name_of(agent) for agent in contest.agents])
    modules = {module for agent in contest.agents if (module := module_of(agent))}
    own = [module for module in modules if "site-packages" not in (module.__file__ or "")]
    with contextlib.ExitStack() as stack:
        for module in own:  # the workers may lack a user's module, so its code travels too
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            agents = cloudpickle.dumps((named, list(policies)))
        except (pickle.PicklingError, TypeError) as error:
            raise HotDogError(f"Ray needs agents that can be pickled: {error}") from None
    return pickle.dumps((versions()["casino-hotdog"], agents))


def _open(parcel: bytes) -> tuple[Contest, list[AnyPolicy]]:
    version, agents = pickle.loads(parcel)
    if version != (own := versions()["casino-hotdog"]):
        raise HotDogError(f"a Ray worker has casino-hotdog {own}, and this machine {version}")
    threadpool_limits(1)
    try:
        contest, policies = pickle.loads(agents)
    except Exception as error:
        raise HotDogError(f"a Ray worker could not load the agents: {error}") from None
    return contest, policies


def _work(parcel: bytes, job: Job) -> Played | HotDogError:
    try:
        if hash(parcel) not in _opened:
            _opened.clear()
            _opened[hash(parcel)] = _open(parcel)
        contest, policies = _opened[hash(parcel)]
        return contest.play(policies, job)
    except HotDogError as error:
        return HotDogError(str(error))  # raised, Ray would bury it in a traceback


@contextlib.contextmanager
def ray_player(contest: Contest, policies: Sequence[AnyPolicy], cpus: int | None) -> Iterator[Play]:
    with ray_cluster(cpus):
        import ray

        task, parcel = ray.remote(max_retries=RETRIES)(_work), ray.put(_parcel(contest, policies))

        def result(reference: Any) -> Played:
            try:
                played: Played | HotDogError = ray.get(reference)
            except ray.exceptions.RayError as error:
                cause = str(error).strip().splitlines()[-1]
                raise HotDogError(f"Ray could not finish a batch of games: {cause}") from None
            if isinstance(played, HotDogError):
                raise played
            return played

        room = 2 * max(int(ray.cluster_resources().get("CPU", 1)), 1)
        yield lambda jobs: in_order(jobs, lambda job: task.remote(parcel, job), result, room)
