"""The run as a whole, for Prometheus."""

from collections.abc import Iterator

from sparring.league.table import Table
from sparring.runs.metrics_log import numbers
from sparring.runs.progress import State
from sparring.transport.meter import DROP_REASONS
from sparring.transport.prometheus import Sample

from .core import Coordinator
from .figures import BOTTLENECKS


def run_samples(core: Coordinator) -> Iterator[Sample]:
    line = core.line
    yield from (Sample(f"run_{name}", value) for name, value in numbers(line).items())
    yield Sample("run_max_lag", core.config.pool.max_lag)
    for state in State:
        yield Sample("run_state", state is core.progress.state, {"state": state})
    for stage in BOTTLENECKS:
        yield Sample("run_bottleneck", stage == line["bottleneck"], {"stage": stage})
    # From zero, and whichever pod dropped them: `increase` would miss the first drops of a new series.
    for reason in DROP_REASONS:
        yield Sample("run_drops_total", line["dropped_by_reason"].get(reason, 0), {"reason": reason})
    for term, figures in line.get("reward_terms", {}).items():
        yield from (Sample(f"run_term_{name}", value, {"term": term}) for name, value in figures.items())
    for key, family in (("info", "run_info"), ("objectives", "run_objective")):
        yield from (Sample(family, value, {"name": name}) for name, value in line.get(key, {}).items())
    for opponent, figures in line.get("eval", {}).items():
        for name, value in numbers(figures).items():
            yield Sample(f"run_against_{name}", value, {"opponent": opponent})
    if core.league:
        yield from _league_samples(core.league.table)


def _league_samples(table: Table) -> Iterator[Sample]:
    """Snapshots come and go, so they are told apart by their place and not by name."""
    for player in table.rated():
        if player.kind != "snapshot":
            yield Sample("run_opponent_elo", player.elo, {"opponent": player.name})
    if snapshots := table.snapshots():
        hardest = min(snapshots, key=lambda snapshot: snapshot.our_score)
        for place, player in {"oldest": snapshots[0], "newest": snapshots[-1], "hardest": hardest}.items():
            yield Sample("run_snapshot_elo", player.elo, {"snapshot": place})
            yield Sample("run_snapshot_score", player.our_score, {"snapshot": place})
