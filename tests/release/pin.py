"""Write down what a release does and offers, for test_pinned_release.py.

Run it once for a release, with that release importable and `tests/` on the path:

    python -m release.pin tests/samples/VERSION/pinned [MODULE ...]

With modules, it adds only their signatures: `hotdog_train.rllib` needs an environment of its own.
"""

import json
import sys
import tempfile
from pathlib import Path

from release import seeded_games, surface


def write(path, entries):
    """One entry to a line, so that the file can be read."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main(folder, *modules):
    folder = Path(folder)
    available = [name for name, needs in surface.MODULES.items() if surface.is_installed(needs)]
    for module in modules or available:
        write(folder / f"{module}.json", surface.signatures(module))
    if not modules:
        interfaces, set_ups = seeded_games.RELEASES[folder.parent.name]
        games = {each.__name__: seeded_games.digests(each, set_ups) for each in interfaces}
        write(folder / "games.json", games)
        write(folder / "flags.json", surface.flags())
        with tempfile.TemporaryDirectory() as scratch:
            write(folder / "routes.json", surface.routes(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
