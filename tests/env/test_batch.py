import copy
import pickle
import tracemalloc

import gymnasium
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hotdog_agents import load_agent
from hotdog_env import BatchEnv, HotDogError, Rules, observation_fields
from hotdog_env.adapters import single_table
from hotdog_env.engine import fingerprint
from hotdog_env.engine.state import WON
from hotdog_env.observation.writer import observe_seats, observe_table
from support import LINE_UPS, any_rules, legal, tolerance


def play(batch, steps, step):
    random, seen = np.random.default_rng(0), []
    for _ in range(steps):
        step = batch.step(legal(step.masks, random))
        seen.append([step.observations, step.rewards, step.terminated, step.final_observations])
    return pickle.dumps(seen)


def first_games(rules, thresholds, tables, options=None):
    """Each seat's share of wins in every table's first game."""
    players = len(thresholds)
    agents = [load_agent(f"threshold:{n}", rules, players) for n in thresholds]
    batch = BatchEnv(tables, players, rules, features="basic")
    step, wins, done = batch.reset(1, options), np.zeros(players), np.zeros(tables, bool)
    actions = np.zeros((tables, players), np.int64)
    while not done.all():
        rows = np.flatnonzero(~done)  # the others only pass the time
        for seat, agent in enumerate(agents):
            seen = step.observations[rows, seat], step.masks[rows, seat]
            actions[rows, seat] = agent.probabilities(*seen).argmax(axis=1)
        step = batch.step(actions, step)
        assert not step.replaced[rows].any()
        wins += (step.rewards[rows] == 1).sum(axis=0)
        done |= step.terminated | step.truncated
    return wins / tables


@pytest.mark.parametrize(("rules", "thresholds", "chances"), LINE_UPS)
@pytest.mark.slow
def test_threshold_line_ups_match_their_exact_chances(rules, thresholds, chances):
    for found, chance in zip(first_games(rules, thresholds, 20_000), chances, strict=True):
        assert found == pytest.approx(chance, abs=tolerance(chance, 20_000))


@pytest.mark.slow
def test_rolling_first_is_a_slight_handicap():
    found = first_games("standard", [6, 6], 200_000, {"first_roller": 0})[0]
    assert found == pytest.approx(0.494468865, abs=tolerance(0.5, 200_000))
    assert abs(0.5 - 0.494468865) > tolerance(0.5, 200_000)


@settings(max_examples=40)
@given(any_rules(), st.integers(2, 4), st.sampled_from(["full", "basic"]))
@example(Rules(coins=range(1, 21)), 4, "full")  # the widest hands
def test_the_batch_writer_gives_what_the_plain_one_does(rules, players, features):
    count = 139  # two blocks, a tile and three over
    batch = BatchEnv(count, players, rules, features=features)
    step, random = batch.reset(0), np.random.default_rng(0)
    for _ in range(12):
        step = batch.step(legal(step.masks * [0.3, 1, 1, 1, 1], random))
    layout, tables = batch._tables.layout, batch._tables.records

    def plainly(layout, tables):
        alone = [observe_table(layout, tables, row) for row in range(len(tables))]
        return [np.stack(part) for part in zip(*alone, strict=True)]

    assert all(map(np.array_equal, (step.observations, step.masks), plainly(layout, tables)))
    tables["phase"][:5] = WON
    tables["players"]["points"][5:20, 0] += 2 ** np.arange(9, 24)  # past where scores saturate
    rows, seats = random.integers(count, size=75), random.integers(players, size=75)
    for each in (layout, layout.state_layout):
        found = observe_seats(each, tables, rows, seats)
        for part, wanted in zip(found, plainly(each, tables), strict=True):
            assert np.array_equal(part, wanted[rows, seats])


def test_a_single_table_never_reaches_the_batch_writer(monkeypatch, hotdog):
    monkeypatch.delattr("hotdog_env.observation.writer.write_seats_in_blocks")
    env = gymnasium.make("HotDog-v1", opponents=["odds"])
    env.reset(seed=0)
    env.step(1)
    assert env.unwrapped.state().any()
    assert hotdog("play", "--against", "odds", keys="d\nq\n")[0] == 0
    # The PettingZoo forms step and observe in one kernel. This is all that goes into it.
    compiled_in = set(fingerprint._describe(single_table._advance, set()))
    assert "hotdog_env.observation.writer.write_seat" in compiled_in
    assert not [part for part in compiled_in if "batch_writer" in part]


@pytest.mark.parametrize("threads", [2, 7])
def test_threads_change_nothing(threads):
    one, many = BatchEnv(50, 3), BatchEnv(50, 3, threads=threads)
    assert play(one, 100, one.reset(3)) == play(many, 100, many.reset(3))


