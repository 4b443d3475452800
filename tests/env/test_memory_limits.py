"""The memory guard, on control groups that are laid out in a folder."""

import pytest

from hotdog_env import BatchEnv, HotDogError
from hotdog_env.support.memory import available_bytes

MIB = 2**20
V1 = ("cgroup cgroup rw,memory", "4:memory:", "limit_in_bytes", "usage_in_bytes", "total_")
V2 = ("cgroup2 cgroup2 rw", "0::", "max", "current", "")


@pytest.fixture(params=[V1, V2], ids=["v1", "v2"])
def groups(request, tmp_path, monkeypatch):
    file_system, membership, limit_file, usage_file, prefix = request.param
    monkeypatch.setattr(cgroups, "OWN_PROCESS", tmp_path)

    def lay_out(own, mounted_from, limits):
        (tmp_path / "cgroup").write_text(f"3:cpu:/elsewhere\n{membership}{own}\n")
        mount = f"30 25 0:26 {mounted_from} {tmp_path / 'fs'} rw shared:4 - {file_system}\n"
        (tmp_path / "mountinfo").write_text(f"1 0 8:1 / / rw - ext4 /dev/sda1 rw\n{mount}")
        for group, (limit, used, cached) in limits.items():
            folder = tmp_path / "fs" / group
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"memory.{limit_file}").write_text(f"{limit * MIB if limit else 'max'}\n")
            (folder / f"memory.{usage_file}").write_text(f"{used * MIB}\n")
            (folder / "memory.stat").write_text(f"anon 1\n{prefix}inactive_file {cached * MIB}\n")

    return lay_out


def test_usage_is_subtracted_and_the_cache_is_not(groups):
    groups("/job", "/", {"job": (200, 190, 70), "other": (10, 10, 0)})
    assert available_bytes() == 80 * MIB
    with pytest.raises(HotDogError, match=r"0\.1 GiB is available"):
        BatchEnv(300_000)


def test_the_tightest_group_above_counts(groups):
    groups("/a/b/c", "/", {"a": (300, 260, 0), "a/b": (100, 20, 0), "a/b/c": (None, 20, 0)})
    assert available_bytes() == 40 * MIB


def test_a_container_sees_its_own_group_as_the_top(groups):
    groups("/docker/1", "/docker/1", {".": (100, 30, 0)})
    assert available_bytes() == 70 * MIB


def test_without_groups_the_systems_figure_stands(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroups, "OWN_PROCESS", tmp_path)
    assert cgroups.headrooms() == []
    assert available_bytes() > 100 * MIB
