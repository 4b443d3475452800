"""What a seat sees, as a vector: the layout, its one writer and its one reader.

May import `engine`, `game` and `support`.
"""

from hotdog_env.observation.fields import (
    LEAD_CAP,
    Field,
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
)
from hotdog_env.observation.transposing import prefetch
from hotdog_env.observation.writer import (
    observe_seats,
    observe_states,
    observe_table,
    observe_tables,
    write_tables,
)

__all__ = [
    "FEATURES",
    "LEAD_CAP",
    "VERSIONS",
    "Decoded",
    "Field",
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
    "write_tables",
]
