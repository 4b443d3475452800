"""The exact judge at any table: profiles, mixtures, saved responses, mistakes and long runs."""

import dataclasses
import json
import pickle
import warnings

import numpy as np
import pytest
import torch
from PIL import Image

from hotdog_agents import FunctionPolicy, Mixture, bench, exploit, load_agent, solve, win_chances
from hotdog_agents.judge.methods import choose_method, seat_agents
from hotdog_agents.solver.exact.profile import information_sets_of
from hotdog_agents.solver.model.size import GameSize
from hotdog_env import Action, HotDogError, Rules, observation_fields
from hotdog_env.observation.fields import score_scale
from hotdog_env.observation.layout import Layout
from hotdog_env.support.common import silent
from hotdog_train.algorithms.common.networks import Perceptron
from hotdog_train.algorithms.common.thermometer import policy_scales
from reference.plain_deviation import deviators_win_rate
from reference.plain_game import plain_agent
from reference.plain_line_up import line_up_chances
from support import SAMPLES, TINY, TINY_HIDDEN, TINY_REFILL, positions, random_network, tolerance

QUOTED = 1e-8
SMALL = Rules(coins=[1, 2], refill=False, hidden=True, kennel=3, bones=[], dice=[[1], [2, "bone"]])
HAND = Rules.load("poker-hand")
slow = pytest.mark.slow


def thresholds(*targets):
    return [target if isinstance(target, str) else f"threshold:{target}" for target in targets]


def played(agents, rules, games=20_000):
    result = bench(agents, rules, len(agents), games=games, fixed_seats=True)
    return [agent.win_rate for agent in result.agents]


class Wrapped:
    """Hides what kind of policy it is, and counts its questions."""

    def __init__(self, inner):
        self.inner, self.asked = inner, 0

    def probabilities(self, observations, masks):
        self.asked += len(masks)
        return self.inner.probabilities(observations, masks)


@pytest.mark.parametrize(
    ("rules", "agent", "players", "wins"),
    [
        ("poker-hand", "random", 2, 0.690855082),
        ("poker-hand", "random", 3, 0.585547798),
        ("poker-hand", "random", 4, 0.532604569),
        ("poker-hand", "threshold:6", 2, 0.663865946),
        ("poker-hand", "threshold:6", 3, 0.570780335),
        ("poker-hand", "threshold:6", 4, 0.538069076),
        ("poker-short", "threshold:6", 2, 0.741397954),
        pytest.param("poker-short", "threshold:6", 3, 0.670695575, marks=slow),
        (TINY_HIDDEN, "random", 3, 0.619718102),
        (TINY_HIDDEN, "threshold:6", 3, 0.484905467),
        pytest.param(TINY_HIDDEN, "threshold:6", 4, 0.376334480, marks=slow),
    ],
)
def test_the_quoted_best_responses(rules, agent, players, wins):
    found = exploit(agent, rules, players)
    assert (found.method, found.best_response_win_rate) == (
        "exact",
        pytest.approx(wins, abs=QUOTED),
    )
    assert found.win_chances == pytest.approx([1 / players] * players, abs=1e-12)
    assert found.gains == pytest.approx([wins - 1 / players] * players, abs=QUOTED)
    assert found.nash_conv == pytest.approx(players * found.exploitability)


@pytest.mark.parametrize(
    ("rules", "seats", "chances", "gains"),
    [
        ("poker-hand", (4, 12), (0.420793651, 0.579206349), (0.196664646, 0.126297519)),
        (
            "poker-hand",
            (4, 10, "random"),
            (0.244374923, 0.547279083, 0.208345994),
            (0.272433336, 0.057114378, 0.318049897),
        ),
        pytest.param(
            "poker-short",
            (4, 10, 20),
            (0.218914451, 0.415338518, 0.365747031),
            (0.285979272, 0.129009305, 0.239717271),
            marks=slow,
        ),
    ],
)
def test_the_quoted_profiles(rules, seats, chances, gains):
    found = exploit(thresholds(*seats), rules)
    assert found.win_chances == pytest.approx(chances, abs=QUOTED)
    assert found.gains == pytest.approx(gains, abs=QUOTED)
    assert found.exploitability == pytest.approx(sum(gains) / len(seats), abs=QUOTED)


