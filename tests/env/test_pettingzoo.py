"""The AEC and Parallel environments."""

import copy
import itertools
import multiprocessing
import pickle
import warnings

import numpy as np
import pettingzoo
import pytest

from hotdog_env import Action, HotDogError, Rules, hotdog_v1, observation_fields
from hotdog_env.game.rules import PRESETS
from support import legal, pettingzoo_checks

checks = pettingzoo_checks()
# PettingZoo excuses these for its own masked games by name, and warns for everyone else's.
UNAVOIDABLE = "Observation is not a NumPy array|Observation space for each agent probably should be"


@pytest.fixture
def no_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", UNAVOIDABLE)
        yield


def play_out(env, seed=0):
    """Everything that the agents are shown from here to the end."""
    random, log = np.random.default_rng(seed), []
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, info = env.last()
        log.append((agent, seen["observation"].tolist(), reward, terminated, truncated, info))
        env.step(None if terminated or truncated else legal(seen["action_mask"], random))
    return log


def advance(env, steps, random):
    for _ in range(steps):
        env.step(legal(env.last()[0]["action_mask"], random))


@pytest.mark.usefixtures("no_warnings")
@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize(("players", "rules"), [*zip(itertools.cycle([2, 3, 4]), PRESETS)])
def test_pettingzoos_checkers(players, rules, flat):
    def aec():
        return hotdog_v1.env(num_players=players, rules=rules, flat=flat)

    def parallel():
        return hotdog_v1.parallel_env(num_players=players, rules=rules, flat=flat)

    checks.api_test(aec(), num_cycles=200)
    checks.seed_test(aec)
    checks.parallel_api_test(parallel(), num_cycles=200)
    checks.parallel_seed_test(parallel)
    checks.state_test(aec(), parallel())


@pytest.mark.usefixtures("no_warnings")
def test_the_render_and_max_cycles_checkers(monkeypatch):
    monkeypatch.setattr("hotdog_env.render.renderer.RENDER_FPS", 10**6)
    checks.render_test(hotdog_v1.env)
    for _ in range(20):
        checks.max_cycles_test(hotdog_v1)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_both_forms_are_in_the_registry():
    assert pettingzoo.make("aec", "hotdog_v1", num_players=3).max_num_agents == 3
    assert pettingzoo.make("parallel", "hotdog-v1", max_cycles=7).max_cycles == 7


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
@pytest.mark.parametrize("players", [2, 4])
def test_no_answer_leaks_before_the_fists_open(players, mode):
    def visible(env):
        views = [env.observe(agent) for agent in env.agents]
        public = env.table(), env.snapshot(), env.agent_selection, env.rewards, env.infos
        return pickle.dumps((views, env.last(), env.state(), env.render())), public

    env, random = hotdog_v1.env(players, render_mode=mode, shaping=0.1), np.random.default_rng(0)
    env.reset(seed=2)
    compared = 0
    while compared < (40 if mode == "ansi" else 3):
        if any(env.terminations.values()):
            env.reset()
        asked = [a for a in env.agents if env.observe(a)["action_mask"][1:].any()]
        if env.agent_selection != asked[-1]:
            twins = [copy.deepcopy(env) for _ in Action]
            for twin, action in zip(twins, Action, strict=True):  # the masked ones too
                twin.step(action)
            assert all(visible(twin) == visible(twins[0]) for twin in twins[1:])
            assert twins[0].table() == env.table()
            compared += 1
        advance(env, 1, random)


def test_only_seats_with_a_decision_are_asked_and_each_sees_its_reward_once():
    env = hotdog_v1.env(4)
    for seed in range(20):
        env.reset(seed=seed)
        log = play_out(env, seed)
        drawing, first = (observation_fields(num_players=4)[f].start for f in ("drawing", "first"))
        assert all(seen[drawing] or seen[first] for _, seen, _, over, *_ in log if not over)
        paid = sorted(reward for _, _, reward, *_ in log if reward)
        assert paid == pytest.approx([-1 / 3] * 3 + [1])
        assert sorted(agent for agent, _, _, over, *_ in log if over) == env.possible_agents