def test_pickle_and_deepcopy_mid_game():
    batch = BatchEnv(8, threads=2)
    step = batch.step(batch.reset(1).masks.argmax(axis=-1))
    twins = [copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))]
    assert {play(twin, 60, step) for twin in twins} == {play(batch, 60, step)}


def test_a_finished_table_shows_its_end_and_restarts_with_the_options():
    batch, at = BatchEnv(64, threads=2), observation_fields()["position"]
    step, finished = batch.reset(1, {"positions": [17, 9]}), 0
    for _ in range(12):
        step = batch.step(step.masks.argmax(axis=-1))
        done = step.terminated
        assert ((step.final_observations[..., at.start] == 1) == (step.rewards == 1)).all()
        assert not step.final_observations[~done].any()
        assert (step.observations[done, 0, at] * 18).round().tolist() == [[17, 9]] * done.sum()
        finished += done.sum()
    assert finished > 64


def test_truncation_pays_nothing():
    batch = BatchEnv(16, rules=Rules(max_rounds=1))
    step, truncated = batch.reset(0), 0
    for _ in range(6):
        step = batch.step(step.masks.argmax(axis=-1))
        truncated += step.truncated.sum()
        assert not step.rewards.any()
        assert not step.terminated.any()
    assert truncated >= 16


def test_a_large_result_is_reused_only_when_no_view_of_it_is_left():
    batch, actions = BatchEnv(50_000), np.ones((50_000, 2), np.int64)
    view = batch.reset(1).observations[:100, 0]
    before, address = view.copy(), view.ctypes.data
    later = [batch.step(actions).observations.ctypes.data for _ in range(3)]
    assert address not in later
    assert np.array_equal(view, before)
    del view
    assert batch.step(actions).observations.ctypes.data == address


def test_an_earlier_result_may_be_a_slice_of_a_rollout():
    batch, twin = BatchEnv(20), BatchEnv(20)
    step, _ = batch.reset(1), twin.reset(1)
    rollout = np.zeros((20, 3, *step.observations.shape[1:]), np.float32)
    step.observations, actions = rollout[:, 1], np.ones((20, 2), int)
    batch.step(actions, out=step)
    assert np.array_equal(rollout[:, 1], twin.step(actions).observations)
    assert not rollout[:, ::2].any()


def test_stepping_into_an_earlier_result_allocates_no_arrays():
    tables = 100_000  # enough to dwarf the buffer of 64 KiB that older NumPy's reductions take
    batch, twin = BatchEnv(tables), BatchEnv(tables)
    step, _ = batch.reset(1), twin.reset(1)
    actions = np.zeros((tables, 2), np.int64)
    for _ in range(14):
        batch.step(actions, out=step)
        twin.step(actions)
    tracemalloc.start()
    assert batch.step(actions, out=step) is step
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < tables  # less than a byte a table
    fresh = twin.step(actions)
    assert step.terminated.any()
    assert np.array_equal(step.final_observations, fresh.final_observations)
    with pytest.raises(HotDogError, match="out must be a result of this batch"):
        batch.step(actions, BatchEnv(3).reset())


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([[1, 1], [1, 5]], "0 to 4, not 5"),
        ([[1, 1], [256, 1]], "0 to 4, not 256"),
        ([[1, 1], [1.0, 1]], "whole numbers"),
        ([1, 1], "shape"),
        ([[1, 1], [1]], "shape"),
        ([[1, 1], [1, 4]], "TAKE_DIE_1 for seat 1 at table 1"),
    ],
)
def test_refused_actions_leave_every_table_as_it_was(actions, cause):
    batch, twin = BatchEnv(2, on_illegal="raise"), BatchEnv(2)
    step, _ = batch.reset(1), twin.reset(1)
    with pytest.raises(HotDogError, match=cause):
        batch.step(actions)
    assert play(batch, 20, step) == play(twin, 20, step)


def test_replaced_marks_the_masked_actions():
    batch, random = BatchEnv(100, 4), np.random.default_rng(0)
    step = batch.reset(0)
    for _ in range(30):
        actions = random.integers(5, size=(100, 4))
        masked = np.take_along_axis(step.masks, actions[..., None], 2)[..., 0] == 0
        step = batch.step(actions)
        assert np.array_equal(step.replaced, masked)


def test_what_is_refused_at_once():
    with pytest.raises(HotDogError, match="GiB of memory"):
        BatchEnv(10**11)
    with pytest.raises(HotDogError, match="num_tables"):
        BatchEnv(0)
    with pytest.raises(HotDogError, match="call reset"):
        BatchEnv(1).step([[0, 0]])
    with pytest.raises(HotDogError, match="seed"):
        BatchEnv(1).reset(seed=-1)
