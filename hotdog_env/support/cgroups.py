"""The memory that Linux's control groups leave this process, as in a container or a Slurm job."""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

OWN_PROCESS = Path("/proc/self")


class _Names(NamedTuple):
    """What one version of control groups calls its files, and the cache in `memory.stat`."""

    limit: str
    usage: str
    cache: tuple[str, str]


_V1 = _Names(
    "memory.limit_in_bytes", "memory.usage_in_bytes", ("total_inactive_file", "total_active_file")
)
_V2 = _Names("memory.max", "memory.current", ("inactive_file", "active_file"))


def headrooms() -> list[int]:
    """The bytes left under each limit of this process's groups, and of the groups above them."""
    found = []
    with contextlib.suppress(OSError, ValueError):  # there are no groups here
        for folder, names in _own_groups():
            with contextlib.suppress(OSError, ValueError):  # this one has no limit
                found.append(_headroom(folder, names))
    return found


def _headroom(folder: Path, names: _Names) -> int:
    """The limit less the usage. Cached files count as used, but are given up on demand."""
    limit = int((folder / names.limit).read_text())
    used = 0
    with contextlib.suppress(OSError, ValueError):  # a sandbox may show the limit alone
        used = int((folder / names.usage).read_text())
        counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
        used -= sum(int(counts.get(name, 0)) for name in names.cache)
    return max(limit - max(used, 0), 0)


def _own_groups() -> Iterator[tuple[Path, _Names]]:
    """The folder of each memory group that holds this process, as far up as is mounted."""
    paths = {}
    for line in (OWN_PROCESS / "cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            paths[_V2] = PurePosixPath(path)
        elif "memory" in controllers.split(","):
            paths[_V1] = PurePosixPath(path)
    for names, root, mount_point in _mounts():
        own = paths.get(names, root)
        below = own.relative_to(root) if own.is_relative_to(root) else PurePosixPath()
        for group in (below, *below.parents):
            yield mount_point / group, names


def _mounts() -> Iterator[tuple[_Names, PurePosixPath, Path]]:
    """Each mount of memory groups: its version, the group at its top, and its folder."""
    for line in (OWN_PROCESS / "mountinfo").read_text().splitlines():
        mount, _, file_system = line.partition(" - ")
        root, mount_point = mount.split()[3:5]
        kind, *_, options = file_system.split()
        if kind == "cgroup2":
            yield _V2, PurePosixPath(root), Path(mount_point)
        elif kind == "cgroup" and "memory" in options.split(","):
            yield _V1, PurePosixPath(root), Path(mount_point)
