"""Comparing training methods. A *method* is a folder of runs that differ only in their seed.

    logs         reading a `metrics.csv`, whoever wrote it
    folders      finding a method's runs, and what each holds
    trials       judging and playing agent files; each result is kept in the cache folder
    measures     choosing what to compare by, and each run's scores by it
    statistics   from runs' scores to estimates with intervals
    results      the parts of a comparison
    caveats      what a reader must be told of the runs
    figures      the charts
    comparison   `Comparison`, and its JSON and CSV
    procedure    `compare`

It may import `console`, `charts`, `settings`, `hotdog_agents` and `hotdog_env`, and never torch.
"""

from hotdog_train.comparing.comparison import Comparison
from hotdog_train.comparing.measures import AGAINST_ODDS, EXACT
from hotdog_train.comparing.procedure import MATCH_GAMES, compare
from hotdog_train.comparing.results import Estimate

__all__ = ["AGAINST_ODDS", "EXACT", "MATCH_GAMES", "Comparison", "Estimate", "compare"]
