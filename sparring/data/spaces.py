"""Gymnasium's nested spaces and values, to and from flat lists of leaves."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from sparring.data.layout import Array
from sparring.data.spec import GameSpec, Leaf
from sparring.data.structure import find_button
from sparring.data.structured_spaces import Board, Label, PerCell, Pointer, Units, bounds_of
from sparring.errors import InputError

MAX_DISCRETE_VALUES = 1 << 16
Root = Literal["observation", "action"]


def describe(
    observation_space: spaces.Space[Any],
    action_space: spaces.Space[Any],
    *,
    seats: int = 1,
    masked: bool = False,
) -> GameSpec:
    """The spec of a game whose seats all have these spaces.

    Args:
        masked: whether it says which values of its discrete actions are legal.
    """
    actions = tuple(
        leaf.model_copy(update={"masked": leaf.discrete}) if masked else leaf
        for leaf in _leaves(action_space, "action", ())
    )
    return GameSpec(
        observations=tuple(_leaves(observation_space, "observation", ())),
        actions=tuple(
            leaf if leaf.button is None else _with_use(leaf, pick(action_space, leaf), actions)
            for leaf in actions
        ),
        seats=seats,
    )


def _with_use(label: Leaf, space: Label, actions: Sequence[Leaf]) -> Leaf:
    button = find_button(label, actions)
    values = _values_of(button)
    used_by = values if space.used_by is None else space.used_by
    if strays := [value for value in used_by if value not in values]:
        raise InputError(
            f"{label.name} is used_by {strays[0]!r}, but {button.name} goes from {values[0]} to {values[-1]}"
        )
    return label.model_copy(update={"used": tuple(value in used_by for value in values)})


def _values_of(button: Leaf) -> range:
    first = button.starts[0] if button.starts else 0
    return range(first, first + button.sizes[0])


def _leaves(space: spaces.Space[Any], root: Root, path: tuple[str | int, ...]) -> Iterator[Leaf]:
    if isinstance(space, spaces.Dict) and len(space) and all(isinstance(key, str) for key in space):
        for key in sorted(space):  # Sorted, so that the order in which a game lists them does not matter.
            yield from _leaves(space[key], root, (*path, key))
    elif isinstance(space, spaces.Tuple) and len(space):
        for position, part in enumerate(space):
            yield from _leaves(part, root, (*path, position))
    else:
        yield _leaf(space, Leaf(root=root, path=path, shape=(), dtype=""))


def _leaf(space: spaces.Space[Any], place: Leaf) -> Leaf:
    def refuse(advice: str) -> InputError:
        return InputError(f"{place.name} has the unsupported space {space}: {advice}")

    if not isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary):
        advice = "use Box, Discrete, MultiDiscrete or MultiBinary, or a Tuple or text-keyed Dict of them"
        if place.root == "observation" and place.path:
            advice += "; or leave it out, with a factory that applies gymnasium.wrappers.FilterObservation"
        raise refuse(advice)
    shape = space.shape or ()
    if 0 in shape:
        raise refuse("it has no elements")

    def each(value: Any) -> list[Any]:
        return list(np.broadcast_to(value, shape).ravel().tolist())

    details: dict[str, Any] = {}
    if isinstance(space, spaces.Discrete):
        details = {"sizes": each(space.n), "starts": each(space.start)}
    elif isinstance(space, spaces.MultiDiscrete):
        details = {"sizes": each(space.nvec), "starts": each(space.start)}
    elif place.root == "action" and isinstance(space, spaces.MultiBinary):
        details = {"sizes": each(2), "starts": each(0)}
    elif place.root == "action" and isinstance(space, spaces.Box):
        if np.dtype(space.dtype).kind != "f":
            raise refuse("use MultiDiscrete for whole-numbered actions")
        details = {"low": each(space.low), "high": each(space.high)}
    if isinstance(space, PerCell):  # Its head is no larger on a larger board.
        details["cells_of"] = space.at
    elif sum(details.get("sizes", ())) > MAX_DISCRETE_VALUES:
        raise refuse(f"it has more than {MAX_DISCRETE_VALUES:,} values")
    if isinstance(space, Units):
        details["units"] = True
    if isinstance(space, Board):
        details["board"] = True
    if isinstance(space, Pointer):
        details["points_at"] = space.at
    if isinstance(space, Label):
        details["button"] = (
            space.button if isinstance(space.button, tuple) else (*place.path[:-1], space.button)
        )
        details["masked"] = details["mask_by_button"] = space.mask_by_button
    return Leaf(root=place.root, path=place.path, shape=shape, dtype=np.dtype(space.dtype).name, **details)


def space_of(leaves: Sequence[Leaf]) -> spaces.Space[Any]:
    """The inverse of `describe`. Leaves keep no bounds of observations, so those are their types' own."""

    def wrapped(nested: Any) -> spaces.Space[Any]:
        if isinstance(nested, dict):
            return spaces.Dict({key: wrapped(part) for key, part in nested.items()})
        if isinstance(nested, tuple):
            return spaces.Tuple(map(wrapped, nested))
        return (
            _space_of_leaf(nested) if nested.button is None else _label(nested, find_button(nested, leaves))
        )

    return wrapped(nest(leaves, leaves))


