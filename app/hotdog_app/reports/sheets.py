"""A benchmark's results as tables of text, which the terminal and the page both show."""

from typing import NamedTuple

from hotdog_agents import AgentResult, BenchResult, Interval
from hotdog_agents.console import printable
from hotdog_env.rules import label


class Sheet(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def interval(value: float, low: float, high: float) -> str:
    digits = 1 if high - low > 0.004 else 2
    return f"{value:.{digits}%} ({100 * low:.{digits}f} to {100 * high:.{digits}f})"


def ranked(result: BenchResult) -> list[int]:
    """Best first in a tournament; as given in a line-up."""
    order = range(len(result.agents))
    tournament = len(order) > result.num_players
    return sorted(order, key=lambda index: -result.agents[index].rating * tournament)


def summary(result: BenchResult) -> list[str]:
    seats = "in the order given" if result.fixed_seats else "in every order"
    lines = [
        f"Rules {label(result.rules)}, {result.num_players} players, seed {result.seed}: "
        f"{result.games:,} games, {result.truncated:,} truncated, seats {seats}."
    ]
    if result.remove_luck:
        lines.append("Win rates have the luck taken out; ratings use the games as they fell.")
    if result.interquartile_mean:
        mean = interval(*result.interquartile_mean)
        lines.append(f"Interquartile mean of the {len(result.runs)} runs' win rates: {mean}.")
    return lines


def provenance(result: BenchResult) -> list[str]:
    hashes = {f"{printable(a.name)}: sha256 {a.sha256}": None for a in result.agents if a.sha256}
    return [", ".join(f"{name} {number}" for name, number in result.versions.items()), *hashes]


def _number(value: float | None, form: str, unit: str = "") -> str:
    return "-" if value is None else f"{value:{form}}{unit}"


def _exploitability(bounds: Interval | None) -> str:
    if bounds is None:
        return "-"
    return f"{bounds.low:.4f}" + f" to {bounds.high:.4f}" * (bounds.low != bounds.high)


def _standing(agent: AgentResult, luck: bool) -> dict[str, str]:
    rating = (round(part) for part in (agent.rating, agent.rating_low, agent.rating_high))
    columns = {
        "win rate (95%)": interval(agent.win_rate, agent.low, agent.high),
        "rating (95%)": "{:+d} ({:+d} to {:+d})".format(*rating),
        "pairing gain": _number(agent.pairing_gain, ".2f", "x"),
    }
    if luck:
        columns["luck gain"] = _number(agent.luck_gain, ",.0f", "x")
    if agent.exploitability:
        columns["exploitability"] = _exploitability(agent.exploitability)
    return columns


def _style(agent: AgentResult) -> dict[str, str]:
    return {
        "bust rate": f"{agent.bust_rate:.1%}",
        "stops at": _number(agent.stop_score, ".1f"),
        "refills /game": f"{agent.refills_per_game:.2f}",
        "rounds /game": f"{agent.rounds_per_game:.1f}",
        "truncated": f"{agent.truncated:,}",
        "µs /decision": f"{agent.microseconds_per_decision:.2f}",
    }


def sheets(result: BenchResult, intervals: bool) -> list[Sheet]:
    """`intervals` says whether there is room for them in the head-to-head table."""
    order = ranked(result)
    names = [f"{place}. {printable(result.agents[i].name)}" for place, i in enumerate(order, 1)]

    def sheet(title: str, columns: list[dict[str, str]]) -> Sheet:
        rows = [[name, *row.values()] for name, row in zip(names, columns, strict=True)]
        return Sheet(title, ["agent", *columns[0]], rows)

    def meetings(own: int) -> dict[str, str]:
        rates = (result.head_to_head[own][other] for other in order)
        return {
            f"{place}.": "" if not rate else interval(*rate) if intervals else f"{rate.value:.1%}"
            for place, rate in enumerate(rates, 1)
        }

    found = [sheet("Standings", [_standing(result.agents[i], result.remove_luck) for i in order])]
    if len(order) > result.num_players:
        title = "Head to head: the row's win rate at tables shared with the column"
        found.append(sheet(title, [meetings(index) for index in order]))
    return [*found, sheet("Style", [_style(result.agents[index]) for index in order])]