@pytest.mark.parametrize(
    ("players", "sets"), [(2, 1150), (3, 10_556), (4, 105_976)], ids=["2", "3", "4"]
)
def test_the_quoted_numbers_of_information_sets(players, sets):
    assert information_sets_of(HAND, players).graph.may_stop.sum() == sets
    assert GameSize.of(HAND).information_sets(players) == players * sets


@pytest.mark.parametrize(
    ("players", "agent"),
    [pytest.param(3, "random", marks=slow), (3, "threshold:2"), (4, "threshold:2")],
)
def test_it_agrees_with_brute_force(players, agent):
    rules = dataclasses.replace(SMALL, kennel=2, dice=[[1], [2]])
    if players == 4:
        rules = dataclasses.replace(rules, kennel=1, doubler=False)
    wins = deviators_win_rate(rules, players, plain_agent(agent))
    assert exploit(agent, rules, players).best_response_win_rate == pytest.approx(wins, abs=1e-9)


@pytest.mark.parametrize(
    ("rules", "targets"), [(TINY, (3, 8)), (SMALL, (1, 4, 2)), (SMALL, (2, 2, 4, 1))]
)
def test_win_chances_agree_with_the_plain_calculation(rules, targets):
    plain = line_up_chances(dataclasses.replace(rules, hidden=False), targets)
    assert win_chances(thresholds(*targets), rules) == pytest.approx(plain, abs=1e-10)


@pytest.mark.parametrize(("rules", "players"), [(TINY, 2), (SMALL, 3)])
def test_a_profiles_figures_are_those_of_the_engines_games(rules, players):
    agents = [random_network(rules, players, seed) for seed in range(players)]
    found = exploit(agents, rules)
    assert played(agents, rules) == pytest.approx(found.win_chances, abs=tolerance(0.5, 20_000))
    for seat, response in enumerate(found.best_responses):
        deviating = [*agents[:seat], response, *agents[seat + 1 :]]
        wins = found.win_chances[seat] + found.gains[seat]
        assert win_chances(deviating, rules)[seat] == pytest.approx(wins, abs=QUOTED)


@pytest.mark.parametrize(("rules", "players"), [(TINY, 2), (SMALL, 2), (SMALL, 3)])
def test_a_factored_network_answers_as_it_plays(rules, players):
    network = random_network(rules, players)
    expected = exploit(Wrapped(network), rules, players).exploitability
    assert exploit(network, rules, players).exploitability == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("rules", "players"), [(TINY, 2), (SMALL, 3)])
def test_thermometer_codes_are_factored_too(rules, players):
    torch.manual_seed(0)
    layout = Layout(rules, players)
    network = Perceptron(layout, [16, 8], 5, 2.0, policy_scales(layout, landings=True)).to_network()
    expected = exploit(Wrapped(network), rules, players).exploitability
    assert exploit(network, rules, players).exploitability == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("players", "wins"), [(2, 0.650376389), (3, 0.498223494)])
def test_the_quoted_mixtures(players, wins):
    mixed = Mixture(thresholds(4, 14), rules=HAND, num_players=players)
    inner = Mixture(thresholds(4, 14, "random"), [0.2, 0.8, 0], HAND, players)
    nested = Mixture([inner, "threshold:4"], [0.625, 0.375], HAND, players)
    for agent in (mixed, nested):
        assert exploit(agent, HAND, players).best_response_win_rate == pytest.approx(
            wins, abs=QUOTED
        )


def test_a_mixture_plays_as_it_is_judged_and_not_as_the_mean_of_its_members():
    mixed = Mixture(thresholds(1, 1000, "odds"), [0.3, 0.6, 0.1], "poker-short")

    class Mean:
        def probabilities(self, *batch):
            return np.tensordot(mixed.weights, [m.probabilities(*batch) for m in mixed.members], 1)

    exact, of_the_mean = (win_chances([each, "odds"], "poker-short")[0] for each in (mixed, Mean()))
    assert played([mixed, "odds"], "poker-short")[0] == pytest.approx(
        exact, abs=tolerance(0.5, 20_000)
    )
    assert abs(of_the_mean - exact) > 2 * tolerance(0.5, 20_000)


