"""A benchmark's results as CSV."""

import json
from typing import Any

from hotdog_agents import BenchResult, Interval
from hotdog_env.support.text import csv_text

# These are repeated in every row, so that rows from several files can be put together.
_PLAIN_CONDITIONS = ("num_players", "seed", "fixed_seats", "remove_luck", "format_version")
_JSON_CONDITIONS = ("rules", "versions")


def to_csv(result: BenchResult) -> str:
    """A row for each agent, in the order given. `against_k` is its win rate beside row k."""
    stored = result.to_dict()
    conditions = {key: stored[key] for key in _PLAIN_CONDITIONS}
    conditions |= {key: json.dumps(stored[key]) for key in _JSON_CONDITIONS}
    rows = [_agent_columns(result, index) | conditions for index in range(len(result.agents))]
    return csv_text(rows[0], rows)


def _agent_columns(result: BenchResult, index: int) -> dict[str, Any]:
    agent = result.agents[index]
    columns = vars(agent) | _interval_columns("exploitability", agent.exploitability)
    del columns["usage"]
    if known := next((each.usage for each in result.agents if each.usage), None):
        own = agent.usage.to_dict() if agent.usage else {}
        columns |= {f"usage_{name}": own.get(name) for name in known.to_dict()}
    for number, rate in enumerate(result.head_to_head[index], 1):
        columns |= _interval_columns(f"against_{number}", rate)
    is_run = index < len(result.runs)
    mean_of_runs = result.interquartile_mean if is_run else None
    return columns | _interval_columns("interquartile_mean", mean_of_runs)


def _interval_columns(name: str, interval: Interval | None) -> dict[str, float | None]:
    value, low, high = interval or (None, None, None)
    return {name: value, f"{name}_low": low, f"{name}_high": high}
