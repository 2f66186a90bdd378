"""Gymnasium spaces that also say what they mean: unit lists, boards, actions on them, and labels."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces

from sparring.data.spec import Keys
from sparring.errors import InputError

Key = str | int


class Units(spaces.Box):
    """An observation with one row for each unit, in any order.

    A slot whose first feature is 0 is empty, and the rest of its row is ignored. The bounds are by default
    those of `dtype`.
    """

    def __init__(
        self, slots: int, features: int, dtype: Any = np.float32, *, low: Any = None, high: Any = None
    ) -> None:
        least, most = bounds_of(np.dtype(dtype))
        super().__init__(
            least if low is None else low, most if high is None else high, (slots, features), dtype
        )

    def __repr__(self) -> str:
        return f"Units({self.shape[0]}, {self.shape[1]}, {self.dtype})"


class Pointer(spaces.Discrete):
    """An action that picks one unit: its value, less `start`, is a slot that is not empty.

    Args:
        slots: of all the lists together.
        at: the observation's key of a `Units` space, or a tuple of keys that leads to a nested one. With a
            list of those, the slots are counted through them in that order.
    """

    def __init__(self, slots: int, *, at: Key | Keys | list[Key | Keys], start: int = 0) -> None:
        super().__init__(slots, start=start)
        each = at if isinstance(at, list) else [at]
        if not each:
            raise InputError("a Pointer needs a unit list to point at")
        self.at = tuple(keys if isinstance(keys, tuple) else (keys,) for keys in each)

    def __repr__(self) -> str:
        at = [keys[0] if len(keys) == 1 else keys for keys in self.at]
        return f"Pointer({self.n}, at={at}{f', start={self.start}' if self.start else ''})"


class Board(spaces.Box):
    """An observation of shape (rows, columns, channels).

    A cell whose first channel is 0 is padding, and the rest of it is ignored. The bounds are by default those
    of `dtype`.
    """

    def __init__(
        self,
        rows: int,
        columns: int,
        channels: int,
        dtype: Any = np.float32,
        *,
        low: Any = None,
        high: Any = None,
    ) -> None:
        least, most = bounds_of(np.dtype(dtype))
        super().__init__(
            least if low is None else low, most if high is None else high, (rows, columns, channels), dtype
        )

    def __repr__(self) -> str:
        return f"Board({', '.join(map(str, self.shape))}, {self.dtype})"


class PerCell(spaces.MultiDiscrete):
    """An action that picks one of `values` for every cell of a board.

    Args:
        at: the observation's key of a `Board` space, or a tuple of keys that leads to a nested one.
    """

    def __init__(
        self, rows: int, columns: int, values: int, *, at: Key | Keys, start: int = 0, dtype: Any = np.int64
    ) -> None:
        super().__init__(np.full((rows, columns), values), dtype, start=np.full((rows, columns), start))
        self.at = at if isinstance(at, tuple) else (at,)

    def __repr__(self) -> str:
        at = self.at[0] if len(self.at) == 1 else self.at
        return f"PerCell({self.shape[0]}, {self.shape[1]}, {self.nvec.flat[0]}, at={at!r})"


class Label(spaces.Space[Any]):
    """An action that only some values of a button use. It is a space of the same kind as `space`.

    Args:
        space: a Discrete, Pointer, MultiDiscrete, PerCell, MultiBinary or Box.
        button: the key of a Discrete beside this label, or a tuple of keys from the action's root to one.
        used_by: the button's values, as the env gets them, with which this label counts. By default all.
        mask_by_button: the env gives this label one mask for each of the button's values.
    """

    def __new__(cls, space: Any = None, *_: Any, **__: Any) -> Label:
        if cls is not Label:  # Copying and unpickling name the kind themselves.
            return super().__new__(cls)
        for plain, labelled in _KINDS.items():
            if isinstance(space, plain):
                return super().__new__(labelled)
        raise InputError(f"a Label takes a Discrete, Pointer, MultiDiscrete, MultiBinary or Box, not {space}")

    def __init__(
        self,
        space: spaces.Space[Any],
        *,
        button: Key | Keys,
        used_by: int | Iterable[int] | None = None,
        mask_by_button: bool = False,
    ) -> None:
        vars(self).update(vars(deepcopy(space)))
        if used_by is not None and not isinstance(used_by, Iterable):
            used_by = [used_by]
        self.button = button
        self.used_by = None if used_by is None else tuple(used_by)
        self.mask_by_button = mask_by_button

    def __repr__(self) -> str:
        used_by = "" if self.used_by is None else f", used_by={list(self.used_by)}"
        by_button = ", mask_by_button=True" if self.mask_by_button else ""
        return f"Label({super().__repr__()}, button={self.button!r}{used_by}{by_button})"


class _PointerLabel(Label, Pointer): ...


class _PerCellLabel(Label, PerCell): ...


class _DiscreteLabel(Label, spaces.Discrete): ...


class _MultiDiscreteLabel(Label, spaces.MultiDiscrete): ...


class _MultiBinaryLabel(Label, spaces.MultiBinary): ...


class _BoxLabel(Label, spaces.Box): ...


_KINDS: dict[type, type[Label]] = {
    Pointer: _PointerLabel,
    PerCell: _PerCellLabel,
    spaces.Discrete: _DiscreteLabel,
    spaces.MultiDiscrete: _MultiDiscreteLabel,
    spaces.MultiBinary: _MultiBinaryLabel,
    spaces.Box: _BoxLabel,
}


def bounds_of(dtype: np.dtype[Any]) -> tuple[float, float]:
    if dtype.kind in "iu":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return (0, 1) if dtype.kind == "b" else (-np.inf, np.inf)
