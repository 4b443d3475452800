"""`reset` with stated dice and draws."""

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotdog_agents import read_records
from hotdog_env import BatchEnv, HotDogError, Rules, hotdog_v1
from hotdog_env.engine.narrator import events_of
from manual import blocks
from support import any_rules, legal

SPOT = {"first_roller": 0, "dice": [2, "bone"], "draws": [[3, 5], [1, "stop"]]}
FORMS = [
    hotdog_v1.env,
    hotdog_v1.parallel_env,
    lambda: gymnasium.make("HotDog-v1", seat=0).unwrapped,
]


def finish(env, random):
    """Play a Parallel game to its end, and return all its events."""
    events = list(env.table().events)
    while env.agents:
        env.step(dict(zip(env.agents, legal(env._game.masks, random), strict=True)))
        events += env.table().events
    return tuple(events)


@pytest.mark.parametrize("make", FORMS, ids=["aec", "parallel", "gymnasium"])
def test_every_single_table_starts_there_and_records_it(make, tmp_path, hotdog):
    env = make()
    env.reset(seed=1, options=SPOT | {"positions": [4, 7]})
    table = env.table()
    assert (table.round, table.roller, table.dice) == (1, 0, (2, "bone"))
    assert [(each.position, each.coins, each.status) for each in table.players] == [
        (4, (3, 5), "drawing"),
        (7, (1,), "stopped"),
    ]
    assert [event.kind for event in table.events] == ["roll", "draw", "draw", "stop", "draw"]
    env.step({"player_0": 0} if make is hotdog_v1.parallel_env else 0)
    env.record(tmp_path / "games")
    env.reset(seed=1)  # the options held for one game
    assert all(len(player.coins) == 1 for player in env.table().players)
    env.record(tmp_path / "games")
    stated, plain = read_records(tmp_path / "games")
    assert (stated.tables()[1].players, stated.tables()[-1].first) == (table.players, 0)
    assert plain.tables()[-1] == env.table()
    assert "stops with 8" in hotdog("replay", "games", "--pause", 0)[1]


@settings(max_examples=25)
@given(any_rules(), st.integers(2, 4), st.integers(0, 6))
def test_stating_what_a_seed_dealt_gives_that_seeds_game(tmp_path_factory, rules, players, steps):
    path = tmp_path_factory.mktemp("record") / "games"
    env, random = hotdog_v1.parallel_env(players, rules), np.random.default_rng(steps)
    env.reset(seed=steps)
    for _ in range(steps):
        if env.agents and env.table().phase == "drawing":
            actions = legal(env._game.masks * [0.2, 1, 3, 1, 1], random)
            env.step(dict(zip(env.agents, actions, strict=True)))
    env.record(path)
    rounds = next(read_records(path))._fields["rounds"]
    if len(rounds) > 1 or not env.agents:
        return
    twin = hotdog_v1.parallel_env(players, rules)
    twin.reset(seed=steps, options=rounds[0])
    assert twin.snapshot()._refills == env.snapshot()._refills or not rules.hidden
    assert np.array_equal(twin._game.observations, env._game.observations)
    finish(env, np.random.default_rng(0))
    events = finish(twin, np.random.default_rng(0))
    assert twin.table() == env.table()
    twin.record(path)
    assert events_of(list(read_records(path))[1].tables()) == events


@pytest.mark.parametrize(
    ("options", "round_", "phase"),
    [
        ({"dice": np.array([1, 3])}, 1, "drawing"),
        ({"draws": [["Doubler"], [np.int64(5)]]}, 1, "drawing"),
        ({"draws": [[3, "stop"], [1, "poop"]]}, 1, "picking"),
        ({"first_roller": 1, "draws": [["poop"], ["poop"]]}, 2, "drawing"),
        ({"draws": [[1, 1, 2, 2, 3, "refill", 1], ["poop"]]}, 1, "drawing"),
    ],
)
def test_the_seed_decides_what_is_left_out(options, round_, phase, tmp_path):
    env = hotdog_v1.parallel_env()
    env.reset(seed=3, options=options)
    table = env.table()
    assert (table.round, table.phase) == (round_, phase)
    env.restore(env.snapshot())
    assert env.table() == table
    with pytest.raises(HotDogError, match="snapshot cannot be recorded"):
        env.record(tmp_path / "games")
    env.reset(seed=3, options=options)
    events = finish(env, np.random.default_rng(0))
    env.record(tmp_path / "games")
    assert events_of(next(read_records(tmp_path / "games")).tables()) == events


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dice": [5, 5]}, "dice cannot show"),
        ({"dice": [1]}, "two faces"),
        ({"draws": [[1]]}, "2 lists"),
        ({"draws": [1, 2]}, "2 lists"),
        ({"draws": [[5, 5], [1, 1]]}, "bag of the first seat does not hold 5"),
        ({"draws": [[True], [[1]]]}, "does not hold True"),
        ({"draws": [["stop"], [1]]}, "does not hold 'stop'"),
        ({"draws": [[3], []]}, "the second seat is drawing, but drew no coin"),
        ({"draws": [[3, 5], [1]]}, "seat 1 is still drawing after"),
        ({"draws": [[3, 5], ["poop", 1]]}, "the second seat, who is bust"),
        ({"draws": [[3, 5], ["poop", "stop"]]}, "seat 1 is out of the round"),
        ({"draws": [[3, 5], [1, "stop", 2]]}, "the second seat is stopped"),
        (
            {"draws": [["doubler", "stop"], [1, 1]]},
            r"STOP for the first seat, who has \['doubler'\]",
        ),
        ({"draws": [[1, "refill", 1], [1, 1]]}, r"REFILL for the first seat, who has \[1\]"),
        ({"draws": [[1, "poop"], [1, "poop"]]}, "end the last round"),
    ],
)
def test_a_spot_that_cannot_be_reached_is_refused_and_changes_nothing(options, cause):
    env = hotdog_v1.env(rules=Rules(max_rounds=1))
    env.reset(seed=0, options=SPOT)
    before = env.table()
    with pytest.raises(HotDogError, match=cause):
        env.reset(options=options)
    assert env.table() == before


def test_a_learner_who_would_never_be_asked_is_told_so():
    env = gymnasium.make("HotDog-v1", rules="poker-hand", seat=0)
    with pytest.raises(HotDogError, match="before the learner has a decision"):
        env.reset(options={"draws": [["poop"], [5, "stop"]]})


def test_batches_refuse_what_they_would_ignore():
    for batch in (BatchEnv(2), gymnasium.make_vec("HotDog-v1", 2)):
        for options in (SPOT, [None, SPOT]):
            with pytest.raises(HotDogError, match="single table"):
                batch.reset(options=options)


def test_the_manuals_example(capsys):
    exec(blocks("environment.md", "python")[1])
    assert "You: drawing, score 8, coins 3 5" in capsys.readouterr().out
