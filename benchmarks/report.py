"""Medians and ratios over the rounds, as a table and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from rich import box
from rich.table import Column, Table

from benchmarks.contenders import Contender
from benchmarks.progress import Measurement


@dataclass(frozen=True)
class Row:
    """One contender's rounds on one workload. Only Sparring's rows have ratios."""

    workload: str
    contender: str
    median_steps_per_s: float
    over_fastest_peer: float | None
    share_of_limit: float | None
    rounds: Sequence[Measurement]


def summarize(workload: str, rounds: Mapping[Contender, Sequence[Measurement]]) -> list[Row]:
    """A row for each contender that finished a round."""
    medians = {each: median(run.steps_per_s for run in runs) for each, runs in rounds.items() if runs}

    def ratio(contender: Contender, kind: str) -> float | None:
        best = max((rate for other, rate in medians.items() if other.kind == kind), default=None)
        return medians[contender] / best if best and contender.kind == "ours" else None

    return [
        Row(workload, each.name, rate, ratio(each, "peer"), ratio(each, "limit"), rounds[each])
        for each, rate in medians.items()
    ]


def tabulate(rows: Sequence[Row]) -> Table:
    """The rows as a Markdown table, ready to paste."""
    figures = ("steps/s", "min to max", "vs fastest peer", "of limit", "last returns")
    columns = (Column(header, justify="right") for header in figures)
    table = Table("workload", "contender", *columns, box=box.MARKDOWN)
    for row in rows:
        rates = [run.steps_per_s for run in row.rounds]
        table.add_row(
            row.workload,
            row.contender,
            f"{row.median_steps_per_s:,.0f}",
            f"{min(rates):,.0f} to {max(rates):,.0f}",
            "" if row.over_fastest_peer is None else f"{row.over_fastest_peer:.2f}x",
            "" if row.share_of_limit is None else f"{row.share_of_limit:.0%}",
            ", ".join(f"{run.return_mean:.0f}" for run in row.rounds if run.return_mean is not None),
        )
    return table
