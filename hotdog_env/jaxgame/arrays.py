"""Helpers that keep the game fast under `vmap` on the CPU. None of them changes a value.

XLA uses vector instructions only along an array's last axis, and `vmap` puts the batch first. So
the game is written on scalars, with Python's loops over the seats, and the batch is the only axis.
"""

import functools
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
from jax import Array

Tree = TypeVar("Tree")


def select(condition: Array, if_true: Tree, if_false: Tree) -> Tree:
    """One of two trees of arrays. Under `vmap` a branch would work out both anyway."""

    def either(one: Array, other: Array) -> Array:
        return one if one is other else jax.lax.select(condition, one, other)

    chosen: Tree = jax.tree.map(either, if_true, if_false)
    return chosen


def only_if(condition: Array, number: Array) -> Array:
    """The number, or else 0."""
    return jnp.where(condition, number, 0)


def look_up(entries: Sequence[int], index: Array) -> Array:
    """`entries[index]`, by a comparison wherever they change, which is faster than a gather."""
    found: Array = jnp.int32(entries[0])
    for at in range(1, len(entries)):
        if entries[at] != entries[at - 1]:
            found = jnp.where(index >= at, entries[at], found)
    return found


def on_mesh_of(array: Array) -> AbstractContextManager[Any]:
    """Within this, constants lie on the array's mesh, as they do if the caller has set that mesh.

    Otherwise a choice between two constants lies on none, and cannot be mapped over its axes.
    """
    mesh = jax.typeof(array).sharding.mesh
    return nullcontext() if mesh.empty else jax.sharding.use_abstract_mesh(mesh)


def opaque(constant: Array) -> Array:
    """The same value, which XLA will not use to simplify the program."""
    barrier: Callable[[Array], Array] = jax.lax.optimization_barrier
    return barrier(constant)


def once(work: Callable[[], Tree]) -> Tree:
    """`work()`, which XLA would otherwise do over again for each array that depends on it.

    XLA merges no work across a branch, so it is done in one that is always taken.
    """
    traced = jax.jit(work)
    nothing = functools.partial(jax.tree.map, jnp.zeros_like, jax.eval_shape(traced))
    result: Tree = jax.lax.cond(opaque(jnp.bool(True)), traced, nothing)
    return result
