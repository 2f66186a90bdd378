"""Runs that differ only in their seed, drawn as one curve with a 95% interval."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sparring.arena.intervals import student_factor
from sparring.arena.page import rounded
from sparring.arena.report.history import Point
from sparring.config.schema import Config
from sparring.data.layout import Array

_POINTS = 200


def group_by_seed(configs: Mapping[str, Config]) -> dict[str, list[str]]:
    """The runs' names, by the name of their group. A run with a seed that is there already stands alone."""
    groups: list[list[str]] = []
    for name, config in configs.items():
        for group in groups:
            alike = configs[group[0]].model_dump(exclude={"seed"}) == config.model_dump(exclude={"seed"})
            if alike and all(configs[other].seed != config.seed for other in group):
                group.append(name)
                break
        else:
            groups.append([name])
    return {_name(group): group for group in groups}


def band(runs: Sequence[Sequence[Point]], axis: str) -> dict[str, Any]:
    """Along `steps` or `seconds`: the mean of the runs that have been there, and Student's interval of it."""
    curves = [_standing(np.array([(getattr(point, axis), point.value) for point in run])) for run in runs]
    every = np.unique(np.concatenate([curve[:, 0] for curve in curves]))
    places = every[np.linspace(0, len(every) - 1, min(len(every), _POINTS)).round().astype(int)]
    # [runs, places]
    values = np.ma.masked_invalid(
        [np.interp(places, curve[:, 0], curve[:, 1], np.nan, np.nan) for curve in curves]
    )
    counts = values.count(axis=0)
    factors = np.array([student_factor(count - 1) if count > 1 else 0 for count in counts])
    columns = {
        "places": places,
        "values": values.mean(axis=0),
        "reach": factors * np.ma.filled(values.std(axis=0, ddof=1), 0) / np.sqrt(counts),
        "counts": counts,
        "extent": [values.min(), values.max()],
    }
    return {name: [rounded(each) for each in column] for name, column in columns.items()}


def _standing(curve: Array) -> Array:
    """Of [points, 2], without what a crash has undone."""
    later_least = np.minimum.accumulate(curve[::-1, 0])[::-1]
    return np.asarray(curve[curve[:, 0] <= later_least])


def _name(group: Sequence[str]) -> str:
    return " + ".join(group) if len(group) < 4 else f"{group[0]} + {len(group) - 1} more"
