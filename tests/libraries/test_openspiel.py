"""OpenSpiel's own tools on both of our games."""

import itertools
import pickle
import re

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import (
    expected_game_score,
    generate_playthrough,
    ismcts,
    mcts,
    tabular_qlearner,
)

import hotdog_env.openspiel  # noqa: F401
from hotdog_agents import bench
from hotdog_env import HotDogError
from support import tolerance

GAMES = ["python_hotdog_v1"]
ONE_ROUND = (
    "coins = [1, 2]\nrefill = false\nkennel = 1\nbones = []\ndice = [[1], [1]]\nmax_rounds = 1\n"
)


@pytest.fixture
def one_round(tmp_path):
    (tmp_path / "rules.toml").write_text(ONE_ROUND)
    return {"rules": str(tmp_path / "rules.toml"), "max_idle_rounds": 1}


def first_decision(game):
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.chance_outcomes()[-1][0])
    return state


@pytest.mark.parametrize("name", GAMES)
def test_a_flat_joint_action_is_the_seats_actions_together(name):
    state = first_decision(pyspiel.load_game(name, {"players": 3}))
    by_seat = [state.legal_actions(seat) for seat in reversed(range(3))]
    assert state.legal_actions() == list(range(8))
    for joint, actions in enumerate(itertools.product(*by_seat)):
        apart = state.clone()
        apart.apply_actions(list(reversed(actions)))
        assert str(state.child(joint)) == str(apart)
    assert state.action_to_string(1) == "DRAW, STOP, STOP"


@pytest.mark.parametrize(
    "wrong",
    [
        lambda state: state.apply_action(4),
        lambda state: state.apply_actions([2, 0]),
        lambda state: state.apply_actions([0]),
        lambda state: state.child(3).apply_action(90),
        lambda state: state.legal_actions_mask(),
    ],
)
def test_what_is_not_legal_is_refused(wrong):
    state = first_decision(pyspiel.load_game("python_hotdog_v1"))
    before = str(state)
    with pytest.raises(HotDogError):
        wrong(state)
    assert str(state) == before


@pytest.mark.parametrize("name", GAMES)
def test_a_pickled_game_starts_without_its_rules_file(name, one_round, tmp_path):
    game = pyspiel.load_game(name, one_round)
    state = pickle.loads(pickle.dumps(first_decision(game)))
    pickled = pickle.dumps(game)
    (tmp_path / "rules.toml").unlink()
    again = pickle.loads(pickled)
    assert again.get_type().short_name == name
    assert str(first_decision(again)) == str(state)


def test_version_1_passes_openspiels_simulations():
    game = pyspiel.load_game("python_hotdog_v1", {"players": 3})
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def test_the_tabular_q_learner_beats_random(one_round):
    np.random.seed(0)
    env = rl_environment.Environment("python_hotdog_v1", rules=one_round["rules"])
    env.seed(0)
    learner, rewards = tabular_qlearner.QLearner(0, 5, step_size=0.05), []
    for episode in range(2000):
        step, evaluating = env.reset(), episode >= 1200
        while not step.last():
            rival = np.random.choice(step.observations["legal_actions"][1])
            step = env.step([learner.step(step, evaluating).action, rival])
        learner.step(step, evaluating)
        rewards += step.rewards[:1] if evaluating else []
    assert np.mean(rewards) > 4 / len(rewards) ** 0.5


def test_policy_value_agrees_with_the_arena(one_round):
    game = pyspiel.load_game("python_hotdog_v1", one_round)

    class FirstSeatStops(policy.Policy):
        def action_probabilities(self, state, player_id=None):
            legal = state.legal_actions(player_id)
            legal = legal if player_id else legal[:1]
            return dict.fromkeys(legal, 1 / len(legal))

    values = expected_game_score.policy_value(
        game.new_initial_state(), FirstSeatStops(game, [0, 1])
    )
    own, rival = bench(["threshold:1", "random"], one_round["rules"], games=100_000).agents
    # The arena plays on through rounds in which both draw the poop first, 1 in 16; this game ends.
    lead = (own.win_rate - rival.win_rate) * 15 / 16
    assert values[0] == pytest.approx(lead, abs=2 * tolerance(0.5, 50_000))
    assert abs(values[0]) > 4 * tolerance(0.5, 50_000)