def _label(leaf: Leaf, button: Leaf) -> Label:
    return Label(
        _space_of_leaf(leaf),
        button=button.path[-1] if button.path[:-1] == leaf.path[:-1] else button.path,
        used_by=compress(_values_of(button), leaf.used),
        mask_by_button=leaf.mask_by_button,
    )


def _space_of_leaf(leaf: Leaf) -> spaces.Space[Any]:
    dtype: Any = np.dtype(leaf.dtype)
    if leaf.units:
        return Units(leaf.shape[0], leaf.shape[1], dtype)
    if leaf.board:
        return Board(leaf.shape[0], leaf.shape[1], leaf.shape[2], dtype)
    if leaf.cells_of is not None:
        rows, columns = leaf.shape
        return PerCell(rows, columns, leaf.sizes[0], at=leaf.cells_of, start=leaf.starts[0], dtype=dtype)
    if leaf.points_at:
        return Pointer(leaf.sizes[0], at=list(leaf.points_at), start=leaf.starts[0])
    if leaf.discrete and not leaf.shape:
        return spaces.Discrete(leaf.sizes[0], start=leaf.starts[0])
    if leaf.discrete:
        sizes, starts = np.reshape([leaf.sizes, leaf.starts], (2, *leaf.shape))
        return spaces.MultiDiscrete(sizes, dtype, start=starts)
    if leaf.low:
        low, high = (np.array(bound, dtype).reshape(leaf.shape) for bound in (leaf.low, leaf.high))
        return spaces.Box(low, high, leaf.shape, dtype)
    return spaces.Box(*bounds_of(dtype), leaf.shape, dtype)


def pick(nested: Any, leaf: Leaf) -> Any:
    for key in leaf.path:
        nested = nested[key]
    return nested


def pick_checked(nested: Any, leaf: Leaf) -> Array:
    """Like `pick`, but refuses what NumPy would silently broadcast or round."""
    try:
        value = np.asarray(pick(nested, leaf))
        stored = value.astype(leaf.dtype)
    except LookupError, TypeError, ValueError:
        raise InputError(f"{leaf.name} is missing, or is not an array of numbers") from None
    if value.shape != leaf.shape:
        raise InputError(f"{leaf.name} has shape {value.shape}, but its space has {leaf.shape}")
    if stored.dtype.kind != "f" and not np.array_equal(stored, value):
        raise InputError(f"{leaf.name} holds {value.dtype} values that its space's {leaf.dtype} cannot")
    return stored


def nest(leaves: Sequence[Leaf], values: Sequence[Any], depth: int = 0) -> Any:
    """Builds the dicts and tuples around one value for each leaf."""
    if len(leaves[0].path) == depth:
        return values[0]
    groups: dict[str | int, tuple[list[Leaf], list[Any]]] = {}
    for leaf, value in zip(leaves, values, strict=True):
        group = groups.setdefault(leaf.path[depth], ([], []))
        group[0].append(leaf)
        group[1].append(value)
    parts = {key: nest(*group, depth + 1) for key, group in groups.items()}
    return parts if isinstance(leaves[0].path[depth], str) else tuple(parts.values())


def one_by_one(leaves: Sequence[Leaf], batches: Sequence[Array]) -> list[Any]:
    """Turns [N, *shape] arrays, one for each leaf, into N actions as a single env takes them."""
    columns = [
        # A Discrete action is a NumPy integer, as `sample` gives it, and a Box of shape () is an array.
        list(batch) if leaf.discrete or leaf.shape else [batch[i, ...] for i in range(len(batch))]
        for leaf, batch in zip(leaves, batches, strict=True)
    ]
    if not leaves[0].path:
        return columns[0]
    return [nest(leaves, values) for values in zip(*columns, strict=True)]
