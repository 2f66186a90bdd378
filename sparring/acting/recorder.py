"""Fills an unroll for each seat, with array operations over all seats at once."""

import numpy as np

from sparring.acting.seats import Seats
from sparring.data.inspection import outside_space
from sparring.data.layout import (
    BOOTSTRAP,
    STATE,
    TERMINAL,
    Array,
    Layout,
    Rows,
    advice_column,
    mask_column,
    used_column,
)
from sparring.data.spec import GameSpec
from sparring.data.turn import Decision, Turn
from sparring.errors import InputError


class Recorder:
    """A step is complete only at its seat's next decision or end, so it collects every reward until then."""

    def __init__(
        self, spec: GameSpec, seats: int, length: int, state_width: int, taught: bool = False
    ) -> None:
        self.stamp = 0  # Of the weights that decide now.
        self._layout = Layout(spec, state_width, taught)
        self._length = length
        self._roles = list(spec.by_role())
        self._actions = {role: part.actions for role, part in spec.by_role().items()}
        self._discrete = {
            role: [leaf for leaf in part.observations if leaf.discrete]
            for role, part in spec.by_role().items()
        }
        self._newest = self._layout.allocate(seats)
        self._newest_columns = self._layout.columns(self._newest)
        # Seat s has its steps from _first[s], after its state. _next[s] is its first free row, and _last[s]
        # is for closing.
        state_rows = self._layout.state_rows
        self._rows = self._layout.allocate(seats * (stride := state_rows + length + 1))
        self._columns = self._layout.columns(self._rows)
        self._columns.reshape(seats, stride)["kind"][:, :state_rows] = STATE
        self._first = np.arange(seats) * stride + state_rows
        self._next = self._first.copy()
        # The first unrolls differ in length, so that they do not all leave at once ever after.
        self._staggered = self._first + length - np.arange(seats) * length // seats
        self._last = self._staggered.copy()
        self._complete: list[Rows] = []
        self._steps = self._abandoned = 0

    def record_decision(self, turn: Turn, decision: Decision) -> None:
        assert decision.log_probs is not None
        seats = turn.seats
        newest, columns = self._newest[: len(seats)], self._newest_columns[: len(seats)]
        for name, values in (*turn.observations.items(), *decision.actions.items()):
            columns[name] = values
        for leaf in self._actions[turn.role]:
            if leaf.restricted:
                columns[mask_column(leaf)] = decision.masks.get(leaf.name, True)
            if leaf.button is not None:
                columns[used_column(leaf)] = decision.used.get(leaf.name, True)
            if decision.advice:
                columns[advice_column(leaf)] = decision.advice[leaf.name]
        columns["log_prob"][:, : decision.log_probs.shape[1]] = decision.log_probs
        columns["stamp"], columns["role"] = self.stamp, self._roles.index(turn.role)
        places = self._next[seats]
        self._rows[places] = newest
        if len(full := (places == self._last[seats]).nonzero()[0]):
            # This decision's row closes the old unroll and opens the new one.
            self._close(seats[full], BOOTSTRAP)
            places[full] = first = self._first[seats[full]]
            self._rows[first] = newest[full]
            self._last[seats[full]] = first + self._length
        if decision.states is not None:
            opening = places == self._first[seats]
            self._layout.write_states(self._rows, places[opening], decision.states[opening])
        self._next[seats] = places + 1
        self._steps += len(seats)

    def record_outcome(self, seats: Seats) -> None:
        # For a seat with no open unroll this hits the row before its first, which holds no step.
        self._columns["reward"][self._next - 1] += seats.rewards
        ended = (seats.terminated | seats.truncated).nonzero()[0]
        if not len(ended := ended[self._next[ended] > self._first[ended]]):
            return
        closing = self._next[ended]
        self._rows[closing] = self._rows[closing - 1]
        for number, role in enumerate(self._roles):
            own = ended[seats.role_numbers[ended] == number]
            for name, values in seats.final_observations[role].items():
                self._columns[name][self._next[own]] = values[own]
            for leaf in self._discrete[role]:  # No policy has looked at these, as it has at all others.
                seen = seats.final_observations[role][leaf.name][own[~seats.terminated[own]]]
                if len(wrong := outside_space(leaf, seen)):
                    raise InputError(f"{leaf.name} holds {wrong[0]}, which is outside its space")
        self._close(ended, np.where(seats.terminated[ended], TERMINAL, BOOTSTRAP))
        if 2 * len(ended) > seats.count:  # A shared time limit would put them all in phase again.
            self._last[ended] = self._staggered[ended]

    def cut(self, seats: Array | None = None) -> int:
        """Closes the seats' unrolls before their newest step, whose outcome will never be known.

        Returns how many steps that leaves out.
        """
        seats = np.arange(len(self._first)) if seats is None else seats
        seats = seats[self._next[seats] > self._first[seats]]
        self._next[seats] -= 1
        if len(longer := seats[self._next[seats] > self._first[seats]]):
            self._close(longer, BOOTSTRAP)
        return len(seats)

    def abandon(self, seats: Array) -> None:
        self._abandoned += self.cut(seats)

    def take_abandoned_count(self) -> int:
        steps, self._abandoned = self._abandoned, 0
        return steps

    def take_complete(self) -> list[Rows]:
        complete, self._complete = self._complete, []
        return complete

    def take_step_count(self) -> int:
        """Steps begun since the last call."""
        steps, self._steps = self._steps, 0
        return steps

    def open_steps(self) -> int:
        return int((self._next - self._first).sum())

    def _close(self, seats: Array, kind: Array | int) -> None:
        first, closing = self._first[seats] - self._layout.state_rows, self._next[seats]
        self._columns["kind"][closing] = kind
        counts = closing - first + 1
        ends = counts.cumsum()
        self._complete.append(self._rows.take(np.arange(ends[-1]) + (first - ends + counts).repeat(counts)))
        self._next[seats] = self._first[seats]
