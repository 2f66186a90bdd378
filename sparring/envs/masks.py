"""Legal-action masks, from the forms that Gymnasium's `sample(mask)` takes."""

from typing import Any

import numpy as np

from sparring.data.layout import Array
from sparring.data.spec import Leaf
from sparring.errors import InputError


def pad_mask(leaf: Leaf, mask: Any) -> Array:
    """One array for each element, nested like the leaf's shape, as [elements, values]."""
    rows = [mask]
    for _ in leaf.shape:
        rows = [row for group in rows for row in group]
    if [np.shape(row) for row in rows] != [(size,) for size in leaf.sizes]:
        raise InputError(
            f"the mask of {leaf.name} must have an entry for each value; its sizes are {list(leaf.sizes)}"
        )
    padded = np.zeros(leaf.mask_shape, bool)
    for element, row in enumerate(rows):
        padded[element, : len(row)] = row
    return padded
