"""Face-down coins: nothing leaks, and everything is there for those who may see it."""

import dataclasses
import itertools
from collections import Counter

import gymnasium
import numpy as np
import pytest

from hotdog_agents import bench
from hotdog_env import Action, BatchEnv, HotDogError, Rules, hotdog_v1, observation_fields
from hotdog_env.game.rules import as_dict, from_dict
from hotdog_env.game.views import seen_by
from hotdog_env.render.renderer import Renderer
from hotdog_env.sb3 import HotDogVecEnv
from scenarios import fists, start
from support import legal, tolerance

POKER = Rules.load("poker")
WITH_REFILL = Rules(hidden=True)
FIELDS = observation_fields(POKER)


def eager(masks, random):
    """Random legal actions that draw on more often than they stop."""
    return legal(np.asarray(masks) * [0.35, 1, 1, 1, 1], random)


def play(env, seen, random):
    return env.step({agent: eager(seen[agent]["action_mask"], random) for agent in env.agents})


def test_the_preset_and_how_it_is_stored():
    assert Rules(refill=False, hidden=True) == POKER
    assert "hidden" not in as_dict(Rules())  # so that earlier releases' hashes and files stand
    assert from_dict(as_dict(POKER)) == POKER
    with pytest.raises(HotDogError, match=r"'jokers'.*upgrade"):
        from_dict({**as_dict(POKER), "jokers": 2})


@pytest.mark.parametrize("refill", [False, True])
def test_hiding_changes_nothing_of_the_play(refill):
    rules, random = Rules(refill=refill), np.random.default_rng(0)
    batches = [BatchEnv(200, 3, dataclasses.replace(rules, hidden=on)) for on in (False, True)]
    shown, hidden = (batch.reset(0) for batch in batches)
    for _ in range(80):
        assert np.array_equal(shown.masks, hidden.masks)
        assert np.array_equal(shown.rewards, hidden.rewards)
        actions = eager(shown.masks, random)
        shown, hidden = (batch.step(actions) for batch in batches)


def all_that_seat_0_gets(story):
    rules, (observations, masks) = story.layout.rules, story.show()
    tables = [seen_by(frame, rules, 0) for frame in story.frames]
    screens = [Renderer(mode, rules).render(tables[-1], mode) for mode in ("ansi", "rgb_array")]
    return observations[0].tolist(), masks[0].tolist(), tables, screens[0], screens[1].tobytes()


def test_two_deals_look_alike_until_the_coins_are_turned_up():
    # Seat 1 is forced to draw in one deal, and refills in both. Seat 2 stops; seat 3 goes bust.
    deals = [
        [[1, "doubler", 5, 5], [1, 5, 4, 4], [2, 4, None, "poop"], [2, 3, None, None]],
        [[1, 1, 1, 2], [1, 2, 1, "doubler"], [2, 1, None, "poop"], [2, 2, None, None]],
    ]
    deals[0] += [[3, 2, None, None], [None, [5], None, None]]
    deals[1] += [[3, 3, None, None], [None, ["doubler"], None, None]]
    stories = [start(deal[0], hidden=True) for deal in deals]
    for openings in zip(*(deal[1:] for deal in deals), strict=True):
        assert all_that_seat_0_gets(stories[0]) == all_that_seat_0_gets(stories[1])
        for story, held in zip(stories, openings, strict=True):
            fists(story, *held)
    assert all_that_seat_0_gets(stories[0]) == all_that_seat_0_gets(stories[1])
    seen = seen_by(stories[0].view(), WITH_REFILL, 0)
    assert [(p.coins, p.score) for p in seen.players[1:]] == [
        (("hidden",), None),
        (("hidden", "hidden"), None),
        (("hidden", "hidden", "poop"), 0),
    ]
    fists(stories[0], None, None, None, None)
    shown = seen_by(stories[0].frames[-1], WITH_REFILL, 0)
    assert shown.players == stories[0].frames[-1].players
    reveals = [(event.coins, event.score) for event in shown.events if event.kind == "reveal"]
    assert reveals == [((1, 1, 2, 2, 3), 9), ((5,), 38), ((5, 4), 9), ((5, 4, "poop"), 0)]


