"""What Stable-Baselines3 and Gymnasium expect of a batched environment."""

import gc
import weakref

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from stable_baselines3 import PPO

from hotdog_agents import load_agent
from hotdog_env import Action, BatchEnv, HotDogError, Rules, hotdog_v1, observation_fields
from hotdog_env.game.rules import expected_return
from hotdog_env.sb3 import HotDogVecEnv
from support import TINY, legal

FIELDS = observation_fields()
POSITIONS = [[0, 5], [17, 3], [9, 9]]


def start_batch(options):
    return BatchEnv(3).reset(4, options).observations[:, 0]


def start_vector(options):
    return gymnasium.make_vec("HotDog-v1", 3, seat=0, flat=True).reset(seed=4, options=options)[0]


def start_vec_env(options):
    envs = HotDogVecEnv(3, seat=0, flat=True)
    envs.seed(4)
    envs.set_options(options)
    return envs.reset()


def test_each_table_can_have_a_start_of_its_own():
    by_table = [{"positions": at, "first_roller": n % 2} for n, at in enumerate(POSITIONS)]
    by_key = {"positions": np.array(POSITIONS), "first_roller": [0, 1, 0]}
    for start, options in [
        (start_batch, by_table),
        (start_batch, by_key),
        (start_vector, by_table),
        (start_vector, by_key),
        (start_vec_env, by_table),
        (start_vec_env, by_key),
    ]:
        observations = start(options)
        assert np.rint(observations[:, FIELDS["position"]] * 18).tolist() == POSITIONS
        assert observations[:, FIELDS["roller"]].argmax(axis=1).tolist() == [0, 1, 0]


def test_a_tables_own_start_holds_for_its_restarts():
    batch = BatchEnv(2)
    batch.reset(0, [{"positions": [17, 16]}, None])
    for _ in range(20):
        step = batch.step(np.zeros((2, 2), int))
        if step.terminated[0]:
            break
    assert step.terminated[0]
    assert np.rint(step.observations[0, 0, FIELDS["position"]] * 18).tolist() == [17, 16]


@pytest.mark.parametrize("start", [start_batch, start_vector, start_vec_env])
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([{}, {}], "one for each of 3"),
        ({"positions": POSITIONS[:2]}, "one for each of 3"),
        ([{}, {"first_roller": 2}, {}], "at table 1, first_roller"),
        ({"positions": np.array(3)}, "positions must list 2 spaces"),
    ],
)
def test_starts_that_do_not_fit(start, options, cause):
    with pytest.raises(HotDogError, match=cause):
        start(options)


def test_an_array_with_no_length_is_no_list():
    with pytest.raises(HotDogError, match="positions must list"):
        hotdog_v1.env().reset(options={"positions": np.array(3)})
    with pytest.raises(HotDogError, match="coins must be a list"):
        Rules(coins=np.array(3))


class Watched:
    """Plays as `odds`, and notes the tables that it was asked at and told of a start at."""

    def __init__(self):
        self.odds, self.tables, self.started = load_agent("odds"), set(), set()

    def probabilities_at(self, observations, masks, *, tables, seats, starts):
        self.tables |= set(tables.tolist())
        self.started |= set(tables[starts].tolist())
        assert self.tables == self.started
        return self.odds.probabilities(observations, masks)


def test_new_opponents_take_over_at_the_tables_that_were_named():
    first, second = Watched(), Watched()
    envs = HotDogVecEnv(4, [first])
    envs.reset()
    envs.step(np.ones(4, int))
    envs.set_attr("opponents", [second], indices=[1, 3])
    first.tables.clear()
    first.started |= {0, 2}
    first.started -= {1, 3}
    first.tables |= {0, 2}
    for _ in range(50):  # a rival that is out of a round is not asked until the next
        envs.step(np.ones(4, int))
    assert (first.tables, second.tables) == ({0, 2}, {1, 3})
    assert envs.get_attr("opponents") == [[first], [second], [first], [second]]
    gone = weakref.ref(first)
    del first
    envs.set_attr("opponents", ["random"])
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("HotDog-v1").unwrapped,
        lambda: gymnasium.make_vec("HotDog-v1", 2),
        lambda: HotDogVecEnv(2),
    ],
)
def test_every_one_seat_form_can_change_its_opponents(make):
    env, newcomer = make(), Watched()
    assert env.opponents == ["threshold:6"]
    env.opponents = [newcomer]
    for _ in range(10):
        env.reset()
        env.step(np.ones(2, int) if hasattr(env, "num_envs") else 1)
    assert 0 in newcomer.tables
    for wrong, cause in [(["odds", "odds"], "must list 1, not 2"), (["nobody"], "unknown agent")]:
        with pytest.raises(HotDogError, match=cause):
            env.opponents = wrong
    assert env.opponents == [newcomer]


def test_other_attributes_go_by_table_or_are_refused():
    envs = HotDogVecEnv(3)
    envs.set_attr("level", 1)
    envs.set_attr("level", 2, indices=1)
    assert envs.get_attr("level") == [1, 2, 1]
    with pytest.raises(HotDogError, match="rules cannot be changed"):
        envs.set_attr("rules", "young")


