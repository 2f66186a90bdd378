"""Unrolls as rows of named columns.

An unroll of L steps is L + 1 rows. The last one closes it: it holds the next observation, and says whether
the episode terminated there. Unrolls lie end to end, so joining, cutting and storing them are plain copies.
A recurrent policy's unroll starts with a few more rows, which hold its state in place of a step's columns.
"""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.config.schema import Config
from sparring.data.spec import GameSpec, Leaf

Array = NDArray[Any]
# Opaque rows, which NumPy moves with memcpy. It would copy structured ones field by field.
Rows = NDArray[np.void]

# The `kind` column. A time limit closes with BOOTSTRAP, like an unroll's edge: the future still has value.
STEP, BOOTSTRAP, TERMINAL, STATE = 0, 1, 2, 3

# Anything larger overflows fp32 when squared, so it counts as non-finite.
MAX_MAGNITUDE = 1e18


def stamp_of(incarnation: int, version: int) -> int:
    """Orders weights. Those of a later learner are newer than all before, even after a rollback."""
    return incarnation << 40 | version


def version_of(stamp: int) -> int:
    return stamp & ((1 << 40) - 1)


def mask_column(leaf: Leaf) -> str:
    return f"mask of {leaf.name}"


def used_column(leaf: Leaf) -> str:
    return f"use of {leaf.name}"


def advice_column(leaf: Leaf) -> str:
    return f"advice on {leaf.name}"


def _action_type(leaf: Leaf) -> str:
    if leaf.cells_of is not None and leaf.sizes[0] <= 128:
        return "int8"
    return "int32" if leaf.discrete else "float32"


def _role_dtype(role: GameSpec, heads: int, taught: bool) -> np.dtype[np.void]:
    fields: list[tuple[str, str, tuple[int, ...]]] = [
        ("stamp", "int64", ()),
        ("reward", "float32", (len(role.reward_terms),)),
        ("log_prob", "float32", (heads,)),
        ("kind", "uint8", ()),
        ("role", "uint16", ()),
        *((mask_column(leaf), "bool", leaf.mask_shape) for leaf in role.actions if leaf.restricted),
        *((used_column(leaf), "bool", ()) for leaf in role.actions if leaf.button is not None),
        # Actions as sampled: indices from 0, or Gaussian draws before they are fitted into the Box.
        *((leaf.name, _action_type(leaf), (leaf.elements,)) for leaf in role.actions),
        *((leaf.name, leaf.dtype, leaf.shape) for leaf in role.observations),
    ]
    for leaf in role.actions if taught else ():
        kind = ("float16", leaf.mask_shape) if leaf.discrete else ("float32", (leaf.elements, 2))
        fields.append((advice_column(leaf), *kind))
    return np.dtype(fields, align=True)


class Layout:
    """The columns of different roles overlap, so a row is only as long as the largest role needs."""

    def __init__(self, spec: GameSpec, state_width: int = 0, taught: bool = False) -> None:
        roles = spec.by_role().values()
        dtypes = [_role_dtype(role, max(role.heads for role in roles), taught) for role in roles]
        fields = {name: field for dtype in dtypes for name, field in (dtype.fields or {}).items()}
        self.row_bytes = max(dtype.itemsize for dtype in dtypes)
        self.dtype = np.dtype(
            {
                "names": list(fields),
                "formats": [field[0] for field in fields.values()],
                "offsets": [field[1] for field in fields.values()],
                "itemsize": self.row_bytes,
            }
        )
        self._opaque = np.dtype((np.void, self.row_bytes))
        self.state_width = state_width
        self._state_offset = fields["role"][1] + fields["role"][0].itemsize
        self.state_rows = -(-4 * state_width // (self.row_bytes - self._state_offset))
        places = [(name, field[0].base.str, field[0].shape, field[1]) for name, field in fields.items()]
        self.fingerprint = zlib.crc32(repr((places, self.row_bytes, state_width)).encode())
        # By role number: what the env gives that can be NaN.
        self._float_columns = [
            (number, name)
            for number, role in enumerate(roles)
            for name in (*(leaf.name for leaf in role.observations), "reward")
            if self.dtype[name].base.kind == "f"
        ]

    @classmethod
    def of(cls, config: Config, spec: GameSpec) -> Layout:
        return cls(spec, config.net.state_width, taught=bool(config.learner.teacher))

    def allocate(self, count: int) -> Rows:
        return np.zeros(count, self._opaque)

    def from_bytes(self, data: bytes | memoryview) -> Rows:
        return np.frombuffer(data, self._opaque)

    def columns(self, rows: Rows) -> Array:
        """A view to index by column name."""
        return rows.view(self.dtype)

    def count_steps(self, rows: Rows) -> int:
        return int(np.count_nonzero(self.columns(rows)["kind"] == STEP))

    def write_states(self, rows: Rows, first_steps: Array, states: Array) -> None:
        """Puts [U, state width] before the rows of the unrolls' first steps."""
        room = self._state_room(rows)
        packed = np.zeros((len(states), self.state_rows * room.shape[1]), np.uint8)
        packed[:, : 4 * self.state_width] = states.view(np.uint8)
        room[self._rows_before(first_steps)] = packed.reshape(len(states), self.state_rows, room.shape[1])

    def read_states(self, rows: Rows, first_steps: Array) -> Array:
        packed = self._state_room(rows)[self._rows_before(first_steps)].reshape(len(first_steps), -1)
        return packed[:, : 4 * self.state_width].copy().view(np.float32)

    def drop_non_finite(self, rows: Rows) -> tuple[Rows, str | None]:
        """Removes each unroll in which the env gave NaN or infinity, and names a column that held one."""
        columns = self.columns(rows)
        spoiled, culprit = np.zeros(len(rows), bool), None
        for role, name in self._float_columns:
            with np.errstate(invalid="ignore"):  # A state's bytes can be any float.
                sound = np.abs(columns[name]) < np.float32(MAX_MAGNITUDE)
            if not sound.all():
                # What a game shows after it has terminated is never used, and may be anything.
                unsound = ~sound.reshape(len(rows), -1).all(axis=1) & (columns["kind"] <= BOOTSTRAP)
                unsound &= columns["role"] == role
                spoiled |= unsound
                culprit = name if unsound.any() else culprit
        if culprit is None:
            return rows, None
        closes = self._closes(rows)
        unroll = closes.cumsum() - closes
        return rows[~np.isin(unroll, unroll[spoiled])], culprit

    def split(self, rows: Rows, limit: int) -> list[Rows]:
        """Cuts between unrolls, into pieces of at most `limit` rows. No single unroll may be longer."""
        if len(rows) <= limit:
            return [rows]
        ends = np.flatnonzero(self._closes(rows)) + 1
        pieces, start = [], 0
        while start < len(rows):
            stop = ends[np.searchsorted(ends, start + limit, side="right") - 1]
            pieces.append(rows[start:stop])
            start = stop
        return pieces

    def _closes(self, rows: Rows) -> Array:
        kinds = self.columns(rows)["kind"]
        return np.asarray((kinds == BOOTSTRAP) | (kinds == TERMINAL))

    def _state_room(self, rows: Rows) -> Array:
        return rows.view(np.uint8).reshape(len(rows), -1)[:, self._state_offset :]

    def _rows_before(self, first_steps: Array) -> Array:
        return np.asarray(first_steps[:, None] + np.arange(-self.state_rows, 0))
