"""Which charts a report has, and their curves."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sparring.arena.page import rounded
from sparring.arena.report.history import History, Line, Point, names_under, points
from sparring.arena.report.seeds import band

Chart = dict[str, Any]
Groups = Mapping[str, Sequence[History]]  # Of runs that differ only in their seed.
Curves = Sequence[tuple[str, list[list[Point]]]]  # Each with the points of every run of a group.
MAX_POINTS = 400
_MEAN_SCORE = "Share of opponents outranked, draws counting half."
_TERMS = "reward_terms"
# By section, each metric's title and a word on what it is.
_METRICS = {
    "Strength": {
        "elo": ("Elo", "The latest policy's. The anchor has 0."),
        "return_mean": ("Return", "Of the latest training episodes."),
        "episode_length_mean": ("Episode length", "Steps in the latest training episodes."),
    },
    "Speed": {
        "steps_per_s": ("Steps per second", "Distinct steps trained on."),
        "lag_mean": ("Lag", "Versions between playing a step and training on it."),
    },
    "Learning": {
        "policy_loss": ("Policy loss", "PPO's clipped objective, negated."),
        "value_loss": ("Value loss", "On standardised returns."),
        "entropy": ("Entropy", "It sinks as the policy grows certain."),
        "explained_variance": ("Explained variance", "Of the returns by the value. 1 is perfect."),
        "kl": ("KL divergence", "From the policy that played."),
        "clip_fraction": ("Clip fraction", "Share of steps whose ratio was clipped."),
        "grad_norm": ("Gradient norm", "Before clipping."),
        "lr": ("Learning rate", "As the KL target leaves it."),
    },
}


def make_charts(runs: Groups) -> list[Chart]:
    """Those that have anything to show. A curve's colour is its position, so an empty one keeps its place."""
    charts = list(_evaluation_charts(runs))
    for section, metrics in _METRICS.items():
        for key, (title, note) in metrics.items():
            charts.append(_chart(section, title, note, _of_each_run(runs, key)))
            if key == "clip_fraction":  # The dual clip acts so rarely that it needs a scale of its own.
                charts[-1]["strip"] = _strip("dual clip", _of_each_run(runs, "dual_clip_fraction"))
        if section == "Strength":
            charts += _term_charts(runs)
            charts += _named_charts(
                runs, "info", "The game's info", "At the end of the latest training episodes."
            )
    charts += _named_charts(runs, "objectives", "Learning", "An objective's loss, unweighted.")
    return [chart for chart in charts if any(curve["runs"] for curve in chart["curves"])]


def _lines(runs: Groups) -> list[Line]:
    return [line for group in runs.values() for history in group for line in history.lines]


def _named_charts(runs: Groups, key: str, section: str, note: str) -> Iterator[Chart]:
    for name in names_under(_lines(runs), key):
        yield _chart(section, name, note, _of_each_run(runs, key, name))


def _term_charts(runs: Groups) -> Iterator[Chart]:
    """One for each reward term, with its weight in a strip below."""
    for term in names_under(_lines(runs), _TERMS):
        yield {
            **_chart("Reward terms", term, "Unweighted, per episode. Size ignores the sign.", ()),
            "curves": list(_term_curves(runs, term)),
            "strip": _strip("weight", _of_each_run(runs, _TERMS, term, "weight")),
        }


def _term_curves(runs: Groups, term: str) -> Iterator[dict[str, Any]]:
    """Colours tell the runs apart, and dashes the two figures."""
    for number, (name, group) in enumerate(runs.items()):
        for figure in ("size", "mean"):
            title = f"{name}: {figure}" if len(runs) > 1 else figure
            curve = _curve(title, [points(history.lines, _TERMS, term, figure) for history in group])
            yield {**curve, "colour": number, "dashed": figure == "mean"}


def _strip(title: str, curves: Curves) -> Chart:
    return {"title": title, "curves": [_curve(*curve) for curve in curves]}


def _of_each_run(runs: Groups, *keys: str) -> Curves:
    return [(name, [points(history.lines, *keys) for history in group]) for name, group in runs.items()]


def _evaluation_charts(runs: Groups) -> Iterator[Chart]:
    def of_each_run(*keys: str) -> Curves:
        return [(name, [points(run.evaluations, *keys) for run in group]) for name, group in runs.items()]

    def scores(title: str, curves: Curves) -> Chart:
        return {**_chart("Strength", title, _MEAN_SCORE, curves), "bounds": (0, 1)}

    evaluations = [line for group in runs.values() for history in group for line in history.evaluations]
    opponents = names_under(evaluations, "eval")
    if len(opponents) == 1:
        yield scores(f"Score against {opponents[0]}", of_each_run("eval_score"))
    elif len(runs) == 1:
        each = [(f"against {name}", of_each_run("eval", name, "score")[0][1]) for name in opponents]
        yield scores("Evaluation score", [("mean", of_each_run("eval_score")[0][1]), *each])
    else:
        yield scores("Evaluation score", of_each_run("eval_score"))
        yield from (scores(f"Score against {name}", of_each_run("eval", name, "score")) for name in opponents)
    for name in opponents:
        for role in names_under(evaluations, "eval", name, "return_by_role"):
            curves = of_each_run("eval", name, "return_by_role", role)
            yield _chart("Strength", f"Return as {role}", f"In evaluations against {name}.", curves)


def _chart(section: str, title: str, note: str, curves: Curves) -> Chart:
    return {"section": section, "title": title, "note": note, "curves": [_curve(*curve) for curve in curves]}


def _curve(name: str, group: list[list[Point]]) -> dict[str, Any]:
    if len(runs := [run for run in group if run]) > 1:
        return {
            "name": name,
            "runs": len(runs),
            "bands": {axis: band(runs, axis) for axis in ("steps", "seconds")},
        }
    every = runs[0] if runs else []
    kept = [every[i] for i in np.linspace(0, len(every) - 1, min(len(every), MAX_POINTS)).round().astype(int)]
    return {
        "name": name,
        "runs": len(runs),
        "steps": [point.steps for point in kept],
        "seconds": [round(point.seconds, 1) for point in kept],
        "values": [rounded(point.value) for point in kept],
    }
