"""The JAX game against the engine, step by step; and its own chance against the exact figures."""

import contextlib
import dataclasses
import functools
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from hotdog_agents.jax import load_agent
from hotdog_env import Action, HotDogError, Rules, hotdog_v1, observation_fields
from hotdog_env.engine.state import code_of
from hotdog_env.jax import HotDog
from hotdog_env.jaxgame import steps
from hotdog_env.jaxgame.state import Game, RoundStart
from hotdog_env.jaxgame.steps import Chance, chance_of
from hotdog_env.observation.portable import portable_map
from support import LINE_UPS, TINY, any_rules, random_network, tolerance

# Compiling takes far longer than these tests' games do, and half as long without optimising.
quick_jit = functools.partial(jax.jit, compiler_options={"xla_backend_optimization_level": 0})
NO_COIN = -1


def kind_numbers(game):
    """By coin: a number that it shares with the others of its kind."""
    return [game.bag.index(kind) for kind in game.bag]


def stated_chance(game, events):
    """What the engine's events say of one step's chance, as arrays."""
    rounds = [{"dice": [0, 0], "coins": [NO_COIN] * game.num_players}]  # the round under way
    first_roller = 0
    for event in events:
        if event.kind == "roll":
            first_roller = event.seat if event.round == 1 else first_roller
            rounds.append({**rounds[0], "dice": [code_of(face) for face in event.dice]})
            rounds[-1]["coins"] = [NO_COIN] * game.num_players
        elif event.kind == "draw":
            rounds[-1]["coins"][event.seat] = game.bag.index(event.coin)
    return {
        "kinds": np.int32(rounds[0]["coins"]),
        "first_roller": np.int32(first_roller),
        "idle_rounds": np.int32(len(rounds[1:-1])),
        "dice": np.int32(rounds[-1]["dice"]),
        "first_coins": np.int32(rounds[-1]["coins"]).clip(0),
    }


def as_chance(game, stated):
    def coin(seat, player):
        """The first coin of the stated kind that is still in the bag."""
        in_bag = player.on_table >> jnp.arange(game.bag_size) & 1 == 0
        return (in_bag & (jnp.array(kind_numbers(game)) == stated["kinds"][seat])).argmax()

    start = RoundStart(stated["idle_rounds"], [*stated["dice"]], [*stated["first_coins"]])
    return Chance(coin, stated["first_roller"], start)


def engines_steps(env, game, seed, weights, count):
    """Random play, game after game: each step's actions, its chance, and what the engine shows."""
    random = np.random.default_rng(seed)
    env.reset(seed=seed)
    nothing = dict.fromkeys(env.possible_agents, 0)
    for number in range(count):
        is_new = number == 0 or not env.agents
        if is_new:
            seen, actions, outcome = env.reset()[0], nothing, [nothing] * 3
        else:
            # One action in ten ignores the mask, and so may have to be replaced.
            masks = np.array([each["action_mask"] for each in seen.values()])
            masks |= random.random((len(masks), 1)) < 0.1
            chosen = (random.random(masks.shape) * masks * weights).argmax(axis=1)
            actions = dict(zip(env.agents, chosen.tolist(), strict=True))
            seen, *outcome, _ = env.step(actions)
        rewards, terminated, truncated = (list(part.values()) for part in outcome)
        shown = {
            "observations": [each["observation"] for each in seen.values()],
            "masks": [each["action_mask"] for each in seen.values()],
            "world_state": env.state(),
            "rewards": rewards,
            "terminated": terminated[0],
            "truncated": truncated[0],
        }
        yield is_new, np.int32([*actions.values()]), stated_chance(game, env.table().events), shown


LARGEST = Rules(
    coins=range(80, 100), poops=5, kennel=200, bones=[1, 100, 199], dice=[[99, "bone"], [1, 60]]
)
MOSTLY_POOP = Rules(coins=[3], doubler=False, poops=5, max_rounds=5)
LONG_ROUNDS = Rules(coins=[1] * 20, hidden=True, max_rounds=2)  # `draws` saturates
EVEN, BOLD, RECKLESS = (1, 1, 1, 1, 1), (0.3, 1, 1, 1, 1), (1e-9, 1e-3, 1, 1, 1)


