"""Making float32 vectors of many scalars, quickly under `vmap`.

`jnp.stack` would write a batch's vectors one column at a time, which on the CPU takes longer than
all the rules. Every entry is a flag or a ratio of small whole numbers, so here they are packed as
bits into a few 32-bit words. Each vector is then unpacked from those in one pass.
"""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from hotdog_env.jaxgame.arrays import once, opaque

WORD_BITS = 32


class Ratio(NamedTuple):
    """The entry `number / scale`; if `inverted`, `scale / number`, or 0 if the number is 0."""

    number: Array  # a whole number from `low` to `high`
    scale: float
    low: int
    high: int
    inverted: bool = False


Entry = Ratio | Array  # an array is a flag
Rows = Sequence[Sequence[Entry]]


def matrix(rows: Rows) -> Array:
    """(rows, width) float32."""
    return _Packed(rows).unpack(rows)


def vectors(rows: Rows) -> list[Array]:
    """A float32 vector for each row, which is faster than taking a matrix apart."""
    packed = _Packed(rows)
    return [packed.unpack([row])[0] for row in rows]


class _Packed:
    """The entries of some rows, as bits. One that stands in several places is packed once."""

    def __init__(self, rows: Rows) -> None:
        distinct = {id(entry): entry for row in rows for entry in row}
        self._index_of = {identity: index for index, identity in enumerate(distinct)}
        self._ratios = [
            entry if isinstance(entry, Ratio) else Ratio(entry, 1, 0, 1)
            for entry in distinct.values()
        ]
        words, self._word_of, self._shift_of = _pack(self._ratios)
        self._words = once(lambda: words)

    def unpack(self, rows: Rows) -> Array:
        """(rows, width) float32, for any of the rows that were packed."""
        ratios = self._ratios
        indices = [self._index_of[id(entry)] for row in rows for entry in row]

        def spread(by_ratio: Sequence[float], dtype: type = np.int32) -> Array:
            """A constant for each entry. One long axis is faster than two short ones."""
            return opaque(jnp.asarray(np.array(by_ratio, dtype)[indices]))

        wanted_word = spread(self._word_of)
        word = self._words[0]
        for index, each in enumerate(self._words[1:], 1):
            word = jnp.where(wanted_word == index, each, word)
        bits = word >> spread(self._shift_of) & spread([2 ** _bits(each) - 1 for each in ratios])
        number = (bits + spread([ratio.low for ratio in ratios])).astype(jnp.float32)

        scale = spread([ratio.scale for ratio in ratios], np.float32)
        inverted = (spread([ratio.inverted for ratio in ratios]) > 0) & (number != 0)
        entries = jnp.where(inverted, scale, number) / jnp.where(inverted, number, scale)
        return entries.reshape(len(rows), -1)


def _bits(ratio: Ratio) -> int:
    return (ratio.high - ratio.low).bit_length()


def _pack(ratios: list[Ratio]) -> tuple[list[Array], list[int], list[int]]:
    """int32 words that hold the ratios' numbers; and each one's word and lowest bit."""
    words = [jnp.int32(0)]
    word_of, shift_of = [], []
    shift = 0
    for ratio in ratios:
        if shift + _bits(ratio) > WORD_BITS:
            words.append(jnp.int32(0))
            shift = 0
        words[-1] |= (jnp.int32(ratio.number) - ratio.low) << shift
        word_of.append(len(words) - 1)
        shift_of.append(shift)
        shift += _bits(ratio)
    return words, word_of, shift_of
