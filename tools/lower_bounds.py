"""Print pip constraints that hold each dependency at the lowest version that pyproject.toml admits.

What they need in turn keeps its version from constraints.txt.
"""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
EXTRAS = ("train", "render", "web")  # the others' lower bounds are the versions in constraints.txt
# On Linux each release of torch is gigabytes of CUDA, so it stays at the one in constraints.txt.
NOT_LOWERED = {"torch"}
CHOSEN_BY_NUMBA = {"llvmlite"}

project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
requirements = list(project["dependencies"])
for extra in EXTRAS:
    requirements += project["optional-dependencies"][extra]

versions = dict(re.findall(r"^(\S+)==(\S+)$", (ROOT / "constraints.txt").read_text(), re.M))
for requirement in requirements:
    name, lowest = re.match(r"([\w-]+)>=([\w.]+)", requirement.lower()).groups()
    if name not in NOT_LOWERED:
        versions[name] = lowest
for name, version in versions.items():
    if name not in CHOSEN_BY_NUMBA:
        print(f"{name}=={version}")
