"""Turning rows into columns, 64 numbers at a time.

The compiler does not find vector instructions for a transposition by itself, so one tile of it is
written in LLVM's own terms. Those name no processor, and LLVM picks the instructions for each.
Plain Python cannot run them, and does without.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hotdog_env.engine.jit import COMPILED, inlined
from hotdog_env.support.common import Array

TILE = 8
# A tile is transposed by exchanging single numbers, then twos, then fours. Each stage pairs the
# vectors that are `distance` apart, and makes two new ones by these picks from their 16 numbers.
_STAGES = (
    (1, (0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15)),
    (2, (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)),
    (4, (0, 1, 2, 3, 8, 9, 10, 11), (4, 5, 6, 7, 12, 13, 14, 15)),
)
_ROW_OF_VECTOR = (0, 2, 1, 3, 4, 6, 5, 7)  # the order in which those stages leave the rows
_CACHE_LINE = 16  # entries


@intrinsic  # type: ignore[untyped-decorator]
def _transpose_tile(
    typing_context: Any, source: Any, starts: Any, out: Any, row: Any, column: Any
) -> Any:
    """What `transpose` does, for `TILE` rows and `TILE` columns from these on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, starts, out = (
            context.make_array(array_type)(context, builder, array)
            for array_type, array in zip(signature.args[:3], arguments[:3], strict=True)
        )
        row, column = arguments[3:]
        width = builder.extract_value(out.shape, 1)
        index_type = row.type
        int32 = ir.IntType(32)
        vector_type = ir.VectorType(ir.FloatType(), TILE)
        picks_type = ir.VectorType(int32, TILE)

        def plus(index: Any, step: int) -> Any:
            return builder.add(index, index_type(step))

        def vector_at(pointer: Any, index: Any) -> Any:
            return builder.bitcast(builder.gep(pointer, [index]), vector_type.as_pointer())

        vectors = []
        from_row = builder.gep(source.data, [row])
        for step in range(TILE):
            start = builder.load(builder.gep(starts.data, [plus(column, step)]))
            vectors.append(builder.load(vector_at(from_row, start), align=4))
        for distance, low_picks, high_picks in _STAGES:
            for low in range(TILE):
                if not low & distance:
                    pair = vectors[low], vectors[low + distance]
                    vectors[low] = builder.shuffle_vector(*pair, picks_type(low_picks))
                    vectors[low + distance] = builder.shuffle_vector(*pair, picks_type(high_picks))
        from_column = builder.gep(out.data, [column])
        for vector, step in zip(vectors, _ROW_OF_VECTOR, strict=True):
            row_start = builder.mul(plus(row, step), width)
            builder.store(vector, vector_at(from_column, row_start), align=4)

    if (source.layout, starts.layout, out.layout) != ("C", "C", "C"):
        return None  # which Numba reports as a call with the wrong types
    return types.void(source, starts, out, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_line(typing_context: Any, array: Any, index: Any) -> Any:
    """Hint that this entry of an array, taken as flat, will soon be written."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        int32 = ir.IntType(32)
        pointer = builder.gep(array.data, [arguments[1]])
        prefetch_type = ir.FunctionType(ir.VoidType(), [pointer.type, int32, int32, int32])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], prefetch_type)
        as_a_read, into_an_outer_cache, as_data = int32(0), int32(1), int32(1)
        builder.call(prefetch, [pointer, as_a_read, into_an_outer_cache, as_data])

    return types.void(array, types.int64), generate


@inlined
def prefetch(array: Array) -> None:
    """Start to fetch a contiguous float32 array into the cache, ahead of `transpose` filling it.

    The processor foresees writes that run straight on, but not those to eight rows at once.
    """
    for index in range(0, array.size, _CACHE_LINE):
        if COMPILED:
            _prefetch_line(array, index)


@inlined
def transpose(source: Array, starts: Array, out: Array, rows: int, columns: int) -> None:
    """Set `out[row, column]` to `source[starts[column] + row]`. All three are contiguous.

    Args:
        source: Flat, with entries of 32 bits.
        starts: int64: where each column starts in it.
        out: Has two axes, and the dtype of `source`.
        rows: How many of its rows to fill.
        columns: How many of its columns.
    """
    tiled_rows = rows - rows % TILE if COMPILED and columns >= TILE else 0
    for row in range(0, tiled_rows, TILE):
        for column in range(0, columns, TILE):
            _transpose_tile(source, starts, out, row, min(column, columns - TILE))  # may overlap
    for row in range(tiled_rows, rows):
        for column in range(columns):
            out[row, column] = source[np.uint64(starts[column] + row)]
