"""The memory guard, in a container."""

import psutil
import pytest

from hotdog_env import BatchEnv, HotDogError
from hotdog_env.support import memory


def test_a_containers_limit_counts_and_none_does_not(tmp_path, monkeypatch):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(memory, "_GROUP_LIMITS", (limit, tmp_path / "missing"))
    limit.write_text(f"{psutil.Process().memory_info().rss + 2**26}\n")
    with pytest.raises(HotDogError, match="would need"):
        BatchEnv(200_000)
    limit.write_text("max\n")
    assert BatchEnv(200_000).num_tables == 200_000
