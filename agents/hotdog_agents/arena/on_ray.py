"""Playing jobs as Ray tasks.

A job's result depends on the job alone, and is taken once, from one object reference. So when a
worker dies and Ray runs its task again, no game is lost or counted twice.
"""

import contextlib
import dataclasses
import functools
import pickle
from collections.abc import Iterator, Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from hotdog_agents.arena.cluster import ray_cluster
from hotdog_agents.arena.contest import Contest, Job, JobResult, PlayJobs, results_in_order
from hotdog_agents.policies import module_of
from hotdog_env.rollout import AnyPolicy, name_of
from hotdog_env.support import HotDogError, versions

MAX_RETRIES = 5  # of a job whose worker has died


@contextlib.contextmanager
def on_ray(
    contest: Contest, policies: Sequence[AnyPolicy], num_cpus: int | None
) -> Iterator[PlayJobs]:
    """Play jobs on Ray. The loaded policies travel to the workers, which read none of our files.

    Args:
        contest: What the jobs are part of.
        policies: Its agents, loaded.
        num_cpus: As for `ray_cluster`.

    Yields:
        The function that plays jobs.

    Raises:
        HotDogError: Ray cannot be reached, an agent cannot be pickled, or a job fails.
    """
    with ray_cluster(num_cpus):
        import ray

        task = ray.remote(max_retries=MAX_RETRIES)(_play_in_worker)
        version = versions()["casino-hotdog"]
        pickled = ray.put(_pickle_for_workers(contest, policies))

        def submit(job: Job) -> Any:
            return task.remote(version, pickled, job)

        def wait_for(reference: Any) -> JobResult:
            try:
                result: JobResult | HotDogError = ray.get(reference)
            except ray.exceptions.RayError as error:
                cause = str(error).strip().splitlines()[-1]
                raise HotDogError(f"Ray could not finish a batch of games: {cause}") from None
            if isinstance(result, HotDogError):
                raise result
            return result

        workers = max(int(ray.cluster_resources().get("CPU", 1)), 1)
        yield lambda jobs: results_in_order(jobs, submit, wait_for, workers)


def _pickle_for_workers(contest: Contest, policies: Sequence[AnyPolicy]) -> bytes:
    """One pickle for both, so that they still share one value function when they are unpickled."""
    from ray import cloudpickle

    by_name = dataclasses.replace(contest, agents=[name_of(agent) for agent in contest.agents])
    modules = {module for agent in contest.agents if (module := module_of(agent))}
    users_own = [module for module in modules if "site-packages" not in (module.__file__ or "")]
    with contextlib.ExitStack() as stack:
        for module in users_own:  # the workers may lack it, so its code travels too
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            pickled: bytes = cloudpickle.dumps((by_name, list(policies)))
        except (pickle.PicklingError, TypeError) as error:
            raise HotDogError(f"Ray needs agents that can be pickled: {error}") from None
    return pickled


@functools.lru_cache(maxsize=1)
def _load_once(senders_version: str, pickled: bytes) -> tuple[Contest, list[AnyPolicy]]:
    """A worker keeps the last contest that it has seen."""
    own_version = versions()["casino-hotdog"]
    if own_version != senders_version:
        raise HotDogError(
            f"a Ray worker has casino-hotdog {own_version}, and this machine {senders_version}"
        )
    threadpool_limits(1)
    try:
        contest, policies = pickle.loads(pickled)
    except Exception as error:
        raise HotDogError(f"a Ray worker could not load the agents: {error}") from None
    return contest, policies


def _play_in_worker(senders_version: str, pickled: bytes, job: Job) -> JobResult | HotDogError:
    try:
        contest, policies = _load_once(senders_version, pickled)
        return contest.play(policies, job)
    except HotDogError as error:
        return HotDogError(str(error))  # if it were raised, Ray would bury it in a traceback
