import dataclasses
import io
import json
import math
import pickle

import numpy as np
import pytest

from hotdog_agents import bench, interquartile_mean, load_agent
from hotdog_agents.arena import statistics
from hotdog_agents.arena.lineup import Contest, LineUp
from hotdog_agents.arena.statistics import Tally, exact
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.solution import load_value_function
from hotdog_env import HotDogError, Rules, observation_fields
from support import LINE_UPS, TINY, TINY_REFILL, random_network, standard_error, tolerance


def names(thresholds):
    return [f"threshold:{target}" for target in thresholds]


# One for each number of players and each preset. tests/env/test_batch.py plays them all.
@pytest.mark.parametrize(("rules", "thresholds", "chances"), LINE_UPS[::4])
@pytest.mark.slow
def test_fixed_seats_give_the_exact_chances(rules, thresholds, chances):
    result = bench(names(thresholds), rules, len(chances), games=40_000, fixed_seats=True)
    for agent, chance in zip(result.agents, chances, strict=True):
        assert agent.win_rate == pytest.approx(chance, abs=tolerance(chance, 40_000))


@pytest.mark.parametrize(
    ("line_up", "options"),
    [
        (0, {}),
        pytest.param(6, {}, marks=pytest.mark.slow),
        pytest.param(2, {"fixed_seats": True}, marks=pytest.mark.slow),
        pytest.param(4, {"fixed_seats": True}, marks=pytest.mark.slow),
        pytest.param(6, {"luck": True}, marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_intervals_cover_the_exact_chance_95_times_in_100(line_up, options):
    rules, thresholds, chances = LINE_UPS[line_up]
    agents, luck = (
        [load_agent(n, rules, len(chances)) for n in names(thresholds)],
        "luck" in options,
    )
    if luck:
        options = {"luck": load_value_function(Rules.load(rules))}
    seated = LineUp(Rules.load(rules), agents, names(thresholds), **options)
    trials, covered = 100 if luck else 400, 0
    for seed in range(trials):
        rate = statistics.win_rate(
            [statistics.scores(seated.play(seed, 0, range(200))[0], 0, luck)]
        )
        covered += rate.low <= chances[0] <= rate.high
    assert covered / trials == pytest.approx(0.95, abs=tolerance(0.95, trials))


def test_equal_agents_win_alike_and_no_game_is_a_copy_of_another(tmp_path):
    result = bench(names([8, 8, 16, 3]), num_players=4, games=1000, record=tmp_path / "games")
    first, second, *_ = result.agents
    assert abs(first.win_rate - second.win_rate) < 2 * tolerance(0.25, result.games)
    games = (tmp_path / "games").read_text().splitlines()[1:]
    assert len({json.dumps(json.loads(game)["rounds"]) for game in games}) > 0.95 * len(games)


def test_pairing_saves_variance_between_similar_agents():
    assert bench(names([6, 8]), games=4000).agents[0].pairing_gain > 1.5


def test_intervals_keep_their_width_at_0_and_100():
    never, always = bench(["threshold:99", "threshold:1"], "no-refill", games=200).agents
    assert (never.win_rate, never.low, always.win_rate, always.high) == (0, 0, 1, 1)
    assert never.high >= 1 - 0.025 ** (1 / 100)
    assert always.low == pytest.approx(1 - never.high)
    assert math.isfinite(always.rating_high)
    assert always.rating_low > 0 > never.rating_high


@pytest.mark.parametrize(("rules", "thresholds", "chances"), LINE_UPS[::3])
@pytest.mark.slow
def test_taking_the_luck_out_leaves_the_exact_chance(rules, thresholds, chances):
    result = bench(names(thresholds), rules, games=40_000, remove_luck=True, fixed_seats=True)
    agent = result.agents[0]
    assert agent.win_rate == pytest.approx(chances[0], abs=4 * standard_error(agent))
    assert agent.luck_gain > 2


@pytest.mark.parametrize(
    "rules",
    [
        dataclasses.replace(TINY, poops=4, max_rounds=3),
        dataclasses.replace(TINY_REFILL, coins=[1, 1, 1, 1, 2]),
    ],
)
@pytest.mark.slow
def test_luck_has_mean_zero_with_mixing_truncation_and_deep_rounds(rules):
    agents = [
        random_network(rules),
        load_agent("threshold:40" if rules.refill else "random", rules),
    ]
    tally, _ = LineUp(rules, agents, ["a", "b"], True, luck=load_value_function(rules)).play(
        0, 0, range(20_000)
    )
    plain, corrected = (statistics.scores(tally, 0, luck) for luck in (False, True))
    error = sum(math.sqrt(statistics.variance([part])) for part in (plain, corrected))
    assert corrected.total / 20_000 == pytest.approx(plain.total / 20_000, abs=4 * error)


def test_between_strong_agents_a_tenth_of_the_games_will_do():
    assert (
        bench(["trained", "optimal"], "no-refill", games=2000, remove_luck=True).agents[0].luck_gain
        > 10
    )


@pytest.mark.slow
def test_the_batch_size_and_the_workers_change_nothing(tmp_path):
    notebook = {"__name__": "__main__"}
    exec(
        "class Mine:\n def probabilities(self, _, masks): return masks / masks.sum(1)[:, None]",
        notebook,
    )
    agents = [notebook["Mine"](), "optimal", random_network(TINY)]

    def run(name, **how):
        result = bench(
            agents, TINY, games=400, seed=3, remove_luck=True, record=tmp_path / name, **how
        )
        return result, (tmp_path / name).read_bytes()

    assert run("a") == run("b", batch_size=34) == run("c", batch_size=100, workers=2)
    assert bench(agents, TINY, games=400, seed=4, remove_luck=True).agents != run("d")[0].agents


def test_every_optimal_seat_and_the_luck_correction_share_one_value_function(monkeypatch):
    def all_held_by(thing):
        found = {}

        class Finder(pickle.Pickler):
            def reducer_override(self, part):
                if isinstance(part, ValueFunction):
                    found[id(part)] = part
                return NotImplemented

        Finder(io.BytesIO()).dump(thing)
        return list(found.values())

    def play(contest, job):
        in_a_worker = pickle.loads(pickle.dumps(dataclasses.replace(contest)))
        assert len(all_held_by(contest)) == len(all_held_by(in_a_worker)) == 1
        raise KeyboardInterrupt

    monkeypatch.setattr(Contest, "play", play)
    for remove_luck in (False, True):
        with pytest.raises(KeyboardInterrupt):
            bench(["optimal", "Optimal"], TINY, games=2, remove_luck=remove_luck)


def test_precision_picks_the_number_of_games():
    result = bench(["odds", "threshold:8"], precision=0.005)
    assert 0.0045 < max((a.high - a.low) / 2 for a in result.agents) <= 0.005


def test_a_round_robin():
    result = bench(["threshold:8", "odds", "random", "threshold:2"], num_players=3, games=600)
    assert (result.games, [agent.games for agent in result.agents]) == (2400, [1800] * 4)
    assert sum(agent.wins for agent in result.agents) == 2400
    assert np.argsort([-agent.rating for agent in result.agents])[:2].tolist() == [1, 0]
    assert result.head_to_head[1][0].low > result.head_to_head[0][1].high
    assert result.head_to_head[2][2] is None


def test_ratings_recover_known_strengths_and_their_intervals_cover_them():
    random, strengths, covered = np.random.default_rng(0), np.array([150.0, 0, -30, -120]), 0
    for _ in range(300):
        tallies = {}
        for members in [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (0, 3)]:
            chances = 10 ** (strengths[list(members)] / 400)
            wins = 2 * random.multinomial(1, chances / chances.sum(), 200)  # both orders end alike
            tallies[members] = Tally(
                200, 400, 0, 0, exact(wins.sum(0)), exact(wins.T @ wins), *[0] * 3
            )
        first = statistics.ratings(4, tallies)[0]
        covered += first.low <= 150 <= first.high
    assert covered / 300 == pytest.approx(0.95, abs=tolerance(0.95, 300))


def test_style_and_truncation():
    result = bench(["threshold:1", "threshold:99"], Rules(max_rounds=1), games=20_000)
    timid, bold = result.agents
    assert (result.truncated, timid.win_rate, timid.refills_per_game) == (20_000, 0, 0)
    # The poop comes first, or right after the doubler.
    assert timid.bust_rate == pytest.approx(1 / 9 + 1 / 72, abs=tolerance(1 / 8, 20_000))
    assert timid.stop_score == pytest.approx(18 / 7 * 9 / 8, abs=4 * 2 / 17_000**0.5)
    assert (bold.bust_rate > 0.95, bold.refills_per_game > 0.5) == (True, True)


def test_the_interquartile_mean_ignores_outliers():
    mean = interquartile_mean([0.0, 0.4, 0.5, 0.5, 0.5, 0.7, 0.9, 9.0])
    assert mean.value == pytest.approx(0.55)
    assert mean.low < mean.value < mean.high
    result = bench(["odds"], runs=names([4, 6, 8, 10]), games=400)
    assert result.games == 1600
    assert result.interquartile_mean == interquartile_mean([a.win_rate for a in result.agents[:4]])
    assert result.head_to_head[0][1] is None


@pytest.mark.slow
def test_exploitability_on_request():
    agent = bench(["threshold:6", "random"], TINY, games=10, exploitability=True).agents[0]
    assert agent.exploitability == pytest.approx([0.200356479] * 3, abs=1e-8)


def test_the_games_are_kept_if_judging_is_interrupted(monkeypatch):
    def interrupt_the_judge(what, done, total):
        if what != "Playing":
            raise KeyboardInterrupt

    request = {"agents": names([2, 6]), "rules": TINY, "games": 10, "exploitability": True}
    with pytest.raises(KeyboardInterrupt):
        bench(**request, progress=interrupt_the_judge)
    monkeypatch.setattr(LineUp, "play", None)
    assert bench(**request).games == 10


class Faulty:
    """Plays at random until its dog is on space 7."""

    def __init__(self, fault):
        self.fault, self.at = fault, observation_fields()["position"].start

    def probabilities(self, observations, masks):
        chances, there = (
            masks / masks.sum(1, keepdims=True),
            np.isclose(observations[:, self.at], 7 / 18),
        )
        if there.any() and self.fault == "raise":
            raise KeyError("lost my bone")
        if there.any() and self.fault == "shape":
            return chances[:, :4]
        if isinstance(self.fault, list):
            chances[there] = self.fault
        return chances


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise", r"raised KeyError: 'lost my bone', at seat (\d) .*seat \1 on space 7"),
        ("shape", "returned the shape"),
        ([np.nan] * 5, r"NaN.*at seat (\d) .*seat \1 on space 7"),
        ([0.2] * 5, "weight on a masked action"),
        ([0] * 5, "do not add up to 1"),
        ([-1, 2, 0, 0, 0], "negative"),
    ],
)
def test_a_bad_agent_is_named_with_the_position(fault, cause):
    with pytest.raises(HotDogError, match=f"agent Faulty .*{cause}"):
        bench(["odds", Faulty(fault)], games=100)


def test_an_agent_that_scribbles_harms_nobody():
    class Vandal:
        name = "random"

        def probabilities(self, observations, masks):
            chances = masks / masks.sum(axis=1, keepdims=True)
            observations[:], masks[:] = 99, 1
            return chances

    assert bench([Vandal(), "odds"], games=500) == bench(["random", "odds"], games=500)


def test_an_agent_with_memory_is_told_its_table_and_each_start():
    class Counter:
        def __init__(self):
            self.games, self.space = 0, {}

        def probabilities_at(self, observations, masks, *, tables, seats, starts):
            spaces = observations[:, observation_fields()["position"].start]
            for *place, start, space in zip(tables, seats, starts, spaces, strict=True):
                assert space == 0 if start else space >= self.space[tuple(place)]
                self.space[tuple(place)] = space
            self.games += starts.sum()
            return masks / masks.sum(axis=1, keepdims=True)

    counter = Counter()
    bench([counter, "odds"], games=200, batch_size=50)
    assert counter.games == 200


def test_a_rerun_goes_on_from_the_finished_line_ups(cache, tmp_path, monkeypatch):
    agents, played, play = names([3, 6, 9]), [], LineUp.play

    def run(name):
        return bench(agents, games=100, record=tmp_path / name), (tmp_path / name).read_bytes()

    def interrupted_once(line_up, seed, episode, deals):
        played.append(episode)
        if played == [0, 1, 2]:
            raise KeyboardInterrupt
        return play(line_up, seed, episode, deals)

    whole = run("whole")
    monkeypatch.setattr(LineUp, "play", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        run("resumed")
    assert run("resumed") == whole
    assert played == [0, 1, 2, 2]
    assert [path.name for path in (cache / "bench").iterdir()] == ["README.txt"]


@pytest.mark.parametrize(
    ("agents", "options", "cause"),
    [
        (["odds"], {}, "2 or more agents"),
        ("odds", {}, "must be a list"),
        (["odds"] * 65, {}, "limit of 64"),
        (["odds"] * 2, {"games": 0}, "games"),
        (["odds"] * 2, {"games": 5, "precision": 0.1}, "not both"),
        (["odds"] * 3, {"num_players": 3, "exploitability": True}, "two players"),
        (["odds"] * 2, {"record": "."}, "is a folder"),
    ],
)
def test_wrong_requests(agents, options, cause):
    with pytest.raises(HotDogError, match=cause):
        bench(agents, **options)


def test_taking_the_luck_out_refuses_a_rule_that_it_does_not_know():
    with_cats = dataclasses.make_dataclass(
        "WithCats", [("cats", int, 0)], bases=(Rules,), frozen=True
    )
    agents = [load_agent("random")] * 2
    seated = LineUp(
        with_cats(**vars(TINY), cats=1), agents, ["a", "b"], luck=load_value_function(TINY)
    )
    with pytest.raises(HotDogError, match="luck out does not handle the rule cats"):
        seated.play(0, 0, range(1))