def test_a_mixture_keeps_its_member_through_a_refill():
    """One member stops at once and the other never, so a round has one coin or ends in the poop."""
    mixed, stops = Mixture(thresholds(1, 1000), rules=TINY_REFILL), []
    fields = observation_fields(TINY_REFILL)

    class Watched:
        def probabilities_at(self, observations, masks, **where):
            chances = mixed.probabilities_at(observations, masks, **where)
            score = observations[:, fields["score"].start] * score_scale(TINY_REFILL)
            stops.extend(chances[score > 6, Action.STOP])  # more than one bag can give
            return chances

    bench([Watched(), "odds"], TINY_REFILL, games=400)
    assert len(stops) > 20
    assert not any(stops)


@pytest.mark.parametrize(("rules", "players"), [(TINY, 2), (SMALL, 3)])
def test_a_saved_response_needs_no_agent(rules, players, tmp_path):
    path = tmp_path / "response.safetensors"
    exploit("random", rules, players, out=path)
    found = exploit("odds", rules, players, out=path)
    rivals = ["odds"] * (players - 1)
    wins = found.best_response_win_rate
    assert win_chances([path, *rivals], rules)[0] == pytest.approx(wins, abs=QUOTED)
    assert played([path, *rivals], rules)[0] == pytest.approx(wins, abs=tolerance(0.5, 20_000))
    with pytest.raises(HotDogError, match="was made for the rules"):
        load_agent(path, "poker", players)
    whole = path.read_bytes()
    for damaged, cause in [
        (whole[:-3], "damaged"),
        (whole[:-1] + bytes([whole[-1] ^ 1]), "damaged"),
        (whole.replace(b'"format_version":"1"', b'"format_version":"7"'), "upgrade"),
    ]:
        path.write_bytes(damaged)
        with pytest.raises(HotDogError, match=cause):
            load_agent(path, rules, players)


@pytest.mark.parametrize(
    ("name", "rules", "players", "wins"),
    [("open", TINY, 2, 0.700356479), ("hidden", TINY_HIDDEN, 2, 0.685981226)],
)
def test_stored_tables_of_version_1_go_on_playing(name, rules, players, wins):
    stored = SAMPLES / "tables" / f"{name}-v1.safetensors"
    assert win_chances([stored, "threshold:6"], rules)[0] == pytest.approx(wins, abs=QUOTED)


def test_a_response_too_large_to_keep_plays_alike_and_is_not_saved(monkeypatch, tmp_path):
    profile, seen = ["odds", "random", "threshold:2"], positions(SMALL, 3, tables=16)
    kept = exploit(profile, SMALL).best_responses
    for module in ("exploitability", "exact"):
        monkeypatch.setattr(f"hotdog_agents.judge.{module}.MAX_TABLE_SETS", 10)
    asking = pickle.loads(pickle.dumps(exploit(profile, SMALL).best_responses))
    for one, other in zip(kept, asking, strict=True):
        assert np.array_equal(one.probabilities(*seen), other.probabilities(*seen))
    with pytest.raises(HotDogError, match="can be saved up to 10 information sets"):
        exploit("odds", SMALL, method="exact", out=tmp_path / "response")


@pytest.mark.parametrize(
    ("agents", "rules", "players"),
    [
        (lambda: random_network(TINY), TINY, 2),
        (lambda: ["odds", random_network(TINY)], TINY, 2),
        (lambda: random_network(SMALL, 3), SMALL, 3),
        (lambda: ["odds", "random", random_network(SMALL, 3)], SMALL, 3),
        (lambda: "odds", dataclasses.replace(SMALL, kennel=2), 4),
        (lambda: Mixture(thresholds(4, 14), rules=HAND), HAND, 2),
    ],
)
def test_the_costs_of_all_mistakes_add_up_to_the_exploitability(agents, rules, players):
    found = exploit(agents(), rules, players, mistakes=10**6)
    costs = [mistake.cost for mistake in found.mistakes]
    assert sum(costs) == pytest.approx(found.exploitability, abs=QUOTED)
    assert costs == sorted(costs, reverse=True)
    assert found.exploitability > 0.01


class Blunderer:
    """`optimal`, but for one kind of position."""

    def __init__(self, rules, blunder):
        self.good, self.blunder = load_agent("optimal", rules), blunder
        self.fields, self.scale = observation_fields(rules), score_scale(rules)

    def probabilities(self, observations, masks):
        chances = self.good.probabilities(observations, masks)
        if self.blunder == "pick":
            alone = ~observations[:, self.fields["second"]].any(axis=1)
            chances[alone, 3:] = chances[alone, :2:-1]
        else:
            rival_is_bust = ~observations[
                :, [self.fields[name].stop - 1 for name in ("drawing", "stopped")]
            ].any(axis=1)
            three = observations[:, self.fields["score"].start] * self.scale == 3
            chances[rival_is_bust & three & (masks[:, Action.DRAW] == 1)] = [0, 1, 0, 0, 0]
        return chances


