"""The learned response, and the learned values that take the luck out."""

import json

import pytest

from hotdog_agents import bench, exploit, load_agent
from hotdog_agents.policies.networks.value_network import load_value_network
from hotdog_env import HotDogError, Rules
from hotdog_env.support import errors
from hotdog_env.support.common import silent
from hotdog_train.algorithms.common import cloning
from hotdog_train.responses import learned, training
from reference.plain_deviation import deviators_win_rate
from reference.plain_game import plain_agent
from support import TINY, TINY_FILE, standard_error, tolerance
from work_clock import keep_time_by_work

SMALLEST = Rules(coins=[1, 2, 3], doubler=False, refill=False, kennel=3, bones=[], dice=[[1], [2]])
HIDDEN_REFILL = Rules(coins=[1, 2, 3], hidden=True, kennel=5, bones=[3])


class Remembers:
    """`threshold:3`, through the protocol for agents with memory."""

    def __init__(self, rules):
        self.inner = load_agent("threshold:3", rules)

    def probabilities_at(self, observations, masks, **where):
        return self.inner.probabilities(observations, masks)


@pytest.mark.slow
def test_the_brute_force_response_agrees_with_the_exact_one_at_two_players():
    wins = deviators_win_rate(SMALLEST, 2, plain_agent("random"))
    assert exploit("random", SMALLEST).best_response_win_rate == pytest.approx(wins, abs=1e-9)


@pytest.mark.slow
def test_at_three_players_it_nearly_reaches_the_brute_force_response(monkeypatch):
    keep_time_by_work(monkeypatch)
    truth = deviators_win_rate(SMALLEST, 3, plain_agent("threshold:2")) - 1 / 3
    monkeypatch.setattr(learned, "BUILT_IN_RESPONSES", [["random"]])  # so that it must learn
    found = exploit("threshold:2", SMALLEST, 3, minutes=0.75)
    assert found.exploitability >= 0.9 * truth - 4 * found.standard_error
    assert found.lower <= truth


@pytest.mark.parametrize(
    ("agent", "rules", "players"),
    [
        ("threshold:3", TINY, 3),
        ("threshold:3", TINY, 4),
        (Remembers, TINY, 2),
        ("random", HIDDEN_REFILL, 2),
        pytest.param(
            "threshold:3",
            Rules(coins=range(1, 12), refill=False),
            2,
            marks=pytest.mark.filterwarnings("ignore:.*too large to judge"),
        ),
    ],
)
def test_it_is_the_default_wherever_nothing_stronger_applies(agent, rules, players):
    agent = agent(rules) if callable(agent) else agent
    found = exploit(agent, rules, players, minutes=0)
    assert (found.method, found.confidence, found.exact) == ("learned", 0.999, False)
    assert found.upper == 1 - 1 / players
    assert found.lower == pytest.approx(
        max(found.exploitability - 3.09 * found.standard_error, 0), abs=1e-4
    )
    assert found.best_response_win_rate == pytest.approx(1 / players + found.exploitability)
    for method in ("exact", "sampled", "proven"):
        with pytest.raises(HotDogError, match="--method learned"):
            exploit(agent, rules, players, method=method)


def test_a_profile_is_judged_a_seat_at_a_time():
    profile = ["threshold:1", "random"]
    truth = exploit(profile, TINY)
    found = exploit(profile, TINY, method="learned", minutes=0)
    assert found.win_chances == pytest.approx(truth.win_chances, abs=tolerance(0.5, 512))
    assert 0 < found.lower <= truth.exploitability
    assert found.nash_conv == pytest.approx(sum(found.gains))
    assert exploit([*profile, "odds"], TINY, minutes=0).method == "learned"


def test_a_response_that_plays_as_the_agent_does_gains_nothing(monkeypatch):
    monkeypatch.setattr(learned, "BUILT_IN_RESPONSES", [["odds"]])
    found = exploit("odds", TINY, 3, minutes=0)
    assert (found.lower, found.exploitability) == pytest.approx((0, 0))


