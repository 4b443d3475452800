"""Build the wheel, and use it as someone would who has no checkout.

It is unpacked into a scratch folder, ahead of this environment's own copy on the import path, and
borrows this environment's dependencies. Its cache folders are blocked, as in a read-only install.
"""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = {"hotdog_env", "hotdog_agents", "hotdog_train", "hotdog_app"}


def check(condition: bool, problem: str) -> None:
    if not condition:
        sys.exit(f"wheel check failed: {problem}")


def main(scratch: Path) -> None:
    def run(*command: str | Path, keys: str = "") -> str:
        done = subprocess.run(
            command, cwd=scratch, env=env, input=keys, capture_output=True, text=True
        )
        check(done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout + done.stderr

    site, env = scratch / "site", dict(os.environ)
    run(sys.executable, "-m", "build", "--outdir", scratch, ROOT)  # the wheel, by way of the sdist
    (wheel,) = scratch.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    tops = {name.partition("/")[0] for name in names if ".dist-info" not in name}
    check(tops == PACKAGES, f"it holds {tops}")
    for file in (*ROOT.glob("app/hotdog_app/web/static/*"), *ROOT.glob("agents/*/data/*")):
        check("/".join(file.relative_to(ROOT).parts[1:]) in names, f"it lacks {file.name}")
    run(
        sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", site, wheel
    )
    for package in list(site.rglob("__init__.py")):
        (package.parent / "__pycache__").touch()  # a file in the way stops even root from writing
    env |= {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(scratch / "cache")}
    env.pop("NUMBA_CACHE_DIR", None)
    where = run(sys.executable, "-c", f"for name in {PACKAGES}: print(__import__(name).__file__)")
    check(where.count(str(site)) == len(PACKAGES), f"the packages came from\n{where}")

    hotdog, keys = site / "bin" / "hotdog", "d\ns\n1\n" * 500
    trained = run(hotdog, "train", "--out", "run", "--steps", "5000")
    check("Compiling" in trained, "the first run did not say that it compiles")
    check(
        "kennel first" in run(hotdog, "play", "--against", "run", keys=keys), "no game was played"
    )
    again = run(hotdog, "play", keys=keys)
    check("trained draws" in again, "the shipped agent did not play")
    check("Compiling" not in again, "compiled code was not cached")
    run(sys.executable, "-c", "import hotdog_env; hotdog_env.rule_suite('bags', 'test')")
    check("Compiling" not in run(hotdog, "solve"), "the shipped solution was not used")
    print(f"{wheel.name} trains and plays outside the checkout")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