@settings(max_examples=2, phases=[Phase.explicit, Phase.generate])
@given(
    rules=any_rules(),
    players=st.integers(2, 4),
    features=st.sampled_from(["full", "basic"]),
    shaping=st.sampled_from([0.0, 0.05]),
    weights=st.sampled_from([EVEN, BOLD]),
)
@example(Rules(), 2, "full", 0.0, BOLD)
@example(Rules.load("poker-short"), 3, "basic", 0.05, BOLD)
@example(LARGEST, 4, "full", 0.05, EVEN)
@example(MOSTLY_POOP, 3, "full", 0.05, EVEN)
@example(LONG_ROUNDS, 2, "full", 0.0, RECKLESS)
def test_told_the_same_chance_it_plays_as_the_engine(rules, players, features, shaping, weights):
    engine = hotdog_v1.parallel_env(players, rules, features=features, shaping=shaping)
    env, game = HotDog(players, rules, features, shaping), Game(rules, players, shaping)

    @quick_jit
    def follow(state, is_new, actions, stated):
        chance = as_chance(game, stated)
        stepped = steps.step(game, state, actions, chance, restart=False)
        state = jax.lax.cond(is_new, lambda: steps.new_game(game, chance), lambda: stepped)
        return state, {
            "observations": env.observe(state),
            "masks": env.action_masks(state),
            "world_state": env.world_state(state),
            "rewards": state.rewards,
            "terminated": state.terminated,
            "truncated": state.truncated,
        }

    shapes = jax.eval_shape(env.init, jax.random.key(0))
    state = jax.tree.map(lambda shape: np.zeros(shape.shape, shape.dtype), shapes)
    for *told, expected in engines_steps(engine, game, players, weights, count=400):
        state, shown = follow(state, *told)
        np.testing.assert_allclose(shown.pop("rewards"), expected.pop("rewards"), atol=1e-5)
        for name, array in shown.items():
            assert np.array_equal(array, expected[name]), name


def threshold_actions(env, targets, observations, masks):
    """(seats,) as `threshold:N` plays, with these targets."""
    fields = observation_fields(env.rules, env.num_players)
    scores = observations[:, fields["score"].start] * 2 ** sum(env.rules.coins).bit_length()
    going_on = jnp.where(masks[:, Action.REFILL], Action.REFILL, Action.DRAW)
    move = jnp.where((scores >= targets) & masks[:, Action.STOP], Action.STOP, going_on)
    landings = observations[:, fields["landing"]].reshape(env.num_players, -1, 2)
    denied = (observations[:, fields["second"], None] * landings).sum(axis=1)
    gain, denial = landings[:, 0, 1] - landings[:, 0, 0], denied[:, 1] - denied[:, 0]
    pick = Action.TAKE_DIE_0 + ((gain > 0) | ((gain == 0) & (denial > 0)))
    return jnp.where(masks[:, Action.TAKE_DIE_0], pick, move)


@pytest.mark.parametrize(("rules", "targets", "chances"), [LINE_UPS[at] for at in (0, 4, 8)])
def test_its_own_chance_gives_the_exact_line_ups(rules, targets, chances):
    env, games = HotDog(len(targets), rules), 40_000

    def step(state, key):
        actions = threshold_actions(
            env, jnp.array(targets), env.observe(state), env.action_masks(state)
        )
        return env.step(state, actions, key)

    def play(carried):
        states, won, key = carried
        key, now = jax.random.split(key)
        states = jax.vmap(step)(states, jax.random.split(now, games))
        return states, won + (states.rewards > 0).sum(axis=0), key

    @jax.jit
    def wins():
        states = jax.vmap(lambda seed: env.init(jax.random.key(seed)))(jnp.arange(games))
        start = states, jnp.zeros(len(targets), int), jax.random.key(0)
        return jax.lax.while_loop(lambda carried: ~carried[0].terminated.all(), play, start)[1]

    won = wins()
    assert won.sum() == games  # a finished game pays nothing more
    for count, chance in zip(won, chances, strict=True):
        assert count / games == pytest.approx(chance, abs=tolerance(chance, games))


@pytest.mark.parametrize("players", [2, 3])
def test_a_rounds_start_is_as_likely_as_playing_it_out_makes_it(players):
    """Over consecutive seeds, which are the least random keys that anyone uses."""
    game, samples = Game(dataclasses.replace(TINY, coins=[1], poops=2), players), 400_000
    starts = jax.jit(jax.vmap(lambda seed: chance_of(game, jax.random.key(seed))[1:]))
    first_roller, (idle_rounds, dice, coins) = starts(jnp.arange(samples))
    parts = [first_roller, idle_rounds.clip(max=2), dice[0] == 1, dice[1] == 2, *coins]
    shape = (players, 3, 2, 2, *[4] * players)
    counts = np.bincount(np.ravel_multi_index(parts, shape), minlength=np.prod(shape))

    idle = 0.5**players
    of_coins = np.ones([4] * players)
    of_coins[(slice(0, 2),) * players] = 0  # all poops
    by_part = [[1 / players] * players, [1 - idle, idle - idle**2, idle**2], [0.5] * 2, [0.5] * 2]
    expected = functools.reduce(np.multiply.outer, [*by_part, of_coins / of_coins.sum()]).ravel()
    possible = expected > 0
    assert not counts[~possible].any()
    expected = samples * expected[possible]
    chi_squared, freedom = ((counts[possible] - expected) ** 2 / expected).sum(), len(expected) - 1
    assert abs(chi_squared - freedom) < 4 * np.sqrt(2 * freedom)