def deal(game, *coins):
    """Both draw these coins, a pair at each opening, after the same roll."""
    state = game.new_initial_state()
    for words in ("seat 0 rolls first", "die shows 1", "die shows 3"):
        state.apply_action(state.string_to_action(words))
    for opening, pair in enumerate(coins):
        if opening:
            state.apply_actions([1, 1])
        for coin in pair:
            state.apply_action(state.string_to_action(f"coin {coin}"))
    return state


@pytest.mark.parametrize("name", GAMES)
def test_information_states_hide_the_rivals_coins_and_forget_nothing(name):
    game = pyspiel.load_game(name, {"rules": "poker"})
    assert game.get_type().information == pyspiel.GameType.Information.IMPERFECT_INFORMATION
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)

    def known(state, seat):
        views = state.information_state_string, state.observation_string, state.observation_tensor
        return [view(seat) for view in views]

    state, other_rival = deal(game, (1, 5), (2, 4)), deal(game, (1, "doubler"), (2, 1))
    assert known(state, 0) == known(other_rival, 0)
    assert all(a != b for a, b in zip(known(state, 1), known(other_rival, 1), strict=True))
    other_order = deal(game, (2, 5), (1, 4))
    assert known(state, 0)[1:] == known(other_order, 0)[1:]
    assert known(state, 0)[0] != known(other_order, 0)[0]
    for each in (state, other_rival):
        each.apply_actions([0, 1])
        each.apply_action(each.string_to_action("coin 3"))
        each.apply_actions([0, 0])
    assert known(state, 0)[0] != known(other_rival, 0)[0]  # the coins have been turned up


@pytest.mark.parametrize("name", [*GAMES, "python_hotdog_turns"])
def test_a_playthrough_of_poker_has_public_and_private_observations(name):
    lines = generate_playthrough.playthrough_lines(f"{name}(rules=poker-hand)", seed=1)
    assert any("PublicObservationString" in line and "'hidden'" in line for line in lines)
    assert any(re.search(r"PrivateObservationString.1.*seat 1 has [1-9]", line) for line in lines)


def test_the_information_state_tensor_recalls_the_round_and_no_hidden_coin():
    game = pyspiel.load_game("python_hotdog_v1", {"rules": "poker"})
    tensor = deal(game, (1, 5), (2, 4)).information_state_tensor(0)
    assert len(tensor) == game.information_state_tensor_size()
    assert tensor == deal(game, (1, "doubler"), (2, 1)).information_state_tensor(0)
    assert tensor != deal(game, (2, 5), (1, 4)).information_state_tensor(0)


@pytest.mark.parametrize("name", ["python_hotdog_v1", "python_hotdog_turns"])
def test_a_resampled_state_looks_the_same_and_is_dealt_by_the_bags(name, tmp_path):
    (tmp_path / "rules").write_text("coins = [1, 1, 2]\nhidden = true")
    state = pyspiel.load_game(name, {"rules": str(tmp_path / "rules")}).new_initial_state()
    for words in ("seat 0 rolls first", "die shows 1", "die shows 3", "coin 2", "coin 1"):
        state.apply_action(state.string_to_action(words))
    if state.is_simultaneous_node():
        state.apply_actions([0, 1])
    else:
        state = state.child(0).child(1)
    state.apply_action(state.string_to_action("coin 2"))
    sampler, count = np.random.default_rng(0).random, 240
    samples = [state.resample_from_infostate(1, sampler) for _ in range(count)]
    assert {each.information_state_string(1) for each in samples} == {
        state.information_state_string(1)
    }
    coins = [each.view().players[0].coins for each in samples]
    assert set(coins) == {(1,), (2,)}  # nobody stops on the doubler alone
    assert coins.count((1,)) / count == pytest.approx(2 / 3, abs=tolerance(2 / 3, count))


def test_in_turns_a_closed_fist_is_secret_and_ismcts_plays():
    game = pyspiel.load_game("python_hotdog_turns", {"rules": "poker-hand"})
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    state, random = first_decision(game), np.random.RandomState(0)
    stopped, drawn = state.child(0), state.child(1)
    assert stopped.information_state_string(1) == drawn.information_state_string(1)
    assert stopped.information_state_tensor(1) == drawn.information_state_tensor(1)
    resampled = {stopped.resample_from_infostate(1, random.rand).history()[-1] for _ in range(20)}
    assert resampled == {0, 1}
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, random), 2, 8, random_state=random)
    while not state.is_terminal():
        is_chance = state.is_chance_node()
        state.apply_action(state.legal_actions()[-1] if is_chance else bot.step(state))
    assert sorted(state.returns()) == [-1, 1]
