"""What a seat sees, as a vector: the layout, its writer and its reader.

`writer` is plain, and serves single tables. `batch_writer`, with `lanes`, `sheet` and
`transposing`, gives the same numbers for batches by vector instructions.

May import `engine`, `game` and `support`.
"""

from hotdog_env.observation.batch_writer import observe_tables, write_tables
from hotdog_env.observation.fields import (
    LEAD_CAP,
    highest_score,
    most_draws,
    pip_scale,
    score_scale,
)
from hotdog_env.observation.layout import FEATURES, VERSIONS, Layout, observation_fields
from hotdog_env.observation.reader import (
    Decoded,
    ObservationReader,
    check_batch,
    read_players,
    read_race,
    read_score,
    table_behind,
)
from hotdog_env.observation.transposing import prefetch
from hotdog_env.observation.writer import observe_seats, observe_states, observe_table, write_seat

__all__ = [
    "FEATURES",
    "LEAD_CAP",
    "VERSIONS",
    "Decoded",
    "Layout",
    "ObservationReader",
    "check_batch",
    "highest_score",
    "most_draws",
    "observation_fields",
    "observe_seats",
    "observe_states",
    "observe_table",
    "observe_tables",
    "pip_scale",
    "prefetch",
    "read_players",
    "read_race",
    "read_score",
    "score_scale",
    "table_behind",
    "write_seat",
    "write_tables",
]
