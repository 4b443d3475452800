"""A seed gives the games that it gave in each release. Never remake the pinned digests."""

import json

import pytest

from release import seeded_games
from support import SAMPLES


@pytest.mark.parametrize(
    ("release", "interface"),
    [
        pytest.param(release, each, id=f"{release}-{each.__name__}")
        for release, (interfaces, _) in seeded_games.RELEASES.items()
        for each in interfaces
    ],
)
def test_a_seed_gives_the_same_games(release, interface):
    pinned = json.loads((SAMPLES / release / "pinned" / "games.json").read_text())
    _, set_ups = seeded_games.RELEASES[release]
    assert seeded_games.digests(interface, set_ups) == pinned[interface.__name__]
