"""Whole steps: the rules, together with the dice and the coins that a key gives."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from hotdog_env.engine.state import OPENING, ROLLING, TRUNCATED, WON
from hotdog_env.game.actions import DRAW, REFILL, STOP, TAKE_DIE_0
from hotdog_env.jaxgame import rules
from hotdog_env.jaxgame.arrays import look_up, once, select
from hotdog_env.jaxgame.rules import coins_out
from hotdog_env.jaxgame.state import Game, Player, RoundStart, State, Table, pack, unpack

FRACTION_BITS = 23  # so few that a fraction times a count, in float32, stays below that count


class Chance(NamedTuple):
    """All the chance that one step may need. What it does not need goes unused."""

    coin: Callable[[int, Player], Array]  # what the player in a seat draws next
    first_roller: Array  # if a game begins
    round_start: RoundStart  # if a round begins


def chance_of(game: Game, key: Array) -> Chance:
    """The chance of one step."""
    uniforms = _uniforms(key)
    first_roller = _below(next(uniforms), game.num_players)
    dice = [look_up(faces, _below(next(uniforms), len(faces))) for faces in game.faces]
    idle_rounds, coins = _first_coins(game, next(uniforms), [next(uniforms) for _ in game.seats])
    for_coins = [next(uniforms) for _ in game.seats]
    return Chance(
        coin=lambda seat, player: _next_coin(game, player, for_coins[seat]),
        first_roller=first_roller,
        round_start=RoundStart(idle_rounds, dice, coins),
    )


def _uniforms(key: Array) -> Iterator[Array]:
    """Independent numbers in [0, 1), each a hash of the key and a counter.

    On the CPU, `jax.random.uniform` would take as long as all the rules.
    """
    words = list(jax.random.key_data(key))
    for counter in itertools.count(1):
        bits = _mix(jnp.uint32(counter))
        for word in words:
            bits = _mix(bits + word)
        yield (_mix(bits) >> 32 - FRACTION_BITS).astype(jnp.float32) / 2**FRACTION_BITS


def _mix(bits: Array) -> Array:
    """MurmurHash3's finaliser, by which each bit of a uint32 comes to depend on all the others."""
    bits = (bits ^ bits >> 16) * jnp.uint32(0x85EBCA6B)
    bits = (bits ^ bits >> 13) * jnp.uint32(0xC2B2AE35)
    mixed: Array = bits ^ bits >> 16
    return mixed


def _below(uniform: Array, count: Array | int) -> Array:
    """A whole number from 0 to `count - 1`, from one in [0, 1)."""
    return jnp.asarray(uniform * jnp.float32(count), jnp.int32)


def _next_coin(game: Game, player: Player, uniform: Array) -> Array:
    """Pick a place among the coins that are left in the bag, and count up to the coin there."""
    place = _below(uniform, game.bag_size - coins_out(game, player))
    coin: Array = jnp.int32(0)
    for earlier in range(game.bag_size - 1):
        place -= ~player.on_table >> earlier & 1
        coin += jnp.int32(place >= 0)
    return coin


def _first_coins(game: Game, for_run: Array, uniforms: list[Array]) -> tuple[Array, list[Array]]:
    """The number of idle rounds, and the first coins of the round that follows them.

    Take the first draws seat by seat, and round after round. The run of poops that they begin with
    has a geometric length. Each full lap of it is an idle round. The rest of it falls to the first
    seats of the next round, and the seat after those draws one of the other coins.
    """
    poops = game.rules.poops
    run = (jnp.log(1 - for_run) / math.log(poops / game.bag_size)).astype(jnp.int32)
    idle_rounds, ends_run = jnp.divmod(run, game.num_players)
    coins = []
    for seat, uniform in enumerate(uniforms):
        lowest = jnp.where(seat == ends_run, jnp.int32(poops), 0)
        count = jnp.where(seat < ends_run, poops, game.bag_size - lowest)
        coins.append(lowest + _below(uniform, count))
    return idle_rounds, coins


def payoff(game: Game, table: Table, seat: int) -> Array:
    """All that a seat has been paid since level dogs. A step's reward is the change in this."""
    rivals = game.num_players - 1
    result = jnp.where(table.winner == seat, jnp.float32(1), -1 / rivals)
    total_lead = sum(table.positions[seat] - rival for rival in table.positions)
    potential = jnp.float32(total_lead) * (game.shaping / rivals) if game.shaping else 0
    return jnp.where(table.phase == WON, result, potential)


def made_legal(legal: Sequence[Array], action: Array) -> Array:
    """The action itself if it is legal; else DRAW for REFILL, or the lowest legal action.

    `legal` has a flag for each of the five. An action outside 0 to 4 counts as masked.
    """
    played = jnp.where(legal[STOP], STOP, jnp.where(legal[DRAW], DRAW, jnp.int32(TAKE_DIE_0)))
    played = jnp.where((action == REFILL) & legal[DRAW], DRAW, played)
    for each, allowed in enumerate(legal):
        played = jnp.where((action == each) & allowed, each, played)
    return played


def new_game(game: Game, chance: Chance) -> State:
    """A game at its first decision."""
    table = rules.start_round(game, rules.begin(game, chance.first_roller), chance.round_start)
    # A constant lies on no mesh, and JAX cannot carry one through a `scan` that is mapped over a
    # mesh's explicit axis. So every part is made to depend on the key, which changes no value.
    never = table.roller < 0
    no_rewards = jnp.stack([jnp.float32(never)] * game.num_players)
    packed = jax.tree.map(lambda word: word + jnp.int32(never), pack(table))
    return State(no_rewards, never, never, packed)


def step(game: Game, state: State, actions: Array, chance: Chance, restart: bool) -> State:
    """Play (seats,) actions. With `restart`, a game that ends gives way to a new one at once."""
    before = unpack(state.table)
    answered = unpack(once(lambda: pack(_answer(game, before, actions))))
    opened = unpack(once(lambda: pack(_open_fists(game, answered, chance))))
    rewards = [payoff(game, opened, seat) - payoff(game, before, seat) for seat in game.seats]
    return State(
        rewards=jnp.stack(rewards),
        terminated=opened.phase == WON,
        truncated=opened.phase == TRUNCATED,
        table=once(lambda: pack(_start_round(game, opened, chance, restart))),
    )


# The parts of a step. Each leaves a table as it is if that part is not due.


def _answer(game: Game, table: Table, actions: Array) -> Table:
    played = [
        made_legal(rules.legal_actions(game, table, seat), actions[seat]) for seat in game.seats
    ]
    return rules.answer(game, table, played)


def _open_fists(game: Game, table: Table, chance: Chance) -> Table:
    coins = [chance.coin(seat, player) for seat, player in enumerate(table.players)]
    return select(table.phase == OPENING, rules.open_fists(game, table, coins), table)


def _start_round(game: Game, table: Table, chance: Chance, restart: bool) -> Table:
    if restart:
        table = select(rules.is_over(table), rules.begin(game, chance.first_roller), table)
    return select(table.phase == ROLLING, rules.start_round(game, table, chance.round_start), table)
