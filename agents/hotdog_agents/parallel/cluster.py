"""Connecting to Ray: the cluster that `RAY_ADDRESS` names, or a private one on this machine."""

import contextlib
import functools
import logging
import os
import signal
import site
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hotdog_env.support.errors import HotDogError, require_extra

_LOCAL = "local"  # the address at which Ray starts an instance of its own
_NO_USAGE_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0"}
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # despite its name, on Linux too


@contextlib.contextmanager
def ray_cluster(num_cpus: int | None = None) -> Iterator[None]:
    """Be connected to Ray for the length of a `with` block.

    A connection that exists is used, and left open. Otherwise this connects to the cluster that the
    environment variable `RAY_ADDRESS` names or, without one, starts a private Ray on this machine.

    Left to itself, a local Ray probes for an outside address, and asks cloud metadata servers about
    TPUs and its provider. This one stays on loopback, asks nobody, and sends no usage statistics.

    Args:
        num_cpus: The cores of a private Ray; by default, all. A cluster has its own.

    Yields:
        Nothing. Inside the block, use `ray` itself, or `bench(..., ray=True)`.

    Raises:
        HotDogError: The extra `[ray]` is not installed, or Ray cannot be reached or started.
    """
    require_extra("ray", "running on Ray")
    address = os.environ.get("RAY_ADDRESS") or _LOCAL
    switches = _NO_USAGE_STATISTICS | (_LOOPBACK_ONLY if address == _LOCAL else {})
    with _environment(switches):
        import ray

        if ray.is_initialized():
            yield
            return
        try:
            with _sigterm_handler_kept():
                if address == _LOCAL:
                    _start_private_ray(num_cpus)
                else:
                    ray.init(address, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise HotDogError(f"cannot connect to Ray at {address}: {error}") from None
        try:
            yield
        finally:
            ray.shutdown()


@functools.cache
def _scratch_home() -> tempfile.TemporaryDirectory[str]:
    """The home of every private Ray of this process, which is removed at exit.

    Ray makes its access token once in a process, and each later Ray's servers read it from there.
    """
    return tempfile.TemporaryDirectory()


def _start_private_ray(num_cpus: int | None) -> None:
    import ray

    keep_imported_ray_on_loopback()
    scratch_home = _scratch_home().name
    # With this file in its home, Ray does not go looking for its cloud provider.
    Path(scratch_home, "ray_bootstrap_config.yaml").write_text("{}\n")
    homes = {
        "HOME": scratch_home,
        "USERPROFILE": scratch_home,
        "PYTHONUSERBASE": site.getuserbase(),  # or its processes would miss `pip install --user`
    }
    with _environment(homes):
        ray.init(
            _LOCAL,
            logging_level=logging.ERROR,
            include_dashboard=False,
            resources={"TPU": 0},  # if it is not told, it asks a metadata server
            num_cpus=num_cpus,
        )


def keep_imported_ray_on_loopback() -> None:
    """Set Ray's loopback switch in a process that has already imported Ray.

    This is the project's one use of Ray's private parts. Ray reads `_LOOPBACK_ONLY` once, on
    import, which may have been before `ray_cluster` was called, and has no public way to set it
    later. So pyproject.toml bounds Ray's version, and a test checks that this still has its effect.

    Raises:
        RuntimeError: This version of Ray has no such switch, and so might reach outward.
    """
    constants: Any = sys.modules.get("ray._private.ray_constants")
    if not hasattr(constants, "ENABLE_RAY_CLUSTER"):
        raise RuntimeError("this version of Ray cannot be kept on loopback")
    constants.ENABLE_RAY_CLUSTER = False


@contextlib.contextmanager
def _sigterm_handler_kept() -> Iterator[None]:
    """Put back a handler of the caller's own, which `ray.init` replaces with one that exits."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if callable(handler) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


@contextlib.contextmanager
def _environment(changes: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables for the length of a `with` block."""
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