def test_env_method_touches_only_the_tables_that_it_is_given():
    envs = HotDogVecEnv(3, flat=True)
    envs.seed(0)
    envs.reset()
    envs.step(np.ones(3, int))
    before = envs.state()
    ((observation, info),) = envs.env_method("reset", indices=[1])
    assert (envs.state() != before).any(axis=1).tolist() == [False, True, False]
    assert (envs.observation_space.contains(observation), "seat" in info) == (True, True)
    assert np.array_equal(envs.env_method("state", indices=2), before[2:])
    envs.env_method("set_wrapper_attr", "opponents", ["odds"], indices=[0])
    assert envs.env_method("get_wrapper_attr", "opponents", indices=[0, 1]) == [
        ["odds"],
        ["threshold:6"],
    ]
    with pytest.raises(HotDogError, match="acts on every table"):
        envs.env_method("set_options", {"first_roller": 0}, indices=[0])


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_spec_with_a_rules_object_goes_through_json(make):
    spec = EnvSpec.from_json(make("HotDog-v1", rules=TINY).spec.to_json())
    assert make(spec).unwrapped.rules == TINY
    with pytest.raises(HotDogError, match="each key of rules"):
        Rules.load({"kenel": 3})


def test_an_id_alone_gives_flat_observations_as_cleanrl_makes_them():
    envs = gymnasium.vector.SyncVectorEnv([lambda: gymnasium.make("hotdog_env:HotDogFlat-v1")] * 2)
    assert (envs.single_observation_space.shape, envs.single_observation_space.high.max()) == (
        (48,),
        8,
    )
    assert envs.reset(seed=0)[0].shape == (2, 48)


def test_reset_infos_and_episode_follow_each_game():
    envs = HotDogVecEnv(16, rules=TINY, shaping=0.1)
    envs.seed(0)
    envs.reset()
    returns, lengths, games = np.zeros(16), np.zeros(16, int), 0
    for _ in range(40):
        seats = [info["seat"] for info in envs.reset_infos]
        _, rewards, dones, infos = envs.step(np.zeros(16, int))
        returns, lengths = returns + rewards, lengths + 1
        assert [info["seat"] for info in infos] == seats
        assert ["episode" in info for info in infos] == dones.tolist()
        for row in np.flatnonzero(dones):
            episode = infos[row]["episode"]
            assert (episode["r"], episode["l"]) == (pytest.approx(returns[row]), lengths[row])
            returns[row], lengths[row], games = 0, 0, games + 1
    assert games > 30


@pytest.mark.parametrize("num_players", [2, 3, 4])
def test_the_expected_return_is_what_the_engine_pays_on_average(num_players):
    envs = BatchEnv(64, rules=TINY, num_players=num_players)
    step, paid, random = envs.reset(0), [], np.random.default_rng(0)
    while len(paid) < 200:
        step = envs.step(legal(step.masks, random))
        paid += step.rewards[step.terminated].tolist()
    win_rates = (np.array(paid) == 1).mean(axis=0)
    expected = [expected_return(win_rates, seat) for seat in range(num_players)]
    assert expected == pytest.approx(np.mean(paid, axis=0), abs=1e-6)


def test_a_learner_gets_its_mean_episode_reward():
    model = PPO("MlpPolicy", HotDogVecEnv(8, rules=TINY, flat=True), n_steps=32, n_epochs=1, seed=0)
    assert {episode["r"] for episode in model.learn(1).ep_info_buffer} == {-1, 1}


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_vector_does_what_gymnasiums_own_does(mode):
    game = {"rules": TINY, "flat": True, "max_episode_steps": 3}
    native = gymnasium.make_vec("HotDog-v1", 8, autoreset_mode=mode, **game)
    plain = gymnasium.make_vec("HotDog-v1", 8, "sync", {"autoreset_mode": mode}, **game)
    for envs in (native, plain):
        envs.reset(seed=list(range(8)))
    truncations = 0
    for turn in range(30):
        actions = np.full(8, Action.REFILL if turn % 3 else Action.TAKE_DIE_1)  # mostly masked
        *ours, our_infos = native.step(actions)
        *theirs, their_infos = plain.step(actions)
        assert all(map(np.array_equal, ours, theirs))
        assert np.array_equal(our_infos["replaced"], their_infos["replaced"])
        truncations += ours[3].sum()
    assert truncations > 20


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda out: setattr(out, "rewards", out.rewards.astype(int)), "rewards must be float32"),
        (lambda out: setattr(out, "masks", out.masks.astype(bool)), "masks must be int8"),
        (lambda out: out.observations.setflags(write=False), "observations is read-only"),
        (lambda out: setattr(out, "truncated", [False] * 4), "a result of this batch"),
    ],
)
def test_a_result_that_cannot_be_written_into_is_refused(spoil, cause):
    batch = BatchEnv(4)
    out = batch.reset(0)
    spoil(out)
    with pytest.raises(HotDogError, match=cause):
        batch.step(np.zeros((4, 2), int), out=out)
