"""`HotDogMARL`, bare and under JaxMARL's own wrappers."""

import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jaxmarl.environments.multi_agent_env import MultiAgentEnv
from jaxmarl.wrappers.baselines import CTRolloutManager, LogWrapper

from hotdog_env import HotDogError, observation_fields
from hotdog_env.jax import HotDog
from hotdog_env.jaxmarl import HotDogMARL
from manual import blocks
from support import TINY, TINY_HIDDEN

KEY = jax.random.key(0)
RULES = dataclasses.replace(TINY_HIDDEN, max_rounds=3)
UNOPTIMISED = {"xla_backend_optimization_level": 0}  # compiles in half the time
TABLES, STEPS = 64, 60


def test_under_the_wrappers_games_end_restart_and_are_logged():
    env = HotDogMARL(3, RULES)
    manager = CTRolloutManager(LogWrapper(env), TABLES, preprocess_obs=False)

    def step(state, key):
        masks = manager.get_valid_actions(state)
        keys = jax.random.split(key, 4)
        actions = {
            agent: jax.random.categorical(keys[seat], jnp.log(masks[agent]))[:, None]
            for seat, agent in enumerate(env.agents)
        }
        seen, state, rewards, dones, info = manager.batch_step(keys[3], state, actions)
        return state, (seen, masks, rewards, dones, info)

    def rollout():
        return jax.lax.scan(step, manager.batch_reset(KEY)[1], jax.random.split(KEY, STEPS))[1]

    seen, masks, rewards, dones, info = jax.device_get(
        jax.jit(rollout, compiler_options=UNOPTIMISED)()
    )
    assert isinstance(env, MultiAgentEnv)
    assert env.agents == env.agent_classes["player"] == ["player_0", "player_1", "player_2"]
    assert env.state_space.contains(seen["world_state"])
    assert seen["world_state"].shape == (STEPS, TABLES, env.world_state_size())
    ended, truncated = dones["__all__"], info["truncated"][..., 0]
    won = ended & ~truncated
    assert min(won.sum(), truncated.sum()) > 20
    paid = np.stack([rewards[agent] for agent in env.agents], axis=-1)
    assert (np.sort(paid[won]) == [-0.5, -0.5, 1]).all()
    assert not paid[~won].any()
    assert np.array_equal(rewards["__all__"], rewards["player_0"])
    assert np.array_equal(seen["__all__"], seen["world_state"])
    assert not masks["player_0"].all(axis=-1).any()
    assert np.array_equal(info["returned_episode_returns"][ended], paid[ended])
    for agent in env.agents:
        assert env.observation_space(agent).contains(seen[agent])
        assert np.array_equal(dones[agent], ended)
        assert masks[agent].any(axis=-1).all()
        new_games = seen[agent][ended]
        assert not new_games[:, observation_fields(RULES, 3)["position"]].any()
        assert new_games[:, observation_fields(RULES, 3)["drawing"]].any(axis=1).all()


def test_the_managers_defaults_work_as_the_q_learning_baselines_use_them():
    manager = CTRolloutManager(LogWrapper(HotDogMARL(rules="poker-hand")), 4)
    seen, state = jax.eval_shape(manager.batch_reset, KEY)
    masks = jax.eval_shape(manager.get_valid_actions, state.env_state)
    assert (seen["player_0"].shape, masks["player_0"].shape) == ((4, manager.obs_size), (4, 5))


@pytest.mark.parametrize("rules", [TINY, "poker-hand"], ids=["open", "hidden"])
def test_it_shows_what_the_pure_functions_do(rules):
    env, game = HotDogMARL(rules=rules), HotDog(rules=rules)
    seen, state = env.reset(KEY)
    assert np.array_equal([seen[agent] for agent in env.agents], jax.jit(game.observe)(state))
    assert np.array_equal(seen["world_state"], env.get_world_state(state))
    masks = env.get_avail_actions(state)
    assert np.array_equal([*masks.values()], jax.jit(game.action_masks)(state))


def test_a_game_can_stay_finished_or_go_on_from_a_given_state():
    env = HotDogMARL(rules=dataclasses.replace(RULES, max_rounds=1))
    first_seen, first = env.reset(KEY)
    stop = dict.fromkeys(env.agents, 0)
    state = first
    for key in jax.random.split(KEY, 5):
        seen, following, rewards, dones, _ = env.step_env(key, state, stop)
        if dones["__all__"]:
            break
        state = following
    assert not seen["player_0"][observation_fields(RULES)["drawing"]].any()
    seen, following, same_rewards, dones, _ = env.step(key, state, stop, first)
    assert (dones["__all__"], same_rewards) == (True, rewards)
    assert jax.tree.all(jax.tree.map(np.array_equal, (seen, following), (first_seen, first)))
    with pytest.raises(HotDogError, match="lacks player_1"):
        env.step(KEY, first, {"player_0": 0})


def test_the_manuals_code_runs(capsys):
    for block in blocks("jax.md", "python"):
        exec(block, {})
    games, shapes = capsys.readouterr().out.splitlines()
    assert int(games.split()[0]) > 1024
    assert shapes == "(71,) (71,)"
