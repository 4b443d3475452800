import os
import random
import secrets
import signal

import pytest
from hypothesis import HealthCheck, settings

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # parallel test processes share the cores
# A shell starts a background job with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("HOTDOG_CACHE_DIR", str(folder))
    return folder


@pytest.fixture(autouse=True)
def repeatable_entropy(monkeypatch):
    """Games without a seed differ from one another, but not from one run of a test to the next."""
    entropy = random.Random(0)
    monkeypatch.setattr(secrets, "randbits", entropy.getrandbits)
    monkeypatch.setattr(secrets, "randbelow", entropy.randrange)


@pytest.fixture
def hotdog(capsys, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder: (status, stdout, stderr)."""
    import io

    from hotdog_app.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments, keys=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(keys))
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
