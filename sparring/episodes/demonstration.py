"""What one seat saw and did in one episode."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparring.data.inspection import outside_space
from sparring.data.labels import draw_labels
from sparring.data.layout import MAX_MAGNITUDE, Array, Layout, Rows, mask_column, used_column
from sparring.data.spec import GameSpec, Leaf
from sparring.data.turn import Arrays

NO_LABEL = -1


@dataclass(frozen=True)
class Demonstration:
    """Its arrays are by leaf name, over the seat's T decisions."""

    role: str
    observations: Arrays  # [T, *shape]
    masks: Arrays  # As the game offered them.
    actions: Arrays  # [T, elements] as in a Decision, or NO_LABEL.

    @classmethod
    def of(cls, role: str, decisions: Sequence[tuple[Arrays, ...]]) -> Demonstration:
        """From each decision's observations, masks and actions, as batches of one."""
        parts = (
            {name: np.concatenate([each[name] for each in part]) for name in part[0]}
            for part in zip(*decisions, strict=True)
        )
        return cls(role, *parts)

    def to_rows(self, role: GameSpec, layout: Layout, heed_masks: bool) -> Rows:
        """A label stays only where it was a legal choice among several. Raises ValueError on a misfit."""
        count = len(next(iter(self.observations.values()), ()))
        columns = layout.columns(rows := layout.allocate(count))
        for leaf in role.observations:
            columns[leaf.name] = values = _checked(self.observations, leaf, (count, *leaf.shape))
            if leaf.discrete and len(wrong := outside_space(leaf, values)):
                raise ValueError(f"{leaf.name} holds {wrong[0]}, which is outside its space")
        offered = {
            leaf.name: _checked(self.masks, leaf, (count, *leaf.offered_mask_shape)).astype(bool)
            for leaf in role.actions
            if leaf.masked and heed_masks
        }

        def replay(leaf: Leaf, legal: Array | None) -> tuple[Array, Array]:
            actions = _checked(self.actions, leaf, (count, leaf.elements))
            if leaf.discrete and ((actions < NO_LABEL) | (actions >= leaf.sizes)).any():
                raise ValueError(f"{leaf.name} holds a value that is outside its space")
            return actions.astype(columns.dtype[leaf.name].base), np.zeros((count, leaf.heads))

        decision = draw_labels(role, self.observations, offered, replay, strict=False)
        for leaf in role.actions:
            actions, counts = decision.actions[leaf.name], np.ones((count, 1), bool)
            if leaf.button is not None:
                # Without its button, nobody knows whether a label counted, or among what it was chosen.
                pressed = decision.actions[role.button_of(leaf).name] != NO_LABEL
                counts = pressed & decision.used[leaf.name][:, None]
                columns[used_column(leaf)] = counts[:, 0]
            if leaf.restricted:
                columns[mask_column(leaf)] = decision.masks.get(leaf.name, True)
                legal = columns[mask_column(leaf)]
                taken = np.take_along_axis(legal, actions.clip(0)[..., None], 2)[..., 0]
                counts = counts & taken & (legal.sum(axis=2) > 1)
            columns[leaf.name] = np.where(counts, actions, NO_LABEL) if leaf.discrete else actions
        return rows


def _checked(arrays: Arrays, leaf: Leaf, shape: tuple[int, ...]) -> Array:
    if (found := arrays.get(leaf.name)) is None or found.shape != shape:
        was = "nothing" if found is None else f"the shape {found.shape}"
        raise ValueError(f"it has {was} for {leaf.name}, where this game needs {shape}")
    if found.dtype.kind not in "biuf":
        raise ValueError(f"{leaf.name} holds no numbers")
    if found.dtype.kind == "f" and not (np.abs(found) < np.float32(MAX_MAGNITUDE)).all():
        raise ValueError(f"{leaf.name} holds NaN or infinity")
    return found
