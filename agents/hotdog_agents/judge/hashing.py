"""The hash function of the open table through which a graph merges its nodes."""

from hotdog_env.engine import inlined

# Odd, with well-mixed bits: the upper half of a product depends on every bit of a small key.
_MULTIPLIER = 0x2545F4914F6CDD1D


@inlined
def hash_slot(key: int, num_slots: int) -> int:
    """The place of an int64 key in a table whose length is a power of two."""
    return ((key * _MULTIPLIER) >> 32) & (num_slots - 1)
