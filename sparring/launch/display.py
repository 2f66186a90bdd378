"""Shows a run's status: live on a terminal, and as plain lines anywhere else."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from sparring.launch.status import Status

_PLAIN_EVERY_S = 5.0
_SPARK = "▁▂▃▄▅▆▇█"
_SPARK_WIDTH = 40
_BOTTLENECKS = {
    "ai-server": "the AI servers (the learner waits for steps)",
    "learner": "the learner (the AI servers wait for room)",
    "transport": "dispatcher, pool or network (both ends wait)",
}


def _number(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def _share_done(status: Status) -> float | None:
    steps, minutes = status["budget"]["steps"], status["budget"]["minutes"]
    shares = [
        used / limit
        for used, limit in ((status["steps_trained"], steps), (status["elapsed_s"] / 60, minutes))
        if limit
    ]
    return min(1.0, max(shares)) if shares else None


def _remarks(status: Status) -> list[str]:
    waits = [
        f"{m['id']} is waiting for {m['waiting_for']}" for m in status["members"] if m.get("waiting_for")
    ]
    return [*status["notices"], *waits[:6]]


def _evaluation(status: Status) -> str:
    def against(name: str, figures: Status) -> str:
        roles = ", ".join(
            f"{role} {_number(mean, 3)}" for role, mean in figures.get("return_by_role", {}).items()
        )
        return f"{figures['score']:.2f} v {name}" + (roles and f" (returns: {roles})")

    return ", ".join(against(name, figures) for name, figures in status["eval"].items())


def plain_line(status: Status) -> str:
    done = _share_done(status)
    parts = [
        _clock(status["elapsed_s"]) + ("" if done is None else f" {done:4.0%}"),
        f"steps {status['steps_trained']:,}",
        f"{status['steps_per_s']:,.0f}/s",
        f"return {_number(status['return_mean'])}",
        *([f"elo {status['elo']:,.0f}"] if "elo" in status else []),
        *([f"eval {_evaluation(status)}"] if "eval" in status else []),
        f"lag {_number(status['lag_mean'], 3)}",
        f"bottleneck {status['bottleneck'] or '-'}",
    ]
    dropped = {reason: steps for reason, steps in status["dropped_by_reason"].items() if reason != "shutdown"}
    return "  ".join(parts + [f"dropped {steps:,} {reason}" for reason, steps in dropped.items()])


def panel(status: Status, curve: str = "") -> RenderableType:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim")

    def row(label: str, text: str) -> None:
        table.add_row(label, Text(text))  # Text, so that brackets in a game's name are not taken for markup.

    if (done := _share_done(status)) is not None:
        bar = Table.grid(padding=(0, 1))
        bar.add_row(ProgressBar(1, done, width=_SPARK_WIDTH), f"{done:.0%}")
        table.add_row("progress", bar)
    row("time", _clock(status["elapsed_s"]))
    row("steps", f"{status['steps_trained']:,} at {status['steps_per_s']:,.0f} a second")
    if "elo" in status:
        row("elo", f"{status['elo']:,.0f}  {curve}")
        row("eval", _evaluation(status) if "eval" in status else "-")
        row("pool", f"{status['snapshots']} snapshot{'s' * (status['snapshots'] != 1)}")
    else:
        row("return", f"{_number(status['return_mean'])}  {curve}")
    row(
        "version",
        f"{status['version']:,}, lag {_number(status['lag_mean'], 3)}, reuse {_number(status['reuse'], 3)}",
    )
    reasons = ", ".join(f"{steps:,} {reason}" for reason, steps in status["dropped_by_reason"].items())
    row("dropped", (reasons or "none") + (f"; {status['steps_lost']:,} lost" if status["steps_lost"] else ""))
    row("bottleneck", _BOTTLENECKS.get(status["bottleneck"], "-"))
    remarks = [Text(remark, style="yellow") for remark in _remarks(status)]
    return Group(Text(f"{status['game']}: {status['state']}", style="bold"), table, *remarks)


class _Curve:
    """The whole session's ratings, or else returns, in one line of bars."""

    def __init__(self) -> None:
        self._points: list[float] = []
        self._every_s, self._next_at = 1.0, 0.0

    def draw(self, status: Status) -> str:
        if (figure := status.get("elo", status["return_mean"])) is not None and status[
            "elapsed_s"
        ] >= self._next_at:
            if len(self._points) == _SPARK_WIDTH:
                self._points, self._every_s = self._points[::2], 2 * self._every_s
            self._points.append(figure)
            self._next_at = status["elapsed_s"] + self._every_s
        low = min(self._points, default=0)
        span = (max(self._points, default=0) - low) or 1
        return "".join(_SPARK[round((point - low) / span * (len(_SPARK) - 1))] for point in self._points)


class _Plain:
    def __init__(self) -> None:
        self._next_at = 0.0
        self._said: list[str] = []

    def show(self, status: Status) -> None:
        remarks = _remarks(status)
        lines = [remark for remark in remarks if remark not in self._said]
        self._said = remarks
        if time.monotonic() >= self._next_at or status["state"] not in ("running", "stopping"):
            self._next_at = time.monotonic() + _PLAIN_EVERY_S
            lines.append(plain_line(status))
        with suppress(OSError):  # A closed pipe or terminal is no reason to lose the run.
            for line in lines:
                print(line, flush=True)


@contextmanager
def open_display(run_dir: Path, quiet: bool) -> Iterator[Callable[[Status], None]]:
    console = Console()
    if quiet:
        yield lambda _: None
    elif not console.is_terminal or console.is_dumb_terminal:
        yield _Plain().show
    else:
        curve, footer = _Curve(), Text(f"{run_dir}  (Ctrl-C saves and stops)", style="dim")
        with Live(console=console, auto_refresh=False) as live:

            def show(status: Status) -> None:
                running = [footer] * (status["state"] == "running")
                with suppress(OSError):
                    live.update(Group(panel(status, curve.draw(status)), *running), refresh=True)

            yield show


def print_status(status: Status) -> None:
    console = Console()
    console.print(panel(status) if "elapsed_s" in status else Text(f"{status['game']}: {status['state']}"))
    if status["failure"]:
        console.print(Text(status["failure"], style="red"))
    if status["members"]:
        columns = {"id": "member", "pid": "pid", "metrics_address": "metrics", "weights_from": "weights from"}
        if len({member["host"] for member in status["members"]}) > 1:
            columns = {"id": "member", "host": "host", "weights_from": "weights from"}
        table = Table(*columns.values(), box=None, pad_edge=False)
        for member in sorted(status["members"], key=lambda member: member["role"]):
            table.add_row(*(Text(str(member.get(key) or "")) for key in columns))
        console.print("", table)
