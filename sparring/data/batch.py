"""What the trainer gets: steps end to end, with no padding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparring.data.layout import BOOTSTRAP, STATE, STEP, TERMINAL, Array, Layout, Rows, mask_column
from sparring.data.spec import GameSpec


@dataclass(frozen=True)
class Batch:
    steps: Array  # [B] rows, indexed by column name.
    ends: Array  # [B] bool: the last step of its unroll within this batch.
    terminated: Array  # [B] bool.
    following: Array  # [U] the row after each end that is no termination, for its observation.
    states: Array | None = None  # [unrolls, state width] at their starts, for a recurrent policy.

    def of_role(self, number: int) -> Batch:
        own = self.steps["role"] == number
        following = _select(self.following, self.following["role"] == number)
        states = None if self.states is None else self.states[own[self.ends]]
        return Batch(_select(self.steps, own), self.ends[own], self.terminated[own], following, states)


def _select(columns: Array, chosen: Array) -> Array:
    return columns.view((np.void, columns.itemsize))[chosen].view(columns.dtype)


def gather(layout: Layout, pieces: Sequence[tuple[Rows, Array]]) -> Batch:
    """Joins pieces, each a record's rows and the indices of a run of its steps.

    A run may stop in the middle of an unroll: the next step's row then serves to close it. With
    recurrent states it must start where an unroll does.
    """
    if not pieces:
        return finished(layout, layout.columns(layout.allocate(0)), [])
    steps = layout.allocate(sum(len(indices) for _, indices in pieces))
    next_kinds, following, states, filled = [], [], [], 0
    for rows, indices in pieces:
        rows.take(indices, out=steps[filled : filled + len(indices)], mode="clip")
        filled += len(indices)
        next_kind = layout.columns(rows)["kind"][indices + 1]
        next_kind[-1] = max(next_kind[-1], BOOTSTRAP)
        next_kinds.append(next_kind)
        following.append(rows.take(indices[next_kind == BOOTSTRAP] + 1))
        if layout.state_rows:
            states.append(
                layout.read_states(rows, indices[layout.columns(rows)["kind"][indices - 1] == STATE])
            )
    kinds = np.concatenate(next_kinds)
    return Batch(
        layout.columns(steps),
        kinds != STEP,
        kinds == TERMINAL,
        layout.columns(np.concatenate(following)),
        np.concatenate(states) if states else None,
    )


def blank_batch(layout: Layout, role: GameSpec) -> Batch:
    """One harmless step, for a learner that has none but must take part in its group's backward pass."""
    steps = layout.columns(layout.allocate(1))
    for leaf in role.observations:
        if leaf.discrete:
            steps[leaf.name] = np.reshape(leaf.starts, leaf.shape)
    for leaf in role.actions:
        if leaf.restricted:
            steps[mask_column(leaf)] = True
    return finished(layout, steps, [1])


def finished(layout: Layout, steps: Array, lengths: Sequence[int]) -> Batch:
    """Of whole episodes of these lengths, so with no state and nothing to follow."""
    ends = np.zeros(len(steps), bool)
    ends[np.cumsum(lengths, dtype=int) - 1] = True
    states = np.zeros((len(lengths), layout.state_width), np.float32) if layout.state_width else None
    return Batch(steps, ends, ends, steps[:0], states)
