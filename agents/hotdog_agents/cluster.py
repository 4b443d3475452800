"""Connecting to Ray: the cluster that `RAY_ADDRESS` names, or a private one on this machine."""

import contextlib
import logging
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from hotdog_env.errors import HotDogError, require_extra

_LOOPBACK_ONLY = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"


@contextlib.contextmanager
def _environment(changes: Mapping[str, str]) -> Iterator[None]:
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


@contextlib.contextmanager
def ray_cluster(num_cpus: int | None = None) -> Iterator[None]:
    """Be connected to Ray for the length of a `with` block. A connection that exists is used.

    Left to itself, a local Ray probes for an outside address, and asks cloud metadata servers about
    TPUs and its provider. This one stays on loopback, asks nobody, and sends no usage statistics.
    """
    require_extra("ray", "running on Ray")
    address = os.environ.get("RAY_ADDRESS") or "local"
    quiet = {"RAY_USAGE_STATS_ENABLED": "0"} | ({_LOOPBACK_ONLY: "0"} if address == "local" else {})
    with tempfile.TemporaryDirectory() as home, _environment(quiet):
        import ray

        if ray.is_initialized():
            yield
            return
        options: dict[str, object] = {"logging_level": logging.ERROR}
        changes = {}
        if address == "local":
            # Ray reads its loopback switch on import, which may have been before this call.
            sys.modules["ray._private.ray_constants"].ENABLE_RAY_CLUSTER = False  # type: ignore[attr-defined]
            # With this file in its home, Ray does not go looking for its cloud provider.
            Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
            changes = {"HOME": home, "USERPROFILE": home}
            options |= {"include_dashboard": False, "resources": {"TPU": 0}, "num_cpus": num_cpus}
        try:
            with _environment(changes):
                ray.init(address, **options)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise HotDogError(f"cannot connect to Ray at {address}: {error}") from None
        try:
            yield
        finally:
            ray.shutdown()
