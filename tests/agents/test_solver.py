import dataclasses
import functools
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import linprog

from hotdog_agents import bench, explain, exploit, load_agent, solve
from hotdog_agents.solver import solution
from hotdog_agents.solver.explanation import explain_position
from hotdog_agents.solver.model.endings import Bound
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.open.anchors import Anchors
from hotdog_agents.solver.open.matrix_games import maximin, value_2x2
from hotdog_agents.solver.open.rounds import RoundSolver
from hotdog_agents.solver.open.values import OpenValueFunction
from hotdog_agents.solver.solution import load_value_function
from hotdog_env import Action, BatchEnv, HotDogError, Rules
from scenarios import alone, fists, start
from support import PRESETS, TINY, TINY_REFILL, assert_sound, legal, positions, standard_error

NO_REFILL = {
    (0, 0): 0.499565325,
    (10, 14): 0.211262992,
    (14, 10): 0.787796346,
    (17, 17): 0.496980716,
    (5, 12): 0.140503865,
}


def lp_value(matrix):
    rows, columns = matrix.shape
    return -linprog(
        [0] * rows + [-1],
        A_ub=np.column_stack([-matrix.T, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    ).fun


@pytest.mark.parametrize("shape", list(itertools.product([1, 2, 3], repeat=2)))
@pytest.mark.slow
def test_matrix_games_against_scipy(shape):
    random = np.random.default_rng(0)
    ties = random.integers(0, 3, (60, *shape)) / 2  # full of repeated rows and equal payoffs
    nearly = ties[:20] + random.normal(0, 1e-13, (20, *shape))
    cyclic = (np.eye(3) + random.normal(0, 0.1, (20, 3, 3)))[:, : shape[0], : shape[1]]
    for matrix in np.concatenate([random.random((30, *shape)), ties, nearly, cyclic]):
        value, mix = maximin(matrix, *shape)
        assert value == pytest.approx(lp_value(matrix), abs=1e-9)
        assert (min(mix) >= 0, sum(mix[: shape[0]])) == (True, pytest.approx(1))
        assert (mix[: shape[0]] @ matrix).min() == pytest.approx(value, abs=1e-12)
        if shape == (2, 2):
            assert value_2x2(*matrix.ravel()) == pytest.approx(value, abs=1e-12)


def test_exact_values():
    values = solve("no-refill", cache=False).values
    assert {at: values[at] for at in NO_REFILL} == pytest.approx(NO_REFILL, abs=1e-9)
    assert solve(Rules(refill=False, doubler=False)).value == pytest.approx(0.499320410, abs=1e-9)
    tiny = solve(TINY)
    assert (tiny.lower, tiny.upper, tiny.exact) == (tiny.value, tiny.value, True)
    assert tiny.value == pytest.approx(0.497802686, abs=1e-9)
    np.testing.assert_allclose(solve("no-refill").values, values, atol=1e-12)  # as shipped


def test_a_position_with_no_pure_answer():
    story = start([1, 1], at=[17, 17], refill=False)
    for coin in (2, 2, 3, 4, 5, "doubler"):
        fists(story, coin, coin)
    for observation in story.show()[0]:
        found = explain(observation, "no-refill")
        assert found.mix[Action.STOP] == pytest.approx(0.199033, abs=1e-6)
        assert found.chances[Action.STOP] == pytest.approx(found.chances[Action.DRAW], abs=1e-7)


@pytest.mark.parametrize("rules", ["no-refill", "standard"])
def test_explanations_agree_between_the_seats_and_with_the_mask(rules):
    observations, masks = positions(rules, tables=4, steps=25)
    found = [explain(observation, rules) for observation in observations]
    for each, mask in zip(found, masks, strict=True):
        assert list(each.chances) == np.flatnonzero(mask).tolist()
        assert each.value == pytest.approx(max(each.chances.values()), abs=1e-6)
    values = np.reshape([each.value for each in found], (-1, 2))
    np.testing.assert_allclose(values.sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize("rules", [Rules(), Rules(coins=[2, 2, 7], poops=2, doubler=False), TINY])
def test_the_solvers_transitions_are_the_engines(rules):
    value_function = load_value_function(rules)
    transitions = value_function.sides.transitions
    batch = BatchEnv(2000, rules=rules)
    random = np.random.default_rng(0)
    step = batch.reset(seed=0)
    counted, expected = np.zeros((2, len(transitions.successor)))
    for _ in range(40):
        actions = legal(step.masks * [0.3, 1, 1, 1, 1], random)
        before = value_function.read(step.observations[:, 0])
        own, rival = before.sides.T
        tabulated = np.diff(transitions.start[own]) > 0
        assert np.array_equal(tabulated[~before.picking], step.masks[~before.picking, 0, :3])
        step = batch.step(actions)
        reached = value_function.read(step.observations[:, 0], lower_scores=False).sides[:, 0]
        # While the rival has stopped or stays in, a bust of ours does not start a new round.
        seen = ~before.lowered & (own >= transitions.first_hand) & (actions[:, 0] > 0)
        seen &= (rival > 0) & (actions[:, 1] == 0)
        for side, move, successor in zip(own[seen], actions[seen, 0], reached[seen], strict=True):
            branches = np.arange(*transitions.start[side, move : move + 2])
            (taken,) = branches[transitions.successor[branches] == successor]
            counted[taken] += 1
            expected[branches] += transitions.chance[branches]
    common = expected > 10
    assert common.sum() >= 10
    assert (np.abs(counted - expected)[common] < 5 * np.sqrt(expected[common])).all()


@pytest.mark.parametrize(
    ("bound", "opposite", "inward"), [(Bound.LOWER, Bound.UPPER, 1), (Bound.UPPER, Bound.LOWER, -1)]
)
def test_a_rounds_bounds_nest_and_anchors_only_tighten_them(bound, opposite, inward):
    solver = RoundSolver(GameSize.of(TINY_REFILL), 24)
    random = np.random.default_rng(0)
    second, first = np.sort(random.random((2, 30)) * [[0.3], [0.3]] + [[0], [0.7]], axis=0)
    both_bust = random.uniform(0.3, 0.7, 30)
    rounds = np.column_stack([first, second, np.ones(30), np.zeros(30), both_bust])
    anchors = Anchors(rounds, np.ones(30), 3, bound)
    with ThreadPoolExecutor(1) as pool:
        anchors.solve(solver, 20, pool, report=lambda done, total: None)
    gains = []
    for payoffs in rounds:
        plain = [inward * solver.value(payoffs, horizon, bound) for horizon in (4, 6, 12, 24)]
        tail = solver.solve_tail(payoffs, 4, bound, anchors.bound_at(payoffs, 4))
        anchored = inward * solver.solve_head(tail, payoffs)
        far_side = inward * solver.value(payoffs, 24, opposite)
        assert (np.diff([*plain, far_side]) >= -1e-12).all()
        assert plain[0] <= anchored <= far_side
        assert far_side - plain[-1] < 1e-7
        gains.append(anchored - plain[0])
    assert max(gains) > 1e-3


def test_bounds_with_refill_narrow_around_what_perfect_play_wins():
    loose = solve(TINY_REFILL, gap=1, cache=False)
    tight = solve(TINY_REFILL, gap=1e-4, cache=False)
    assert not tight.exact
    assert (loose.lowers <= tight.lowers).all()
    assert (tight.lowers <= tight.uppers).all()
    assert (tight.uppers <= loose.uppers).all()
    assert tight.upper - tight.lower <= 1e-4 < loose.upper - loose.lower
    # Played through the engine from a lopsided start, the roller wins as often as was proven.
    agent, batch = load_agent("optimal", TINY_REFILL), BatchEnv(40_000, rules=TINY_REFILL)
    step, random = (
        batch.reset(0, {"first_roller": 0, "positions": [0, 2]}),
        np.random.default_rng(0),
    )
    playing, wins = np.ones(40_000, bool), 0
    while playing.any():
        seen, masks = step.observations[playing], step.masks[playing]
        chances = agent.probabilities(seen.reshape(-1, seen.shape[-1]), masks.reshape(-1, 5))
        actions = np.zeros((40_000, 2), int)
        sampled = (chances.cumsum(axis=1) > random.random((len(chances), 1))).argmax(axis=1)
        actions[playing] = sampled.reshape(-1, 2)
        step = batch.step(actions)
        wins, playing = wins + (step.rewards[playing, 0] > 0).sum(), playing & ~step.terminated
    assert wins / 40_000 == pytest.approx(tight.values[0, 2], abs=4 * 0.5 / 40_000**0.5)


@pytest.mark.parametrize("rules", PRESETS)
def test_the_presets_are_shipped_solved(rules, monkeypatch):
    monkeypatch.setattr(solution, "GameSolver", None)
    found = solve(rules)
    assert 0 <= found.upper - found.lower <= 0.01


def test_results_are_cached_and_rebuilt_if_damaged(cache, monkeypatch):
    value, (path,) = solve(TINY).value, cache.iterdir()
    whole = path.read_bytes()
    for damaged in (b"", whole[:-9], whole[:-60] + b"\x01" + whole[-59:]):
        path.write_bytes(damaged)
        assert solve(TINY).value == value
        assert path.read_bytes() == whole
    monkeypatch.setattr(solution, "GameSolver", None)
    assert solve(dataclasses.replace(TINY, max_rounds=300)).value == value


def test_a_cache_that_cannot_be_written_is_no_obstacle(cache, monkeypatch):
    (cache / "file").touch()
    monkeypatch.setenv("HOTDOG_CACHE_DIR", str(cache / "file" / "cache"))
    assert solve(TINY).exact


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"num_players": 3}, "two players"),
        ({"rules": Rules(coins=range(1, 21))}, "too large.*estimated.*hours"),
        ({"rules": Rules(coins=range(1, 15), refill=False)}, "too large"),
        ({"at": (18, 0)}, "0 to 17"),
        ({"gap": -1}, "gap"),
    ],
)
def test_what_is_refused(arguments, cause):
    with pytest.raises(HotDogError, match=cause):
        solve(**arguments)


