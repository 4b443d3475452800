"""PPO by self-play, wholly inside one `jit`. It writes an agent file, and has it judged."""

import argparse
import itertools
import time
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.experimental import io_callback

from hotdog_agents import bench, exploit
from hotdog_agents.jax import save_agent
from hotdog_env.jax import HotDog

parser = argparse.ArgumentParser(description=__doc__)
budget = parser.add_mutually_exclusive_group()
budget.add_argument("--steps", type=int, default=5_000_000, help="of all tables together")
budget.add_argument("--minutes", type=float, help="train for this long instead")
parser.add_argument("--rules", default="no-refill", help="a preset or a rules file")
parser.add_argument("--out", default="jax_ppo.safetensors", help="the agent file to write")
parser.add_argument("--tables", type=int, default=512, help="games played side by side")
parser.add_argument("--rollout", type=int, default=16, help="steps of each table between updates")
parser.add_argument("--minibatches", type=int, default=8, help="gradient steps in each update")
parser.add_argument("--learning-rate", type=float, default=3e-3, help="falls to 0 over the run")
parser.add_argument("--gae-lambda", type=float, default=0.5, help="how far advantages look ahead")
parser.add_argument("--clip", type=float, default=0.2, help="how far a probability may move")
parser.add_argument("--entropy", type=float, default=0.02, help="the bonus for mixing; falls to 0")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

HIDDEN = (64, 64)
MASKED_LOGIT = -1e9  # finite, so that the entropy is not NaN

game = HotDog(num_players=2, rules=args.rules)
adam = optax.scale_by_adam()


class Batch(NamedTuple):
    """What was played. Every array starts with (steps, tables, seats), or is flattened to rows."""

    observations: jax.Array
    masks: jax.Array
    actions: jax.Array
    log_probs: jax.Array
    values: jax.Array
    rewards: jax.Array
    continues: jax.Array  # False where the step ended a game


def new_perceptron(key, outputs):
    """A list of (weights, biases). The last layer starts small, so all actions start alike."""
    shapes = list(itertools.pairwise([game.observation_size, *HIDDEN, outputs]))
    gains = [2**0.5] * len(HIDDEN) + [0.01]
    return [
        (gain * jax.nn.initializers.orthogonal()(key, shape), jnp.zeros(shape[1]))
        for key, shape, gain in zip(jax.random.split(key, len(shapes)), shapes, gains, strict=True)
    ]


def forward(layers, inputs):
    for weights, biases in layers[:-1]:
        inputs = jax.nn.relu(inputs @ weights + biases)
    weights, biases = layers[-1]
    return inputs @ weights + biases


def log_policy(params, observations, masks):
    logits = forward(params["actor"], observations)
    return jax.nn.log_softmax(jnp.where(masks, logits, MASKED_LOGIT))


def value(params, observations):
    return forward(params["critic"], observations)[..., 0]


def of_actions(log_probs, actions):
    return jnp.take_along_axis(log_probs, actions[..., None], axis=-1)[..., 0]


def play(params, states, key):
    """One rollout. All seats share the policy. An idle one has one legal move, so no gradient."""

    def step(states, key):
        for_actions, for_chance = jax.random.split(key)
        observations = jax.vmap(game.observe)(states)
        masks = jax.vmap(game.action_masks)(states)
        log_probs = log_policy(params, observations, masks)
        by_row = log_probs.reshape(-1, game.num_actions)  # sampling is faster with two axes
        actions = jax.random.categorical(for_actions, by_row).reshape(args.tables, -1)
        step_all = jax.vmap(
            lambda state, actions, key: game.step(state, actions, key, restart=True)
        )
        states = step_all(states, actions, jax.random.split(for_chance, args.tables))
        ended = states.terminated | states.truncated
        return states, Batch(
            observations=observations,
            masks=masks,
            actions=actions,
            log_probs=of_actions(log_probs, actions),
            values=value(params, observations),
            rewards=states.rewards,
            continues=jnp.broadcast_to(~ended[:, None], actions.shape),
        )

    return jax.lax.scan(step, states, jax.random.split(key, args.rollout))


