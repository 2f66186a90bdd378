"""The symmetry that a goose's own frame leaves over. This source is pasted into exports.

The frame undoes shifts and turns of the board, and its reflection too if a rival is to one side. But when all
rivals are straight ahead or behind, right and left are alike, and the frame just takes the right.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from sparring.games.geese.features import (
    ACTION_LEAF,
    CHANNELS,
    FACTS,
    FACTS_LEAF,
    MOVE_FIELDS,
    WINDOW_LEAF,
    Array,
    window_cells,
)

_IN_LINE = 5  # A fact's byte for an offset of 0.


def mirrored_views(observations: Any, masks: Any) -> list[tuple[dict[str, Array], Any]]:
    """One view: what B geese would see on the board reflected about their lines of travel."""
    facts, windows = observations[FACTS_LEAF].copy(), observations[WINDOW_LEAF].copy()
    named = facts.view(FACTS)[:, 0]
    changes = ((named["rival_aside"] == _IN_LINE) | (named["rival_alive"] == 0)).all(1)
    if changes.any():
        named[changes] = _mirrored_facts(named[changes])
        places = windows.reshape(len(windows), -1, CHANNELS)
        opposite = _opposite_places("board" if windows.ndim == 4 else "diamond")[named["upright"][changes]]
        places[changes] = np.take_along_axis(places[changes], opposite[..., None], 1)

    def restore(logits: Any) -> dict[str, Array]:
        """[B, 1, actions], or a codec's [1, actions]."""
        own = logits[ACTION_LEAF]
        rows = own.reshape(len(changes), -1)
        return {ACTION_LEAF: np.where(changes[:, None], rows[:, [0, 3, 2, 1]], rows).reshape(own.shape)}

    return [({FACTS_LEAF: facts, WINDOW_LEAF: windows}, restore)]


def _mirrored_facts(facts: Array) -> Array:
    for name in MOVE_FIELDS:
        facts[name] = facts[name][..., [0, 2, 1]]
    # What is absent stays 0. Food that is there cannot be five cells away along both axes.
    alive, has_food = facts["rival_alive"], facts["food_ahead"] + facts["food_aside"] > 0
    facts["rival_facing_aside"] = alive * (2 - facts["rival_facing_aside"])
    for name, present in (("rival_tail_aside", alive), ("food_aside", has_food), ("tail_aside", 1)):
        facts[name] = present * (2 * _IN_LINE - facts[name])
    return facts


@lru_cache(maxsize=None)
def _opposite_places(view: str) -> Array:
    """[upright, place in the window] the place that shows the same cell once the sides are swapped."""
    cells = window_cells(view)[[1, 0], :, 0]
    return (cells[:, 1, :, None] == cells[:, 0, None, :]).argmax(2)
