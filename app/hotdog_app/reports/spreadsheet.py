"""A benchmark's results as CSV."""

import csv
import io
import json
from typing import Any

from hotdog_agents import BenchResult, Interval

_SHARED = ("num_players", "seed", "fixed_seats", "remove_luck", "format_version")


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    if isinstance(cell, str) and (cell.lstrip().startswith(tuple("=+-@")) or cell[:1] in "\t\r\n"):
        return f"'{cell}" if cell else cell
    return cell


def _columns(name: str, interval: Interval | None) -> dict[str, float | None]:
    names = name, f"{name}_low", f"{name}_high"
    return dict(zip(names, interval or [None] * 3, strict=True))


def to_csv(result: BenchResult) -> str:
    """A row for each agent, in the order given. `against_k` is its win rate with row k."""
    stored, rows = result.to_dict(), []
    for index, (agent, meetings) in enumerate(zip(result.agents, result.head_to_head, strict=True)):
        row = vars(agent) | _columns("exploitability", agent.exploitability)
        for number, rate in enumerate(meetings, 1):
            row |= _columns(f"against_{number}", rate)
        of_runs = result.interquartile_mean if index < len(result.runs) else None
        row |= _columns("interquartile_mean", of_runs) | {key: stored[key] for key in _SHARED}
        row |= {key: json.dumps(stored[key]) for key in ("rules", "versions")}
        rows.append({key: _as_text(cell) for key, cell in row.items()})
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(errors="replace").decode()