def test_shaping_pays_for_lead_and_leaves_the_return_unchanged():
    env, random = hotdog_v1.parallel_env(3, shaping=0.1), np.random.default_rng(1)
    seen, _ = env.reset(seed=4)
    total = np.zeros(3)
    while env.agents:
        spaces = np.array([player.position for player in env.table().players])
        assert total == pytest.approx(0.1 * (spaces - (spaces.sum() - spaces) / 2))
        seen, rewards, *_ = env.step({a: legal(seen[a]["action_mask"], random) for a in env.agents})
        total += list(rewards.values())
    assert total == pytest.approx(np.where(np.arange(3) == env.table().winner, 1, -0.5))


def test_a_masked_action_is_replaced_and_flagged():
    env = hotdog_v1.parallel_env()
    env.reset(seed=1)
    assert [len(player.coins) for player in env.table().players if player.score] == [1, 1]
    *_, infos = env.step({"player_0": Action.REFILL, "player_1": Action.TAKE_DIE_1})
    assert infos == {"player_0": {"replaced": 1}, "player_1": {"replaced": 1}}
    assert [(e.kind, e.seat) for e in env.table().events[:2]] == [("stop", 1), ("draw", 0)]


def test_an_aec_seat_sees_its_flag_at_its_next_turn():
    env, random = hotdog_v1.env(3), np.random.default_rng(0)
    env.reset(seed=0)
    was_masked = dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        seen, _, terminated, _, info = env.last()
        assert info == {"replaced": was_masked[agent]}
        action = None if terminated else random.integers(5)
        was_masked[agent] = 0 if terminated else 1 - seen["action_mask"][action]
        env.step(action)


@pytest.mark.parametrize("action", Action)
def test_an_agent_that_ignores_the_mask_finishes(action):
    env = hotdog_v1.env(3)
    env.reset(seed=0)
    for _ in env.agent_iter(100_000):
        env.step(None if any(env.last()[2:4]) else action)
    assert not env.agents


@pytest.mark.parametrize("action", [-1, 5, 1.0, "draw", None, True, [1], Action.TAKE_DIE_0])
def test_a_refused_action_leaves_the_game_as_it_was(action):
    env, parallel = hotdog_v1.env(on_illegal="raise"), hotdog_v1.parallel_env(on_illegal="raise")
    env.reset(seed=1)
    parallel.reset(seed=1)
    twin = copy.deepcopy(env)
    with pytest.raises(HotDogError, match="action"):
        env.step(action)
    with pytest.raises(HotDogError, match="action"):
        parallel.step({"player_0": 1, "player_1": action})
    assert parallel.table() == env.table()
    assert play_out(env) == play_out(twin)


def test_parallel_needs_an_action_from_each_seat_that_decides():
    env = hotdog_v1.parallel_env()
    env.reset(seed=1)
    with pytest.raises(HotDogError, match="player_1 has a decision"):
        env.step({"player_0": 1})
    with pytest.raises(HotDogError, match="unknown agent 'dog'"):
        env.step({"dog": 1})


def test_calls_out_of_order():
    env, parallel = hotdog_v1.env(), hotdog_v1.parallel_env()
    early = [env.last, env.state, env.table, env.snapshot, env.agent_iter]
    for call in [*early, lambda: env.step(0), lambda: parallel.step({})]:
        with pytest.raises(HotDogError, match="not started: call reset"):
            call()
    env.reset(seed=0)
    play_out(env)
    parallel.restore(env.snapshot())
    for call in (lambda: env.step(None), lambda: parallel.step({})):
        with pytest.raises(HotDogError, match="over: call reset"):
            call()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"num_players": 5}, "players.*2 to 4"),
        ({"features": "all"}, "features"),
        ({"shaping": float("nan")}, "shaping"),
        ({"on_illegal": "ignore"}, "on_illegal"),
        ({"render_mode": "film"}, "render_mode"),
    ],
)
def test_wrong_arguments(arguments, cause):
    with pytest.raises(HotDogError, match=cause):
        hotdog_v1.env(**arguments)


def test_options_hold_for_one_reset():
    env = hotdog_v1.env()
    env.reset(seed=np.int64(1), options={"first_roller": 1, "positions": [10, 14], "other": 3})
    assert (env.table().roller, [p.position for p in env.table().players]) == (1, [10, 14])
    for wrong in ({"positions": [18, 0]}, {"positions": [1]}, {"first_roller": 2}):
        with pytest.raises(HotDogError, match=next(iter(wrong))):
            env.reset(options=wrong)
    env.reset()
    assert [player.position for player in env.table().players] == [0, 0]


