"""One seat's decision in the game's own terms: cut to what its card can show, and whole for a drawing."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from sparring.arena.page import rounded
from sparring.data.labels import filled_slots
from sparring.data.layout import Array
from sparring.data.spec import GameSpec, Leaf
from sparring.data.turn import Arrays, Decision, Turn
from sparring.envs.actions import ActionDecoder
from sparring.envs.batch_env import BatchEnv

MAX_NUMBERS = 24  # Of a continuous action.
MAX_ELEMENTS = 6  # Of a discrete one.
MAX_CELLS = 2  # Of one that is chosen per cell. Those with a choice come first.
# Up to this many values keep their rows from step to step. Of more, only the likeliest show.
MAX_OPTIONS, LIKELIEST = 9, 5
_DECIMALS = 4  # Of a probability.


class Move:
    """Of a turn's `row`th seat. Only a policy has `probabilities`."""

    def __init__(
        self, env: BatchEnv, role: GameSpec, turn: Turn, decision: Decision, probabilities: Arrays, row: int
    ) -> None:
        self._env, self._role, self._turn, self._decision = env, role, turn, decision
        self._probabilities, self._row = probabilities, row

    def choices(self) -> list[dict[str, Any]]:
        """For its card. Each has a `label`, and some of these:

        unused: it is a label that the button did not use, or a cell with one legal value.
        idle: it stands in for a cell, where too few have a choice.
        numbers: of a continuous action.
        options: of one element of a discrete action, each [name, probability or why it has none].
        chosen: the position among those options of the one taken; or without options, its name.
        element: it is one of several in its action.
        more: how many numbers or elements were left out after it.
        """
        choices: list[dict[str, Any]] = []
        for leaf in self._role.actions:
            choices += self._discrete(leaf) if leaf.discrete else [self._continuous(leaf)]
            shown = MAX_CELLS if leaf.cells_of is not None else MAX_ELEMENTS if leaf.discrete else MAX_NUMBERS
            if (more := int(self._open(leaf).sum()) - shown) > 0:
                choices[-1]["more"] = more
        return choices

    def actions(self) -> dict[str, dict[str, Any]]:
        """For a drawing, by label. `chosen` and `probabilities` have an entry for each element."""
        actions = {}
        for leaf in self._role.actions:
            chosen = self._sampled(leaf).astype(int).tolist() if leaf.discrete else self._numbers(leaf)
            action: dict[str, Any] = {"used": self._used(leaf), "chosen": chosen}
            if leaf.name in self._probabilities:
                action["probabilities"] = [
                    self._odds(leaf, at).tolist() if is_open else None
                    for at, is_open in enumerate(self._open(leaf))
                ]
            actions[_label(leaf)] = action
        return actions

    def _continuous(self, leaf: Leaf) -> dict[str, Any]:
        taken = {"numbers": self._numbers(leaf)[:MAX_NUMBERS]} if self._used(leaf) else {"unused": True}
        return {"label": _label(leaf), **taken}

    def _discrete(self, leaf: Leaf) -> Iterator[dict[str, Any]]:
        names, is_open, per_cell = self._names(leaf), self._open(leaf), leaf.cells_of is not None
        for element in np.argsort(~is_open, kind="stable")[
            : MAX_CELLS if per_cell else MAX_ELEMENTS
        ].tolist():
            value, used = int(self._sampled(leaf)[element]), self._used(leaf) and is_open[element]
            choice: dict[str, Any] = {"label": _label(leaf)}
            if per_cell and not used:
                yield choice | {"unused": True, "idle": True}
                continue
            if leaf.shape:
                place = list(divmod(element, leaf.shape[1])) if per_cell else [element]
                choice = {"label": f"{_label(leaf)}{place}", "element": True}
            if not used:
                choice["unused"] = True
            if leaf.name in self._probabilities:
                choice |= self._options(leaf, element, value if used else None, names)
            elif used:
                choice["chosen"] = _name(leaf, element, value, names)
            yield choice

    def _options(
        self, leaf: Leaf, element: int, chosen: int | None, names: Mapping[int, str]
    ) -> dict[str, Any]:
        odds = self._odds(leaf, element)
        legal = filled = np.ones(len(odds), bool)
        if leaf.points_at:
            legal = filled = filled_slots(self._role, leaf, self._turn.observations)[self._row, 0]
        if chosen is not None and leaf.name in self._decision.masks:
            legal = self._decision.masks[leaf.name][self._row, element]
        exact = self._probabilities[leaf.name][self._row, element, : len(odds)]
        shown = _worth_showing(exact, legal, chosen, names)
        options = [
            (_name(leaf, element, at, names), odds[at] if legal[at] else "illegal" if filled[at] else "empty")
            for at in shown
        ]
        return {"options": options} if chosen is None else {"options": options, "chosen": shown.index(chosen)}

    def _open(self, leaf: Leaf) -> Array:
        """[elements] false for a board's cells that have no choice, which most of them are."""
        if leaf.cells_of is None or leaf.mask_by_button or leaf.name not in self._turn.masks:
            return np.ones(leaf.elements, bool)
        return np.asarray(self._turn.masks[leaf.name][self._row].sum(1) > 1)

    def _used(self, leaf: Leaf) -> bool:
        """By the spec, since neither a bot nor a policy without masks says."""
        return leaf.button is None or leaf.used[int(self._sampled(self._role.button_of(leaf))[0])]

    def _sampled(self, leaf: Leaf) -> Array:
        return np.asarray(np.reshape(self._decision.actions[leaf.name], (-1, leaf.elements))[self._row])

    def _numbers(self, leaf: Leaf) -> list[float]:
        return [rounded(number) for number in ActionDecoder(leaf)(self._sampled(leaf)[None]).ravel()]

    def _odds(self, leaf: Leaf, element: int) -> Array:
        odds = self._probabilities[leaf.name][self._row, element, : leaf.sizes[element]]
        if leaf.points_at:  # With no unit at all, the softmax is over empty slots.
            odds = np.where(filled_slots(self._role, leaf, self._turn.observations)[self._row, 0], odds, 0)
        return np.asarray(odds.astype(float).round(_DECIMALS))

    def _names(self, leaf: Leaf) -> Mapping[int, str]:
        """A pointer's values that the env does not name go by their slots."""
        names = self._env.action_names(leaf.name, int(self._turn.seats[self._row]))
        slots = [
            f"{_label(units)}[{slot}]" if units.shape[0] > 1 else _label(units)
            for units in (self._role.lists_of(leaf) if leaf.points_at else ())
            for slot in range(units.shape[0])
        ]
        return {**dict(enumerate(slots)), **names}


def _label(leaf: Leaf) -> str:
    return ".".join(map(str, leaf.path)) or leaf.root


def _name(leaf: Leaf, element: int, value: int, names: Mapping[int, str]) -> str:
    return str(names.get(value, leaf.starts[element] + value))


def _worth_showing(odds: Array, legal: Array, chosen: int | None, names: Mapping[int, str]) -> list[int]:
    if len(odds) <= MAX_OPTIONS:
        return [value for value in dict.fromkeys([*names, *range(len(odds))]) if value < len(odds)]
    likeliest = [value for value in np.argsort(-odds, kind="stable")[:LIKELIEST].tolist() if legal[value]]
    return likeliest if chosen is None or chosen in likeliest else [*likeliest[: LIKELIEST - 1], chosen]
