"""`sparring.report`: one page about one run or several."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sparring.arena.page import PAGE, build_page, check_destination, read_source, save, user_path
from sparring.arena.report.charts import make_charts
from sparring.arena.report.crossplay import cross_play
from sparring.arena.report.history import History, is_finite
from sparring.arena.report.seeds import group_by_seed
from sparring.arena.report.verdict import judge
from sparring.config.layers import flatten
from sparring.errors import InputError
from sparring.league.store import read_table
from sparring.league.table import Table
from sparring.runs.folder import RunFolder

RunName = str | os.PathLike[str]
_BODY = Path(__file__).with_name("report.html")
_SCRIPTS = ("tooltip.js", "axes.js", "chart.js", "league.js", "crossplay.js", "report.js")
_DEFAULT_NAME = "report.html"
_FIGURES = ("steps_trained", "elapsed_s", "episodes", "steps_per_s", "return_mean", "eval_score", "elo")


def report(
    runs: RunName | Iterable[RunName], *, out: str | os.PathLike[str] | None = None, episodes: int = 100
) -> Path:
    """Writes the page, and returns its path. The runs may be live.

    Args:
        out: by default `report.html`: in the run folder, or for several runs in the working directory.
        episodes: between each two runs of a game with opponents. 0 plays none.
    """
    if episodes < 0:
        raise InputError("episodes must be 0 or more")
    folders = _find_runs([runs] if isinstance(runs, str | os.PathLike) else runs)
    if out is None:
        out = folders[0].path / _DEFAULT_NAME if len(folders) == 1 else _DEFAULT_NAME
    path = check_destination(out, (PAGE,))
    names = _short_names([folder.path for folder in folders])
    named = dict(zip(names, folders, strict=True))
    histories = {name: History.read(folder.metrics_file) for name, folder in named.items()}
    groups = group_by_seed({name: folder.read_config() for name, folder in named.items()})
    colours = {name: number for number, group in enumerate(groups.values()) for name in group}
    data = {
        "runs": [_describe(name, named[name], histories[name]) | {"colour": colours[name]} for name in names],
        "charts": make_charts({name: [histories[run] for run in group] for name, group in groups.items()}),
        "crossPlay": list(cross_play(named, episodes)),
    }
    scripts = [read_source(_BODY.with_name(name)) for name in _SCRIPTS]
    save(path, build_page(f"Report on {', '.join(names)}", _BODY, scripts, data))
    return path


def _find_runs(runs: Iterable[RunName]) -> list[RunFolder]:
    """Each once, however often it is named."""
    folders: dict[Path, RunFolder] = {}
    for run in runs:
        if not (folder := RunFolder(user_path(run))).holds_run():
            raise InputError(f"{folder.path} is not a run folder")
        folders.setdefault(folder.path.resolve(), folder)
    if not folders:
        raise InputError("name at least one run folder")
    return list(folders.values())


def _short_names(paths: Sequence[Path]) -> list[str]:
    """The paths, less the folders that they all lie in."""
    whole = [path.resolve() for path in paths]
    shared = os.path.commonpath([path.parent for path in whole])
    return [str(path.relative_to(shared)) for path in whole]


def _describe(name: str, folder: RunFolder, history: History) -> dict[str, Any]:
    progress, config = folder.read_progress(), folder.read_config()
    table = read_table(folder.league_file)
    last = history.lines[-1] if history.lines else {}
    return {
        "name": name,
        "game": config.game,
        "state": folder.state_of(progress),
        "failure": progress.failure,
        "figures": {key: last[key] for key in _FIGURES if is_finite(last.get(key))},
        "verdict": judge(history, table, has_rivals=progress.spec.team_count > 1),
        "changes": [change.model_dump() for change in progress.changes],
        "league": _describe_league(table),
        "settings": list(flatten(config.model_dump()).items()),
    }


def _describe_league(table: Table) -> dict[str, Any] | None:
    if not table.rated():
        return None
    points, episodes = table.matrix()
    return {
        "anchor": table.anchor,
        "latest": {"name": "latest", "elo": table.latest_elo},
        "members": [asdict(player) for player in table.rated()],
        "points": points,
        "episodes": episodes.astype(int),
        "cycles": table.cycles(),
    }
