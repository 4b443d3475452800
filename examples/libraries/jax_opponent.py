"""A shipped agent as the opponent inside a jitted loop. Put your own policy in `learner`."""

import jax
import jax.numpy as jnp

from hotdog_agents.jax import load_agent
from hotdog_env.jax import HotDog

TABLES = 4096
STEPS = 200  # enough for nearly every game to end

game = HotDog(num_players=2, rules="standard")
opponent = load_agent("trained", game.rules, game.num_players)


def learner(key, observation, mask):
    """Any legal action, at random."""
    return jax.random.categorical(key, jnp.log(mask))


def step(state, key):
    for_learner, for_opponent, for_chance = jax.random.split(key, 3)
    observations, masks = game.observe(state), game.action_masks(state)
    ours = learner(for_learner, observations[0], masks[0])
    theirs = opponent.act(for_opponent, observations[1], masks[1])
    state = game.step(state, jnp.stack([ours, theirs]), for_chance)
    return state, state.rewards


def play_one_game(key):
    for_start, for_steps = jax.random.split(key)
    _, rewards = jax.lax.scan(step, game.init(for_start), jax.random.split(for_steps, STEPS))
    return rewards.sum(axis=0)  # a game that is over pays nothing more


returns = jax.jit(jax.vmap(play_one_game))(jax.random.split(jax.random.key(0), TABLES))
print(f"The opponent's wins in {TABLES:,} games: {(returns[:, 1] > 0).mean():.1%}")
