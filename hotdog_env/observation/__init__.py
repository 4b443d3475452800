"""What a seat sees, as a vector: the layout, its writer and its reader.

`writer` is plain, and serves single tables. `batch_writer`, with `lanes`, `sheet` and
`transposing`, gives the same numbers for batches by vector instructions.

May import `engine`, `game` and `support`.
"""
