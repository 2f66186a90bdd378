"""Legal-action masks: where envs put them, and the forms that Gymnasium's `sample(mask)` takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sparring.data.layout import Array
from sparring.data.spaces import pick
from sparring.data.spec import GameSpec, Leaf
from sparring.errors import InputError

MASK = "action_mask"


def find_mask(observation: Any, info: Any = None) -> Any:
    """The mask in an observation, else that in an info, else None."""
    for place in (observation, info):
        if isinstance(place, dict | Mapping) and MASK in place:  # The test for dict is the quicker.
            return place[MASK]
    return None


def part_of_mask(mask: Any, leaf: Leaf) -> Any:
    """A leaf's own part of an env's mask. None leaves every value legal."""
    try:
        return None if mask is None else pick(mask, leaf)
    except (LookupError, TypeError) as error:
        if leaf.points_at and not leaf.mask_by_button and isinstance(error, KeyError):
            return None  # Its empty slots are all the mask that a pointer needs.
        raise InputError(f"the {MASK} has no entry for {leaf.name}") from None


def check_masks(role: GameSpec, masks: Mapping[str, Array]) -> None:
    """Of acting seats: [S, elements, values]. A label's waits until its button is drawn."""
    for leaf in role.actions:
        if leaf.button is not None or (mask := masks.get(leaf.name)) is None:
            continue
        # A product, since `any` is slow along a short axis.
        if not (mask.reshape(-1, mask.shape[2]) @ np.ones(mask.shape[2], bool)).all():
            raise InputError(f"the mask of {leaf.name} leaves an acting seat no legal action")


def can_be_masked(spec: GameSpec) -> bool:
    return any(leaf.discrete for leaf in spec.actions)


def observes_mask(spec: GameSpec) -> bool:
    return any(leaf.path[:1] == (MASK,) for leaf in spec.observations)


def with_masks(spec: GameSpec, in_info: bool) -> GameSpec:
    """The spec of one role, with its discrete actions masked if its observation or its info has a mask."""
    if not (can_be_masked(spec) and (in_info or observes_mask(spec))):
        for leaf in spec.actions:
            if leaf.mask_by_button and leaf.discrete:
                raise InputError(
                    f"{leaf.name} has mask_by_button, but the game gives no mask: "
                    f"put an {MASK} in its observation or in the info of its reset"
                )
        return spec
    others = tuple(leaf for leaf in spec.observations if leaf.path[:1] != (MASK,))
    actions = tuple(leaf.model_copy(update={"masked": leaf.discrete}) for leaf in spec.actions)
    # A network needs some input, so a mask that is all there is to see stays an observation too.
    return spec.model_copy(update={"observations": others or spec.observations, "actions": actions})


def pad_mask(leaf: Leaf, mask: Any) -> Array:
    """An env's mask in the leaf's `offered_mask_shape`. None leaves every value legal.

    The env gives one array for each element, nested like the leaf's shape or end to end. With
    `mask_by_button` it gives one such mask for each value of the button.
    """
    padded = np.zeros(leaf.offered_mask_shape, bool)
    real = np.arange(padded.shape[-1]) < np.array(leaf.sizes)[:, None]
    try:
        if leaf.mask_by_button and mask is not None:
            if isinstance(mask, Mapping):
                raise TypeError
            for rows, part in zip(padded, mask, strict=True):
                rows[real] = _joined(leaf, part)
        else:
            padded[..., real] = _joined(leaf, mask)
    except LookupError, TypeError, ValueError:
        raise InputError(_wrong_form(leaf)) from None
    return padded


def unpad_mask(leaf: Leaf, padded: Array) -> Any:
    """The inverse of `pad_mask`."""
    if padded.ndim == 3:
        each = tuple(unpad_mask(leaf, rows) for rows in padded)
        return each if leaf.shape else np.stack(each)
    rows: list[Any] = [row[:size].astype(np.int8) for row, size in zip(padded, leaf.sizes, strict=True)]
    for length in reversed(leaf.shape):
        rows = [tuple(rows[first : first + length]) for first in range(0, len(rows), length)]
    return rows[0]


def _wrong_form(leaf: Leaf) -> str:
    usual = f"an entry for each value; its sizes are {list(leaf.sizes)}"
    if leaf.mask_by_button:
        return f"the mask of {leaf.name} must be {len(leaf.used)} masks, one for each button, with {usual}"
    advice = "" if leaf.button is None else ". One mask for each button needs mask_by_button=True"
    return f"the mask of {leaf.name} must have {usual}{advice}"


def _joined(leaf: Leaf, mask: Any) -> Any:
    if mask is None:
        return True
    if isinstance(mask, np.ndarray) and mask.shape == leaf.shape and set(leaf.sizes) == {2}:
        # MultiBinary's form: 0 or 1 forces an element, and 2 leaves it free.
        return np.stack([mask != 1, mask != 0], axis=-1).ravel()
    if len(mask) == sum(leaf.sizes) and np.ndim(mask[0]) == 0:
        return mask
    rows = [mask]
    for _ in leaf.shape:
        rows = [row for group in rows for row in group]
    if [np.shape(row) for row in rows] != [(size,) for size in leaf.sizes]:
        raise ValueError
    return np.concatenate(rows)