@pytest.mark.slow
def test_the_response_can_be_saved_and_played(hotdog, monkeypatch):
    keep_time_by_work(monkeypatch)
    monkeypatch.setattr(learned, "CANDIDATES_FROM_SECONDS", 0)
    game = ("--rules", TINY_FILE, "--players", 3)
    flags = ("--minutes", 0.2, "--out", "response.safetensors", "--json")
    found = json.loads(hotdog("exploit", "random", *game, *flags)[1])
    played = bench(["response.safetensors", "random", "random"], TINY, 3, games=12_000).agents[0]
    assert found["lower"] > 0.2
    assert played.win_rate == pytest.approx(found["best_response_win_rate"], abs=0.03)


def test_the_command_says_what_each_method_gives(hotdog):
    status, out, _ = hotdog(
        "exploit", "random", "--rules", TINY_FILE, "--players", 4, "--minutes", 0
    )
    assert (status, "at least" in out, "method: learned. This is a lower bound" in out) == (
        0,
        True,
        True,
    )
    status, out, _ = hotdog("exploit", "odds", "--rules", TINY_FILE, "--method", "Sampled")
    assert (status, "method: sampled, with 99.9% confidence" in out) == (0, True)
    status, _, err = hotdog("exploit", "odds", "--out", "response")
    assert (status, "only an exact or a learned" in err) == (2, True)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(errors._MODULES_OF_EXTRA, "train", ("no_such_module",))
    with pytest.raises(HotDogError, match=r"method learned needs the \[train\] extra"):
        exploit("odds", num_players=3)
    with pytest.raises(HotDogError, match=r"luck out under these rules needs the \[train\] extra"):
        bench(["odds"] * 3, TINY, 3, remove_luck=True)
    for preset in ("standard", "young", "no-refill", "poker"):
        for players in (3, 4):
            assert load_value_network(Rules.load(preset), players, silent).layers


@pytest.mark.parametrize(
    ("rules", "thresholds", "chances"),
    [
        ("standard", (4, 10, 20), (0.233642600, 0.434684417, 0.331672983)),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("standard", (8, 8, 16, 3), (0.265738235, 0.217341623, 0.502252894, 0.014667248)),
                ("young", (4, 10, 20), (0.517078973, 0.411340494, 0.071580532)),
                ("young", (8, 8, 16, 3), (0.409670077, 0.334616724, 0.194251831, 0.061461367)),
                ("no-refill", (4, 10, 20), (0.276229283, 0.491096890, 0.232673827)),
                ("no-refill", (8, 8, 16, 3), (0.297651091, 0.244317397, 0.440674135, 0.017357377)),
            ]
        ),
    ],
)
@pytest.mark.slow
def test_learned_values_leave_the_exact_line_ups_unbiased(rules, thresholds, chances):
    agents = [f"threshold:{target}" for target in thresholds]
    result = bench(agents, rules, len(agents), games=1500, fixed_seats=True, remove_luck=True)
    for agent, chance in zip(result.agents, chances, strict=True):
        assert agent.win_rate == pytest.approx(chance, abs=4 * standard_error(agent))


@pytest.mark.slow
@pytest.mark.parametrize("players", [3, 4])
def test_between_strong_agents_a_quarter_of_the_games_is_enough(players):
    agents = ["trained", *["trained@0.1"] * (players - 1)]
    assert bench(agents, "standard", players, games=2400, remove_luck=True).agents[0].luck_gain > 4


def test_the_luck_does_not_depend_on_the_batch():
    agents = ["odds", "random", "threshold:6"]
    rates = [
        [
            each.win_rate
            for each in bench(
                agents, "poker", 3, games=60, remove_luck=True, batch_size=size
            ).agents
        ]
        for size in (6, 60)
    ]
    assert rates[0] == rates[1]


def test_values_for_new_rules_are_learned_once_and_again_if_damaged(monkeypatch, tmp_path):
    monkeypatch.setenv("HOTDOG_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(training, "VALUE_STEPS", 10_000)
    monkeypatch.setattr(cloning, "UPDATES", 5)
    monkeypatch.setattr(cloning, "GAMES", 50)

    def stages():
        told = set()
        options = {"games": 20, "remove_luck": True, "progress": lambda what, *_: told.add(what)}
        return bench(["odds", "random"], HIDDEN_REFILL, **options).agents[0].win_rate, told

    first, told = stages()
    assert "Learning what positions are worth" in told
    assert stages() == (first, told - {"Learning what positions are worth", "Cloning odds"})
    (stored,) = tmp_path.glob("values-*")
    stored.write_bytes(stored.read_bytes()[:-80] + bytes(80))
    assert stages() == (first, told)
