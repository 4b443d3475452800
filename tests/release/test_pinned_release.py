"""Programs written for a release keep working, and its seeds give the same games.

The pinned files were written by pin.py from each release: 0.1 in samples/v1, and 0.2 in
samples/v2. Never remake them: the surface may grow, but nothing that is in them may go or
change.
"""

import dataclasses
import json

import pytest

from hotdog_train import TrainSettings
from release import seeded_games, surface
from support import SAMPLES

# The trainer's recipe is not part of the promise: these settings are tuned for each algorithm.
TUNED = [field.name for field in dataclasses.fields(TrainSettings) if field.metadata.get("tuned")]
RETUNED = {f"TrainSettings.(): {name} has another default" for name in TUNED}

# None stands for the length of a profile, and for one agent still means 2.
WIDENED = {"exploit: num_players has another default"}
# Gymnasium says so of any id that has a later version.
pytestmark = pytest.mark.filterwarnings("ignore:.*HotDog-v0 is out of date")
each_release = pytest.mark.parametrize("release", seeded_games.RELEASES)


def pinned(release, name):
    return json.loads((SAMPLES / release / "pinned" / f"{name}.json").read_text())


@pytest.mark.parametrize(
    ("release", "interface"),
    [
        pytest.param(release, each, id=f"{release}-{each.__name__}")
        for release, (interfaces, _) in seeded_games.RELEASES.items()
        for each in interfaces
    ],
)
def test_a_seed_gives_the_same_games(release, interface):
    _, set_ups = seeded_games.RELEASES[release]
    assert seeded_games.digests(interface, set_ups) == pinned(release, "games")[interface.__name__]


@pytest.mark.parametrize(
    ("release", "module"),
    [
        pytest.param(release, module, marks=pytest.mark.slow if needs else [])  # to import
        for release in seeded_games.RELEASES
        for module, needs in surface.MODULES.items()
        if surface.is_installed(needs) and (SAMPLES / release / f"pinned/{module}.json").exists()
    ],
)
def test_public_calls_still_fit(release, module):
    current, faults = surface.signatures(module, inherited=True), []
    for name, released in pinned(release, module).items():
        now = current.get(name, "gone")
        if isinstance(released, list) and isinstance(now, list):
            faults += [f"{name}: {why}" for why in surface.broken_calls(released, now)]
        elif now != released:
            faults.append(f"{name} is {now}")
    assert [fault for fault in faults if fault not in RETUNED | WIDENED] == []


@pytest.mark.parametrize(
    ("changed", "faults"),
    [
        (lambda a, b=1, d=0, *, e=0, c=2: None, []),
        (lambda a=0, b=1, c=2: None, []),
        (lambda a, b=1: None, ["c is gone"]),
        (lambda a, d=0, b=1, *, c=2: None, ["b has moved"]),
        (lambda a, *, b=1, c=2: None, ["b has moved"]),
        (lambda a, b=5, *, c=2: None, ["b has another default"]),
        (lambda a, b=1, *, c=2, d: None, ["d is new and required"]),
    ],
)
def test_a_signature_may_grow_but_not_change(changed, faults):
    released = surface.signature_of(lambda a, b=1, *, c=2: None)
    assert list(surface.broken_calls(released, surface.signature_of(changed))) == faults


@each_release
def test_flags_keep_their_meaning(release):
    released, current = pinned(release, "flags"), surface.flags()
    released["hotdog exploit argument 1"]["nargs"] = "+"  # it took one agent, and now takes more
    assert {flag: current.get(flag) for flag in released} == released
    commands = {flag.partition(" -")[0] for flag in released}
    new_in_old_commands = (
        flag
        for flag in current.keys() - released.keys()
        if flag.partition(" -")[0].partition(" argument")[0] in commands
    )
    assert [flag for flag in new_in_old_commands if current[flag]["required"]] == []


@each_release
def test_no_new_flag_makes_an_abbreviation_ambiguous(release):
    def meanings(start, flags):
        return 1 if start in flags else sum(flag.startswith(start) for flag in flags)

    released, current = pinned(release, "flags"), surface.flags()
    starts = {flag[:end] for flag in released if " --" in flag for end in range(len(flag))}
    unique = (start for start in starts if " --" in start and meanings(start, released) == 1)
    assert [start for start in unique if meanings(start, current) != 1] == []


def test_routes_keep_their_replies(tmp_path):
    current = surface.routes(tmp_path)
    for route, released in (*pinned("v1", "routes").items(), *pinned("v2", "routes").items()):
        assert current[route]["status"] == released["status"], route
        assert set(released["keys"]) <= set(current[route]["keys"]), route
