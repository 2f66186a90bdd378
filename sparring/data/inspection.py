"""Checks a record's rows before a batch is cut from them. Until then, only its header has been read."""

import numpy as np

from sparring.data.layout import BOOTSTRAP, STATE, STEP, TERMINAL, Array, Layout, Rows
from sparring.data.spec import GameSpec, Leaf


class Inspection:
    """What passes can be indexed safely. Any number may still be NaN, which the trainer survives."""

    def __init__(self, spec: GameSpec, layout: Layout, longest: int) -> None:
        self._layout, self._longest = layout, longest
        # By role number.
        self._actions, self._observations = (
            [[leaf for leaf in getattr(role, kind) if leaf.discrete] for role in spec.by_role().values()]
            for kind in ("actions", "observations")
        )

    def steps_of(self, rows: Rows) -> Array | None:
        """The indices of the step rows, unless the rows are anything but whole unrolls."""
        columns, state_rows = self._layout.columns(rows), self._layout.state_rows
        kinds = columns["kind"].copy()
        steps, closes = (kinds == STEP).nonzero()[0], (kinds - 1 < TERMINAL).nonzero()[0]
        if not len(closes) or closes[-1] != len(rows) - 1:
            return None
        starts = np.concatenate(([0], closes[:-1] + 1))
        lengths = closes - starts - state_rows
        if not (lengths.min() > 0 and lengths.max() <= self._longest and lengths.sum() == len(steps)):
            return None
        if state_rows and (kinds[starts[:, None] + np.arange(state_rows)] != STATE).any():
            return None
        edges = closes[kinds[closes] == BOOTSTRAP]
        return steps if self._are_values_known(columns, steps, edges) else None

    def _are_values_known(self, columns: Array, steps: Array, edges: Array) -> bool:
        by_role = [(steps, edges)]
        if (count := len(self._actions)) > 1:
            roles = columns["role"]
            if roles[steps].max() >= count or (roles[steps] != roles[steps + 1]).any():
                return False
            by_role = [(steps[roles[steps] == each], edges[roles[edges] == each]) for each in range(count)]
        for (own, own_edges), actions, observations in zip(
            by_role, self._actions, self._observations, strict=True
        ):
            for leaf in actions:  # As unsigned numbers, negative ones are too large.
                unsigned = f"u{columns[leaf.name].itemsize}"
                if (columns[leaf.name].copy().view(unsigned).take(own, axis=0) >= leaf.sizes).any():
                    return False
            for leaf in observations:
                if len(outside_space(leaf, columns[leaf.name][np.concatenate([own, own_edges])])):
                    return False
        return True


def outside_space(leaf: Leaf, values: Array) -> Array:
    """Those of a discrete observation's [B, *shape] values that its space does not have."""
    flat = values.reshape(len(values), leaf.elements)
    return np.asarray(flat[(flat < leaf.starts) | (flat >= np.add(leaf.starts, leaf.sizes))])
