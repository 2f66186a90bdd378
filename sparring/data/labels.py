"""Actions of several labels: the button is drawn first, and decides which others count and what is legal."""

from collections.abc import Callable

import numpy as np

from sparring.data.layout import Array
from sparring.data.spec import GameSpec, Leaf
from sparring.data.turn import Arrays, Decision
from sparring.errors import InputError

# From a leaf and its legal values [S, elements, values], or None for all, to actions [S, elements] and their
# log-probabilities [S, heads].
Draw = Callable[[Leaf, Array | None], tuple[Array, Array]]


def draw_labels(
    role: GameSpec, observations: Arrays, offered: Arrays, draw: Draw, strict: bool = True
) -> Decision:
    """A label that its button does not use is 0, with a log-probability of 0.

    Args:
        offered: the env's masks.
        strict: refuse a choice among no values. Otherwise it falls on any, with no gradient.
    """
    actions: dict[str, Array] = {}
    log_probs, masks, used = {}, {}, {}
    for leaf in sorted(role.actions, key=lambda leaf: leaf.button is not None):
        name, legal = leaf.name, offered.get(leaf.name)
        if leaf.button is not None:
            pressed = actions[role.button_of(leaf).name][:, 0]
            used[name] = np.array(leaf.used)[pressed]
            if legal is not None and leaf.mask_by_button:
                legal = legal[np.arange(len(pressed)), pressed]
        if leaf.points_at:
            filled = filled_slots(role, leaf, observations)
            legal = filled if legal is None else legal & filled
        if legal is not None:
            masks[name] = legal
            if strict and (leaf.points_at or leaf.button is not None):
                _check_choice(role, leaf, legal, actions)
        actions[name], log_probs[name] = draw(leaf, legal)
        if name in used:
            counts = used[name][:, None]
            actions[name], log_probs[name] = actions[name] * counts, log_probs[name] * counts
    joined = [log_probs[leaf.name] for leaf in role.actions]
    return Decision(actions, joined[0] if len(joined) == 1 else np.concatenate(joined, axis=1), masks, used)


def filled_slots(role: GameSpec, pointer: Leaf, observations: Arrays) -> Array:
    """[S, 1, slots]"""
    lists = [observations[leaf.name][:, None, :, 0] != 0 for leaf in role.lists_of(pointer)]
    return np.concatenate(lists, axis=2)


def _check_choice(role: GameSpec, leaf: Leaf, legal: Array, actions: Arrays) -> None:
    if (some := legal @ np.ones(legal.shape[2], bool)).all():
        return
    if leaf.button is None:
        raise InputError(f"{leaf.name} has no filled and legal slot to point at; make it a label of a button")
    button = role.button_of(leaf)
    pressed = actions[button.name][~some.all(axis=1), 0]
    if len(stuck := pressed[np.array(leaf.used)[pressed]]):
        raise InputError(
            f"{button.name}={stuck[0] + button.starts[0]} is legal and uses {leaf.name}, which has no legal "
            "value then; mask that button"
        )


def draw_uniformly(
    role: GameSpec, observations: Arrays, offered: Arrays, random: np.random.Generator
) -> Decision:
    """Over the legal values, or over -1 to 1, which spans a bounded Box."""
    seats = len(next(iter(observations.values())))

    def draw(leaf: Leaf, mask: Array | None) -> tuple[Array, Array]:
        if not leaf.discrete:
            return random.uniform(-1, 1, (seats, leaf.elements)), np.full(
                (seats, 1), -leaf.elements * np.log(2)
            )
        exists = np.arange(max(leaf.sizes)) < np.array(leaf.sizes)[:, None]
        legal = np.broadcast_to(exists if mask is None else exists & mask, (seats, *leaf.mask_shape))
        chosen = np.where(legal, random.random(legal.shape), -1).argmax(axis=2)
        return chosen, -np.log(np.maximum(legal.sum(axis=2), 1))

    return draw_labels(role, observations, offered, draw)