@pytest.mark.parametrize(
    "rules",
    [
        Rules(coins=[1], doubler=False, kennel=1, bones=[]),
        Rules(coins=[1], poops=5, kennel=3, bones=[], dice=[["bone"], ["bone"]]),
        Rules(coins=[4], kennel=3, bones=[1]),
        Rules(coins=[1, 99], kennel=2, bones=[]),
    ],
)
def test_odd_rules_are_solved_and_played(rules):
    found = solve(rules)
    assert 0.3 < found.lower <= found.upper <= 0.5 + 0.01
    assert_sound(load_agent("optimal", rules), *positions(rules, tables=16))


@pytest.mark.parametrize("rules", PRESETS)
@pytest.mark.parametrize("rival", ["odds", "trained"])
@pytest.mark.slow
def test_optimal_loses_to_nobody(rules, rival):
    optimal = bench(["optimal", rival], rules, games=1000, remove_luck=True).agents[0]
    assert optimal.win_rate > 0.5 - 4 * standard_error(optimal)


def test_optimal_is_sensible_far_beyond_its_tables():
    story, agent = start([5, 5]), load_agent("optimal")
    for coin in [4, 3, 2, 2, *[[5], 4, 3, 2, 2] * 12]:
        fists(story, coin, coin)
    fists(story, None, [1])  # 208, against 209 and drawing
    assert agent.probabilities(*story.show())[1].argmax() == Action.STOP
    story = start([5, 5], at=[17, 17])
    for coin in [4, 3, 2, 2, *[[5], 4, 3, 2, 2] * 12]:
        fists(story, coin, coin)
    fists(story, [5], [1])
    fists(story, None, 1)  # 213, against 210 and drawing
    assert agent.probabilities(*story.show())[1].argmax() == Action.DRAW
    assert agent.probabilities(*alone(1, 1, 2, 2, 3, [4]).show())[0].argmax() == Action.STOP