def test_basic_features_are_a_prefix_and_results_are_fresh():
    full, basic = hotdog_v1.env(3), hotdog_v1.env(3, features="basic", flat=True)
    full.reset(seed=5)
    basic.reset(seed=5)
    for handed_out in (*full.observe("player_2").values(), full.state()):
        handed_out[:] = 9
    short = basic.observe("player_2")
    assert short.tolist() == full.observe("player_2")["observation"][: len(short)].tolist()
    assert len(short) == observation_fields(num_players=3)["score_lead"].start
    assert full.state().max() < 9


def test_unseeded_copies_differ_and_seeded_ones_go_on_alike():
    env = hotdog_v1.env()
    for seed, alike in ((None, False), (7, True)):
        env.reset(seed=seed)
        twin = copy.deepcopy(env)
        env.reset()
        twin.reset()
        assert (play_out(env) == play_out(twin)) == alike


def test_no_global_generator_is_touched():
    env, before = hotdog_v1.env(), pickle.dumps(np.random.get_state())
    env.reset()
    play_out(env)
    assert pickle.dumps(np.random.get_state()) == before


def test_a_snapshot_is_the_table_before_this_cycles_answers():
    env = hotdog_v1.env(3)
    env.reset(seed=1)
    advance(env, 3, np.random.default_rng(1))
    env.restore(env.snapshot())
    saved, table, ending = env.snapshot(), env.table(), play_out(copy.deepcopy(env))
    env.step(Action.DRAW)
    assert env.snapshot() == saved
    other = hotdog_v1.env(3)
    other.restore(pickle.loads(pickle.dumps(env.snapshot())))
    assert (other.table(), play_out(other)) == (table, ending)


def test_a_seed_gives_a_restored_table_fresh_chance():
    env, endings = hotdog_v1.env(), []
    env.reset(seed=1)
    saved, table = env.snapshot(), env.table()
    for seed in (None, 2, 3, 2):
        env.restore(saved, seed=seed)
        assert env.table() == table
        endings.append(play_out(env))
    assert all(a != b for a, b in itertools.combinations(endings[:3], 2))
    assert endings[1] == endings[3]


def test_a_snapshot_of_another_game_is_refused():
    env = hotdog_v1.env(rules="young")
    env.reset()
    with pytest.raises(HotDogError, match=r"young.*standard"):
        hotdog_v1.env().restore(env.snapshot())


def test_a_game_goes_on_in_a_spawned_process():
    env = hotdog_v1.env(3)
    env.reset(seed=1)
    env.step(Action.DRAW)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(play_out, [env]) == play_out(env)


@pytest.mark.parametrize(
    "rules",
    [Rules(), Rules(kennel=1, bones=[]), Rules(coins=[99] * 20, kennel=200, dice=[[99], [7]])],
)
@pytest.mark.parametrize("players", [2, 4])
def test_pictures_keep_their_size_and_follow_the_game(rules, players):
    env, frames = hotdog_v1.parallel_env(players, rules, "rgb_array"), []
    env.reset(seed=1)
    for _ in range(3):
        frames.append(env.render())
        env.step(dict.fromkeys(env.agents, Action.DRAW))
    assert len({frame.shape for frame in frames}) == 1
    assert len({frame.tobytes() for frame in frames}) == 3


@pytest.mark.parametrize("mode", ["rgb_array", "human"])
def test_it_renders_on_after_other_code_has_quit_and_started_pygame(mode, monkeypatch):
    import pygame

    monkeypatch.setattr("hotdog_env.render.renderer.RENDER_FPS", 1000)
    env = hotdog_v1.parallel_env(render_mode=mode)
    env.reset(seed=1)
    before = env.render()
    for others_code in (pygame.quit, lambda: (pygame.quit(), pygame.init())):
        others_code()
        assert np.array_equal(env.render(), before)
    env.close()


def test_text_shows_the_track_the_dice_and_the_coins():
    env = hotdog_v1.env(render_mode="ansi")
    env.reset(seed=1, options={"positions": [1, 17]})
    table, text = env.table(), env.render()
    assert "player_0  . @ b . . . . b . . b . . . b . . . K  1/18" in text
    assert f"[{table.dice[0]}] [{table.dice[1]}]" in text
    assert f"({table.players[1].coins[0]})" in text