def advantages_of(batch, last_values):
    """Generalised advantage estimation, undiscounted."""

    def step_back(later, now):
        later_value, later_advantage = later
        onward = later_value + args.gae_lambda * later_advantage
        advantage = now.rewards + now.continues * onward - now.values
        return (now.values, advantage), advantage

    last = last_values, jnp.zeros_like(last_values)
    return jax.lax.scan(step_back, last, batch, reverse=True)[1]


def loss(params, batch, advantages, entropy_bonus):
    log_probs = log_policy(params, batch.observations, batch.masks)
    ratio = jnp.exp(of_actions(log_probs, batch.actions) - batch.log_probs)
    clipped_ratio = ratio.clip(1 - args.clip, 1 + args.clip)
    policy_loss = -jnp.minimum(ratio * advantages, clipped_ratio * advantages)
    value_loss = (value(params, batch.observations) - (batch.values + advantages)) ** 2
    entropy = -(jnp.exp(log_probs) * log_probs).sum(axis=-1)
    return (policy_loss + value_loss - entropy_bonus * entropy).mean()


def learn(params, moments, batch, advantages, key, remaining):
    """One pass over a rollout, in shuffled minibatches. `remaining` falls from 1 to 0."""

    def descend(carried, minibatch):
        params, moments = carried
        gradients = jax.grad(loss)(params, *minibatch, args.entropy * remaining)
        directions, moments = adam.update(gradients, moments)
        changes = optax.tree.scale(-args.learning_rate * remaining, directions)
        return (optax.apply_updates(params, changes), moments), None

    order = jax.random.permutation(key, advantages.size).reshape(args.minibatches, -1)
    minibatches = jax.tree.map(
        lambda array: jax.lax.collapse(array, 0, 3)[order], (batch, advantages)
    )
    return jax.lax.scan(descend, (params, moments), minibatches)[0]


def share_of_budget(updates):
    """How much of the budget is spent. Only the clock, if that is the budget, is outside JAX."""
    if args.minutes is None:
        return updates * (args.tables * args.rollout / args.steps)
    minutes = io_callback(
        lambda _: np.float32(time.monotonic() - began) / 60, jnp.float32(0), updates
    )
    return minutes / args.minutes


@jax.jit
def train(key):
    def update(carried):
        spent, updates, params, moments, states = carried
        for_play, for_order = jax.random.split(jax.random.fold_in(for_updates, updates))
        states, batch = play(params, states, for_play)
        advantages = advantages_of(batch, value(params, jax.vmap(game.observe)(states)))
        params, moments = learn(params, moments, batch, advantages, for_order, 1 - spent)
        return share_of_budget(updates + 1), updates + 1, params, moments, states

    for_actor, for_critic, for_tables, for_updates = jax.random.split(key, 4)
    actor, critic = new_perceptron(for_actor, game.num_actions), new_perceptron(for_critic, 1)
    params = {"actor": actor, "critic": critic}
    states = jax.vmap(game.init)(jax.random.split(for_tables, args.tables))
    start = 0.0, 0, params, adam.init(params), states
    _, updates, params, _, _ = jax.lax.while_loop(lambda carried: carried[0] < 1, update, start)
    return params["actor"], updates


began = time.monotonic()
actor, updates = jax.block_until_ready(train(jax.random.key(args.seed)))
steps = int(updates) * args.tables * args.rollout
print(f"{steps:,} steps took {time.process_time():.0f} s of the processor, compiling included")
save_agent(actor, args.out, args.rules)

print(f"wins {bench([args.out, 'random'], args.rules).agents[0].win_rate:.1%} against random")
print(f"exploitability: {exploit(args.out, args.rules).exploitability:.4f}")