def test_a_value_function_with_little_memory_gives_the_same_values(monkeypatch):
    values = solve(TINY).values
    roomy = OpenValueFunction(TINY, values)
    monkeypatch.setattr("hotdog_agents.solver.open.values.MAX_ROWS_BYTES", 5000)
    cramped = OpenValueFunction(TINY, values)
    numbers = np.random.default_rng(0).integers(100, size=300)
    assert np.array_equal(cramped.opening_values(numbers), roomy.opening_values(numbers))


def test_a_value_function_travels_as_its_own_values_and_reads_no_cache(cache):
    lopsided = OpenValueFunction(TINY, solve(TINY, cache=False).values ** 2)
    observation = positions(TINY, tables=1, steps=1)[0][0]
    explained = explain_position(lopsided, observation)
    pickled = pickle.dumps(lopsided)
    assert len(pickled) < 2000
    assert explain_position(pickle.loads(pickled), observation) == explained
    assert not list(cache.iterdir())
    assert explained.value != pytest.approx(explain(observation, TINY).value)


def test_a_rule_that_is_unknown_here_is_refused():
    @dataclasses.dataclass(frozen=True)
    class WithJokers(Rules):
        jokers: int = 0

    pieces = {"coins": [1], "refill": False, "kennel": 1, "bones": []}
    assert solve(WithJokers(**pieces)).exact
    for work in (solve, functools.partial(exploit, "random", method="exact")):
        with pytest.raises(HotDogError, match="solver does not handle the rule jokers = 1"):
            work(WithJokers(**pieces, jokers=1))


def test_more_minutes_are_advised_only_if_they_would_help(hotdog, tmp_path):
    (tmp_path / "rich.toml").write_text(f"coins = {[99] * 20}\nkennel = 2\nbones = []")
    flags = ("solve", "--rules", "rich.toml", "--gap", 0, "--no-cache")
    assert "as close as the method gets" in hotdog(*flags)[2]
    assert "More --minutes" in hotdog(*flags, "--minutes", 0)[2]