@pytest.mark.parametrize("rules", [TINY, TINY_HIDDEN])
def test_a_planted_blunder_heads_the_list(rules):
    (worst,) = exploit(Blunderer(rules, "draw"), rules, mistakes=1).mistakes
    assert (worst.action, worst.better, worst.chance) == (
        Action.DRAW,
        Action.STOP,
        pytest.approx(1),
    )
    assert "score 3" in worst.text
    assert "bust" in worst.text
    (worst,) = exploit(Blunderer(rules, "pick"), rules, mistakes=1).mistakes
    assert worst.better in (Action.TAKE_DIE_0, Action.TAKE_DIE_1)


@pytest.mark.parametrize(("rules", "players"), [(TINY, 2), (SMALL, 3)])
def test_frequencies_are_those_of_the_engines_games(rules, players):
    choices = []

    class Counted(Wrapped):
        def probabilities(self, observations, masks):
            choices.append((masks[:, Action.STOP] & masks[:, Action.DRAW]).sum())
            return self.inner.probabilities(observations, masks)

    stopping = exploit("random", rules, players, mistakes=1).stopping
    games = 20_000
    played([Counted(load_agent("random")), *["random"] * (players - 1)], rules, games)
    spread = stopping.frequency.sum()  # more than the standard deviation of a game's count
    assert sum(choices) / games == pytest.approx(
        stopping.frequency.sum(), abs=4 * spread / games**0.5
    )
    np.testing.assert_allclose(stopping.stopping, stopping.frequency / 2, atol=1e-12)


def test_an_interrupted_run_is_gone_on_from_but_not_for_another_agent(monkeypatch, cache):
    monkeypatch.setattr("hotdog_agents.judge.exact.FEWEST_SETS_TO_KEEP", 0)

    def interrupt(what, done, total):
        if done > 0.7 * total:
            raise KeyboardInterrupt

    def judged(agent, **options):
        reports = []
        found = exploit(agent, SMALL, 3, progress=lambda *report: reports.append(report), **options)
        return found, len(reports)

    whole, all_reports = judged("odds")
    with pytest.raises(KeyboardInterrupt):
        exploit("odds", SMALL, 3, progress=interrupt)
    assert judged("random")[1] == all_reports
    resumed, reports = judged("odds")
    assert (resumed, reports < all_reports / 2) == (whole, True)
    assert np.array_equal(resumed.best_response.table, whole.best_response.table)
    assert not list(cache.rglob("*.safetensors"))


@pytest.mark.parametrize(
    ("rules", "players", "seconds", "method"),
    [
        ("poker-hand", 4, 0, "exact"),
        ("poker", 2, 0, "exact"),
        ("poker", 3, 60, "learned"),
        ("poker", 3, 36_000, "exact"),
        ("poker", 4, 10**9, "learned"),
        ("standard", 2, 600, "sampled"),
        ("standard", 3, 600, "learned"),
    ],
)
def test_auto_goes_by_the_size_of_the_game(rules, players, seconds, method):
    seating = seat_agents("random", rules, players, silent)
    assert choose_method("auto", seating, seconds) == method


class Samples:
    def __init__(self, inner):
        self.inner, self.random = inner, np.random.default_rng(0)

    def probabilities(self, observations, masks):
        chances = self.inner.probabilities(observations, masks).cumsum(axis=1)
        return np.eye(5)[(chances > self.random.random((len(masks), 1))).argmax(axis=1)]


class Tires(Wrapped):
    """Its state is the number of calls, which it does not declare."""

    def probabilities(self, observations, masks):
        self.asked += 1
        return self.inner[self.asked % 2].probabilities(observations, masks)