@pytest.mark.parametrize("x64", [False, True])
def test_it_scans_in_32_bits_whatever_jax_allows(x64):
    env = HotDog(3, "poker-hand", shaping=0.1)

    def rollout(key):
        def step(state, key):
            state = env.step(state, jnp.ones(3, int), key, restart=True)
            return state, (env.observe(state), env.action_masks(state), env.world_state(state))

        return jax.lax.scan(step, env.init(key), jax.random.split(key, 7))

    with jax.enable_x64(x64):
        keys = jax.random.split(jax.random.PRNGKey(0), 6).reshape(2, 3, -1)
        state, seen = jax.eval_shape(jax.vmap(jax.vmap(rollout)), keys)
    assert {leaf.dtype.name for leaf in jax.tree.leaves((state, seen))} == {
        "bool",
        "float32",
        "int32",
    }
    sizes = [(3, env.observation_size), (3, 5), (env.world_state_size,)]
    assert [part.shape for part in seen] == [(2, 3, 7, *size) for size in sizes]


def test_it_needs_no_implicit_promotion():
    env = HotDog(3, "standard", shaping=0.1)
    agents = [
        load_agent(dataclasses.replace(random_network("standard", 3), masking=masking), Rules(), 3)
        for masking in ("exclude", "replace")
    ]

    def step(key):
        state = env.init(key)
        seen = env.observe(state), env.action_masks(state)
        actions, _ = (agent.act(key, *seen) for agent in agents)
        return env.world_state(env.step(state, actions, key, restart=True))

    with jax.numpy_dtype_promotion("strict"), jax.numpy_rank_promotion("raise"):
        shape = jax.eval_shape(jax.vmap(step), jax.random.split(jax.random.key(0), 4)).shape
    assert shape == (4, env.world_state_size)


@pytest.mark.parametrize("mesh_is_set", [False, True])
def test_it_can_be_mapped_over_the_explicit_axis_of_a_mesh(mesh_is_set):
    env, agent = HotDog(rules="poker"), load_agent("trained", "poker")

    def step(state, key):
        actions = agent.act(key, env.observe(state), env.action_masks(state))
        return env.step(state, actions, key, restart=True), env.world_state(state)

    def play(key):
        return jax.lax.scan(step, env.init(key), jax.random.split(key, 3))[1]

    mesh = jax.make_mesh((1,), ("tables",))
    keys = jax.device_put(
        jax.random.split(jax.random.key(0), 4), jax.NamedSharding(mesh, jax.P("tables"))
    )
    with jax.set_mesh(mesh) if mesh_is_set else contextlib.nullcontext():
        (states,) = jax.jit(jax.vmap(play)).trace(keys).jaxpr.out_avals
    assert states.sharding.spec[0] == "tables"


def test_bad_input_is_named():
    env, key = HotDog(), jax.random.key(0)
    state = jax.eval_shape(env.init, key)
    states = jax.eval_shape(jax.vmap(env.init), jax.random.split(key, 3))
    for call, words in [
        (lambda: HotDog(5), "number of players"),
        (lambda: HotDog(rules="pokre"), "did you mean"),
        (lambda: HotDog(shaping=float("nan")), "shaping"),
        (lambda: env.step(state, jnp.zeros(3, int), key), "2 whole numbers"),
        (lambda: env.step(state, jnp.zeros(2), key), "float32"),
        (lambda: env.observe(states), "use jax.vmap"),
    ]:
        with pytest.raises(HotDogError, match=words):
            call()


def test_the_game_alone_does_not_load_jaxmarl():
    code = "import sys, hotdog_env.jax; print('jaxmarl' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize("rules", ["standard", "poker-short"])
def test_a_portable_observation_is_the_same_map_of_the_full_one(rules):
    full, portable = HotDog(3, rules), HotDog(3, rules, "portable")
    state = quick_jit(full.init)(jax.random.key(0))
    _, entries = portable_map(Rules.load(rules), observation_fields(rules, 3))
    expected = np.asarray(full.observe(state)) @ entries[:, :-1].T + entries[:, -1]
    np.testing.assert_allclose(portable.observe(state), expected, atol=1e-5)
