"""One seat's decision in the game's own terms, cut to what a page can show."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sparring.arena.page import rounded
from sparring.data.layout import Array
from sparring.data.spec import Leaf
from sparring.data.turn import Arrays, Decision, Turn
from sparring.envs.actions import ActionDecoder
from sparring.envs.batch_env import BatchEnv

MAX_NUMBERS = 24  # Of a continuous action.
MAX_ELEMENTS = 6  # Of a discrete one.
# Up to this many values keep their rows from step to step. Of more, only the likeliest show.
MAX_OPTIONS, LIKELIEST = 9, 5


def describe_choices(
    env: BatchEnv, turn: Turn, decision: Decision, probabilities: Arrays, row: int
) -> list[dict[str, Any]]:
    """For the turn's `row`th seat. Each has a `label`, and some of these:

    numbers: of a continuous action.
    options: of one element of a discrete action, each [name, probability or None if illegal].
    chosen: the position among those options of the one taken; or without options, its name.
    more: how many numbers or elements were left out after it.
    """
    choices: list[dict[str, Any]] = []
    for leaf in (leaf for leaf in env.spec.actions if leaf.role == turn.role):
        label = leaf.name.removeprefix(leaf.role and f"{leaf.role}.")
        sampled = np.reshape(decision.actions[leaf.name], (-1, leaf.elements))[row]
        if leaf.discrete:
            names = env.action_names(leaf.name, int(turn.seats[row]))
            for element, chosen in enumerate(sampled[:MAX_ELEMENTS].astype(int).tolist()):
                choice: dict[str, Any] = {"chosen": _name(leaf, element, chosen, names)}
                if leaf.name in probabilities:
                    odds = probabilities[leaf.name][row, element, : leaf.sizes[element]]
                    legal = turn.masks[leaf.name][row, element] if leaf.masked else np.ones(len(odds), bool)
                    shown = _worth_showing(odds, legal, chosen, names)
                    options = [
                        (_name(leaf, element, value, names), rounded(odds[value]) if legal[value] else None)
                        for value in shown
                    ]
                    choice = {"options": options, "chosen": shown.index(chosen)}
                choices.append({"label": f"{label}[{element}]" if leaf.shape else label, **choice})
        else:
            numbers = ActionDecoder(leaf)(sampled[None]).ravel()[:MAX_NUMBERS]
            choices.append({"label": label, "numbers": [rounded(number) for number in numbers]})
        if (more := leaf.elements - (MAX_ELEMENTS if leaf.discrete else MAX_NUMBERS)) > 0:
            choices[-1]["more"] = more
    return choices


def _name(leaf: Leaf, element: int, value: int, names: Mapping[int, str]) -> str:
    return str(names.get(value, leaf.starts[element] + value))


def _worth_showing(odds: Array, legal: Array, chosen: int, names: Mapping[int, str]) -> list[int]:
    if len(odds) <= MAX_OPTIONS:
        return [value for value in dict.fromkeys([*names, *range(len(odds))]) if value < len(odds)]
    likeliest = [value for value in np.argsort(-odds, kind="stable")[:LIKELIEST].tolist() if legal[value]]
    return likeliest if chosen in likeliest else [*likeliest[: LIKELIEST - 1], chosen]