def test_the_counts_stay_after_a_stop_or_the_poop():
    story = start([1, 2, 3], hidden=True, refill=False)
    fists(story, 1, None, "poop")
    fists(story, 2, None, None)
    draws = story.show()[0][0, observation_fields(POKER, 3)["draws"]]
    assert draws * 9 == pytest.approx([3, 1, 2])


@pytest.mark.parametrize(("rules", "players"), [(POKER, 2), (WITH_REFILL, 2), (WITH_REFILL, 4)])
def test_with_the_rivals_dealt_other_coins_a_seat_gets_the_same(rules, players):
    env, other = (hotdog_v1.parallel_env(players, rules, "ansi", shaping=0.1) for _ in range(2))
    random, changed = np.random.default_rng(0), 0
    seen, _ = env.reset(seed=0)
    for step in range(250):
        if not env.agents:
            seen, _ = env.reset()
        seat = step % players
        agent = f"player_{seat}"
        there, _ = other.restore(env.snapshot(), seed=step, seat=seat)
        for key in ("observation", "action_mask"):
            assert np.array_equal(there[agent][key], seen[agent][key])
        assert other.table(seat=seat) == env.table(seat=seat)
        assert other.render() == env.render()
        changed += not np.array_equal(other.state(), env.state())
        seen, *_ = play(env, seen, random)
    assert changed > 150


def test_a_new_deal_owes_nothing_to_the_true_coins():
    def after_the_first_coins(seed):
        env = hotdog_v1.env(rules=POKER)
        env.reset(seed=seed, options={"first_roller": 0})
        return env

    by_view = {}
    for env in map(after_the_first_coins, range(300)):
        by_view.setdefault(env.table(seat=0), {})[env.table()] = env
    alike = max(by_view.values(), key=len).values()
    assert len(alike) > 1
    dealt = set()
    for env in alike:
        env.restore(env.snapshot(), seed=1, seat=0)
        dealt.add(env.table())
    assert len(dealt) == 1


@pytest.mark.parametrize("draws", [1, 4])
def test_new_deals_are_as_likely_as_in_real_games(draws):
    """Seat 1 draws so many coins, refilling after three, and stops. Seat 0 draws on."""
    rules = Rules(coins=[1, 2, 4], hidden=True)
    plan = [*[Action.DRAW, Action.DRAW, Action.REFILL][: draws - 1], Action.STOP]
    env, real = hotdog_v1.parallel_env(rules=rules), Counter()

    def hand():
        player = env.table().players[1]
        return player.score, tuple(sorted(map(str, player.coins)))

    # Every sequence of safe coins is equally likely; a stop needs a number.
    bagfuls = [
        itertools.permutations([1, 2, 4, "doubler"], n) for n in ([3, 1] if draws > 1 else [1])
    ]
    for piles in itertools.product(*bagfuls):
        coins = [coin for pile in piles for coin in pile]
        score = sum(coin for coin in coins if coin != "doubler") * (1 + ("doubler" in coins))
        real[score, tuple(map(str, piles[-1]))] += score > 0
    for seed in itertools.count():
        seen, _ = env.reset(seed=seed)
        for action in plan:
            own = Action.REFILL if seen["player_0"]["action_mask"][2] else Action.DRAW
            seen, *_ = env.step({"player_0": own, "player_1": action})
        table = env.table()
        if table.round == 1 and [p.status for p in table.players] == ["drawing", "stopped"]:
            break
    saved, dealt = env.snapshot(), Counter()
    for seed in range(1500):
        env.restore(saved, seed=seed, seat=0)
        dealt[hand()] += 1
    assert set(dealt) == set(+real)
    for key, count in dealt.items():
        chance = real[key] / real.total()
        assert count / 1500 == pytest.approx(chance, abs=tolerance(chance, 1500))


