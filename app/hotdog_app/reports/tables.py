"""A benchmark's results as tables of text, which the terminal and the page both show."""

from typing import NamedTuple

from hotdog_agents import AgentResult, BenchResult, Interval
from hotdog_env.game.rules import label
from hotdog_env.support.text import printable

NARROW_INTERVAL = 0.004  # in one this narrow, tenths of a point would hide the width
MISSING = "-"


class TextTable(NamedTuple):
    """A table with a row for each agent, whose name is the row's first cell."""

    title: str
    header: list[str]
    rows: list[list[str]]


def format_rate(value: float, low: float, high: float) -> str:
    """A share and its interval, such as "52.1% (51.2 to 53.0)"."""
    digits = 1 if high - low > NARROW_INTERVAL else 2
    return f"{value:.{digits}%} ({100 * low:.{digits}f} to {100 * high:.{digits}f})"


def is_round_robin(result: BenchResult) -> bool:
    """Whether there was more than one line-up."""
    return len(result.agents) > result.num_players


def display_order(result: BenchResult) -> list[int]:
    """The agents' indices: the best first in a round robin, and as given in a line-up."""
    order = list(range(len(result.agents)))
    if is_round_robin(result):
        order.sort(key=lambda index: result.agents[index].rating, reverse=True)
    return order


def summary(result: BenchResult) -> list[str]:
    """The lines above the tables: what was played."""
    seats = "in the order given" if result.fixed_seats else "in every order"
    lines = [
        f"Rules {label(result.rules)}, {result.num_players} players, seed {result.seed}: "
        f"{result.games:,} games, {result.truncated:,} truncated, seats {seats}."
    ]
    if result.remove_luck:
        lines.append("Win rates have the luck taken out; ratings use the games as they fell.")
    if result.interquartile_mean:
        mean = format_rate(*result.interquartile_mean)
        lines.append(f"Interquartile mean of the {len(result.runs)} runs' win rates: {mean}.")
    for agent in result.agents:
        if agent.usage:
            lines.append(
                f"The figures are for these replies of {printable(agent.name)}: {agent.usage}."
            )
    return lines


def provenance(result: BenchResult) -> list[str]:
    """The lines below the tables: the versions, and the hash of each agent's file, once."""
    versions = ", ".join(f"{name} {number}" for name, number in result.versions.items())
    with_files = (agent for agent in result.agents if agent.sha256)
    hashes = (f"{printable(agent.name)}: sha256 {agent.sha256}" for agent in with_files)
    return [versions, *dict.fromkeys(hashes)]


def standings(result: BenchResult) -> TextTable:
    """Each agent's win rate and rating."""
    cells = [_standing_cells(agent, result.remove_luck) for agent in result.agents]
    return _text_table("Standings", result, cells)


def head_to_head(result: BenchResult, with_intervals: bool) -> TextTable:
    """Each agent's win rate beside each other, and its interval if there is room for that."""

    def cell(rate: Interval | None) -> str:
        if rate is None:
            return ""
        return format_rate(*rate) if with_intervals else f"{rate.value:.1%}"

    order = display_order(result)
    cells = [
        {f"{place}.": cell(rates[other]) for place, other in enumerate(order, 1)}
        for rates in result.head_to_head
    ]
    title = "Head to head: the row's win rate at tables shared with the column"
    return _text_table(title, result, cells)


def style(result: BenchResult) -> TextTable:
    """How each agent plays."""
    return _text_table("Style", result, [_style_cells(agent) for agent in result.agents])


def _text_table(title: str, result: BenchResult, cells: list[dict[str, str]]) -> TextTable:
    """`cells` has each agent's cells by their headings, in the order of `result.agents`."""
    rows = [
        [f"{place}. {printable(result.agents[index].name)}", *cells[index].values()]
        for place, index in enumerate(display_order(result), 1)
    ]
    return TextTable(title, ["agent", *cells[0]], rows)


def _standing_cells(agent: AgentResult, luck_removed: bool) -> dict[str, str]:
    rating, low, high = map(round, (agent.rating, agent.rating_low, agent.rating_high))
    cells = {
        "win rate (95%)": format_rate(agent.win_rate, agent.low, agent.high),
        "rating (95%)": f"{rating:+d} ({low:+d} to {high:+d})",
        "pairing gain": _optional("{:.2f}x", agent.pairing_gain),
    }
    if luck_removed:
        cells["luck gain"] = _optional("{:,.0f}x", agent.luck_gain)
    if bounds := agent.exploitability:
        upper = "" if bounds.low == bounds.high else f" to {bounds.high:.4f}"
        cells["exploitability"] = f"{bounds.low:.4f}{upper}"
    return cells


def _style_cells(agent: AgentResult) -> dict[str, str]:
    return {
        "bust rate": f"{agent.bust_rate:.1%}",
        "stops at": _optional("{:.1f}", agent.stop_score),
        "refills /game": f"{agent.refills_per_game:.2f}",
        "rounds /game": f"{agent.rounds_per_game:.1f}",
        "truncated": f"{agent.truncated:,}",
        "µs /decision": f"{agent.microseconds_per_decision:.2f}",
    }


def _optional(template: str, value: float | None) -> str:
    return MISSING if value is None else template.format(value)