@pytest.mark.parametrize(
    ("changes", "method"), [({}, "auto"), ({"hidden": True}, "auto"), ({"refill": True}, "sampled")]
)
@pytest.mark.slow
def test_an_agent_that_samples_or_keeps_state_is_refused(changes, method):
    pieces = {"coins": [1, 2, 3], "kennel": 4, "bones": [2], "dice": [[1, 2], [2, "bone"]]}
    rules = Rules(**pieces | {"refill": False} | changes)
    random = np.random.default_rng(0)
    for agent in (
        FunctionPolicy(lambda observation, mask: random.choice(np.flatnonzero(mask))),
        Samples(load_agent("optimal", rules)),
        Tires([load_agent(name, rules) for name in thresholds(2, 6)]),
    ):
        with pytest.raises(HotDogError, match=r"different answers.*return the probabilities"):
            exploit(agent, rules, method=method, minutes=0)


def test_a_figure_that_the_limit_on_rounds_would_move_is_refused():
    short = dataclasses.replace(TINY, max_rounds=3)
    for work in (
        lambda: exploit("random", short),
        lambda: exploit("random", short, method="sampled", minutes=0),
        lambda: solve(short),
    ):
        with pytest.raises(HotDogError, match="max_rounds"):
            work()
    with warnings.catch_warnings(action="error"):
        exploit("random", dataclasses.replace(TINY, max_rounds=100))


def test_cfr_plus_solves_one_hand_and_optimal_plays_it(hotdog, cache):
    status, out, _ = hotdog("solve", "--rules", "poker-hand", "--players", 3, "--json")
    solved = json.loads(out)
    assert (status, 0 < solved["exploitability"] < 1e-4) == (0, True)
    assert sum(solved["win_chances"]) == pytest.approx(1)
    assert exploit("optimal", HAND, 3).exploitability == pytest.approx(solved["exploitability"])
    assert (
        f"{solved['iterations']} iterations"
        in hotdog("solve", "--rules", "poker-hand", "--players", 3)[1]
    )
    assert solve(HAND, 3, gap=0, minutes=0, cache=False).out_of_time


def test_the_commands(hotdog, tmp_path):
    game = ("--rules", "poker-hand")
    status, out, _ = hotdog("bench", *thresholds(4, 10, "random"), *game, "--exact")
    assert (status, "seat 2, threshold:10: 0.547279083" in out) == (0, True)
    assert "deviating gains 0.126297519" in hotdog("exploit", *thresholds(4, 12), *game)[1]
    flags = ("--mistakes", 2, "--plot", "stops.png", "--out", "response.safetensors")
    status, out, _ = hotdog("exploit", "odds", *game, *flags)
    assert (status, out.count("The costliest case")) == (0, 2)
    with Image.open(tmp_path / "stops.png") as picture:
        assert picture.width > 1000
    found = json.loads(hotdog("exploit", "response.safetensors", *game, *flags[:2], "--json")[1])
    assert (found["nash_conv"], len(found["mistakes"])) == (pytest.approx(sum(found["gains"])), 2)
    status, _, err = hotdog("bench", "odds", "random", *game, "--exact", "--games", 10)
    assert (status, "--games does not apply" in err) == (2, True)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: exploit(["odds"], HAND), "2 to 4 seats, and this has 1"),
        (lambda: exploit(["odds"] * 5, HAND), "this has 5"),
        (lambda: win_chances(["odds", "random"], HAND, 3), "the 3 seats, and this has 2"),
        (lambda: win_chances("odds", HAND), "a list"),
        (lambda: win_chances(["odds", "random"]), "without refill"),
        (lambda: win_chances(["odds"] * 3, "no-refill"), "open coins.*two players"),
        (lambda: exploit("odds", "poker", 4, method="exact"), "too large.*533,"),
        (lambda: exploit("odds", mistakes=3), "mistakes need the method exact"),
        (lambda: exploit(Mixture(["odds"], rules=HAND), HAND, 3, method="exact"), "made for 2"),
        (lambda: solve("poker", 4), "too large"),
        (lambda: Mixture([]), "one or more"),
        (lambda: Mixture(["odds", "random"], [1.5, -0.5]), "each weight"),
        (lambda: Mixture(["odds", "random"], [0.5, float("nan")]), "each weight"),
        (lambda: Mixture(["odds", "random"], [0.5, 0.6]), "add up to 1, not 1.1"),
        (lambda: Mixture(["odds", "random"], [1]), "takes 2 weights"),
    ],
)
def test_what_is_refused(call, cause):
    with pytest.raises(HotDogError, match=cause):
        call()