def test_a_seat_needs_a_seed_and_must_exist():
    env = hotdog_v1.env(rules=POKER)
    env.reset(seed=0)
    with pytest.raises(HotDogError, match="needs a seed"):
        env.restore(env.snapshot(), seat=0)
    with pytest.raises(HotDogError, match="seat must be"):
        env.table(seat=2)


def test_each_screen_shows_only_the_coins_of_the_seat_before_it():
    aec = hotdog_v1.env(rules=POKER, render_mode="ansi")
    aec.reset(seed=1)
    one_seat = gymnasium.make("HotDog-v1", rules=POKER, seat=1, render_mode="ansi")
    one_seat.reset(seed=1)
    many = gymnasium.make_vec("HotDog-v1", 1, rules=POKER, seat=1, render_mode="ansi")
    many.reset(seed=1)
    assert "player_1  score ?" in aec.render()
    assert "player_0  score ?" not in aec.render()
    for screen in (one_seat.render(), many.render()[0]):
        assert "player_0  score ?" in screen
        assert "player_1  score ?" not in screen
    assert one_seat.unwrapped.table(seat=1) == aec.table(seat=1) != aec.table()


@pytest.mark.parametrize("rules", ["standard", "poker"])
def test_every_interface_has_the_same_state(rules):
    single = hotdog_v1.parallel_env(rules=rules)
    single.reset(seed=1)
    one_seat = gymnasium.make("HotDog-v1", rules=rules).unwrapped
    one_seat.reset(seed=1)
    batches = [
        BatchEnv(3, rules=rules, version="v1"),
        gymnasium.make_vec("HotDog-v1", 3, rules=rules),
    ]
    for batch in batches:
        batch.reset(seed=1)
    batches.append(HotDogVecEnv(3, rules=rules, version="v1"))
    batches[-1].seed(1)
    batches[-1].reset()
    assert np.array_equal(one_seat.state(), single.state())
    for batch in batches:
        assert np.array_equal(batch.state()[0], single.state())
        assert batch.state_space == single.state_space


class Listener:
    """Stops at once, and notes how many coins its rival has drawn whenever it is called."""

    def __init__(self):
        self.rival_draws, self.starts = [], 0

    def probabilities_at(self, observations, masks, **who):
        self.observe_at(observations, **who)
        return np.eye(5)[masks.argmax(axis=1)]

    def observe_at(self, observations, *, tables, seats, starts):
        self.rival_draws += np.rint(observations[:, FIELDS["draws"]][:, 1] * 9).tolist()
        self.starts += starts.sum()


def test_an_agent_with_memory_is_told_of_every_opening():
    listener, expected = Listener(), []
    env = gymnasium.make("HotDog-v1", opponents=[listener], rules=POKER, seat=0).unwrapped
    for seed in range(10):
        env.reset(seed=seed)
        over = False
        while not over:
            table = env.table()
            expected += [len(table.players[0].coins)] if table.phase == "drawing" else []
            over = env.step(Action.STOP if len(table.players[0].coins) >= 4 else Action.DRAW)[2]
    heard = iter(listener.rival_draws)
    assert all(draws in heard for draws in expected)  # in order, among those of the other steps
    assert (max(expected), listener.starts) == (4, 10)


def test_an_agent_that_fails_to_listen_is_named():
    class Deaf(Listener):
        def probabilities_at(self, observations, masks, **who):
            return np.eye(5)[masks.argmax(axis=1)]

        def observe_at(self, observations, **who):
            raise KeyError("ears")

    with pytest.raises(HotDogError, match="Deaf raised KeyError: 'ears', in observe_at"):
        bench([Deaf(), "odds"], POKER, games=10)
