"""Shows a network each symmetric view of an observation, and averages what it says."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sparring.data.layout import Array
    from sparring.data.turn import Arrays
    from sparring.envs.foresight import Restore, Symmetries


class SymmetricViews:
    """The V views of B observations. The first is the observation itself.

    Attributes:
        observations: [V * B, *shape] by leaf name, one view after another.
    """

    def __init__(self, symmetries: Symmetries | None, observations: Arrays, masks: Arrays) -> None:
        others = symmetries(observations, masks) if symmetries else []
        self.count = 1 + len(others)
        self._restores: list[Restore] = [dict, *(restore for _, restore in others)]
        self.observations = joined_rows([observations, *(view for view, _ in others)])

    def mean_values(self, values: Array) -> Array:
        """[B, ...] from [V * B, ...]."""
        return np.asarray(values.reshape(self.count, -1, *values.shape[1:]).mean(0))

    def mean_logits(self, logits: Arrays) -> dict[str, Array]:
        """[B, elements, values] from [V * B, elements, values], by leaf name.

        A mean of logits, unlike one of probabilities, gives the same policy whether the mask comes before it
        or after. So the views need no masks.
        """
        parts = {name: np.split(each, self.count) for name, each in logits.items()}
        restored = [
            restore({name: parts[name][view] for name in logits})
            for view, restore in enumerate(self._restores)
        ]
        return {name: np.mean([each[name] for each in restored], 0) for name in logits}


def seat_by_seat(symmetries: Symmetries, observations: Arrays, masks: Arrays) -> list[tuple[Arrays, Restore]]:
    """For a codec's symmetries, which take a batch of one and restore [elements, values]."""
    by_seat = [symmetries(*each) for each in zip(single_rows(observations), single_rows(masks, observations))]
    if len({len(views) for views in by_seat}) > 1:
        raise ValueError("the codec's symmetries must give every seat the same number of views")
    return [
        (joined_rows([view for view, _ in pairs]), partial(_restore_each, [restore for _, restore in pairs]))
        for pairs in zip(*by_seat)
    ]


def _restore_each(restores: Sequence[Restore], logits: Arrays) -> Arrays:
    rows = [
        restore({name: each[row] for name, each in logits.items()}) for row, restore in enumerate(restores)
    ]
    return {name: np.stack([row[name] for row in rows]) for name in logits}


def single_rows(arrays: Arrays, like: Arrays | None = None) -> list[Arrays]:
    """Batches of one. `like` says how many, where there may be no arrays to tell."""
    count = len(next(iter((like or arrays).values())))
    return [{name: array[row : row + 1] for name, array in arrays.items()} for row in range(count)]


def joined_rows(batches: Sequence[Arrays]) -> Arrays:
    first = batches[0]
    return (
        {name: np.concatenate([each[name] for each in batches]) for name in first} if batches[1:] else first
    )
