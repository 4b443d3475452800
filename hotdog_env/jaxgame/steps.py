"""Whole steps: the players answer, chance plays up to the next decision, and rewards are paid."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax import Array

from hotdog_env.engine.state import OPENING, ROLLING, TRUNCATED, WON
from hotdog_env.game.actions import DRAW, REFILL, STOP, TAKE_DIE_0
from hotdog_env.jaxgame import rules
from hotdog_env.jaxgame.arrays import once, select
from hotdog_env.jaxgame.chance import Chance
from hotdog_env.jaxgame.state import Game, State, Table, pack, unpack


def payoff(game: Game, table: Table, seat: int) -> Array:
    """All that a seat has been paid since level dogs. A step's reward is the change in this."""
    rivals = game.num_players - 1
    result = jnp.where(table.winner == seat, jnp.float32(1), -1 / rivals)
    total_lead = sum(table.positions[seat] - rival for rival in table.positions)
    potential = jnp.float32(total_lead) * (game.shaping / rivals) if game.shaping else 0
    return jnp.where(table.phase == WON, result, potential)


def made_legal(legal: Sequence[Array], action: Array) -> Array:
    """The action itself if it is legal; else DRAW for REFILL, or the lowest legal action.

    Args:
        legal: For each of the five actions, whether it is legal.
        action: A whole number. One outside 0 to 4 counts as masked.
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
