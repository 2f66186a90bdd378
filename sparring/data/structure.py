"""Refuses a spec whose unit lists, boards, pointers, labels or reward terms do not fit together."""

from collections.abc import Iterable

from sparring.data.spec import GameSpec, Keys, Leaf
from sparring.errors import InputError


def check_structure(spec: GameSpec) -> None:
    for leaf in spec.observations:
        if leaf.points_at or leaf.button is not None or leaf.used or leaf.mask_by_button:
            raise InputError(f"{leaf.name} is an observation, and only an action can be a pointer or a label")
        if leaf.units and (len(leaf.shape) != 2 or leaf.discrete):
            raise InputError(
                f"{leaf.name} is a unit list, so it must be a Box of shape (slots, features), not "
                + ("a discrete space" if leaf.discrete else f"of shape {leaf.shape}")
            )
        if leaf.cells_of is not None:
            raise InputError(f"{leaf.name} is an observation, and only an action can be chosen per cell")
        if leaf.board and (len(leaf.shape) != 3 or leaf.discrete):
            raise InputError(
                f"{leaf.name} is a board, so it must be a Box of shape (rows, columns, channels)"
            )
    for leaf in spec.actions:
        if leaf.units or leaf.board:
            kind = "unit list" if leaf.units else "board"
            raise InputError(f"{leaf.name} is an action, and only an observation can be a {kind}")
        if leaf.cells_of is not None:
            _check_per_cell(leaf, [other for other in spec.observations if other.role == leaf.role])
        if leaf.points_at:
            _check_pointer(leaf, [other for other in spec.observations if other.role == leaf.role])
        if leaf.button is not None:
            _check_label(leaf, find_button(leaf, spec.actions))
        elif leaf.used or leaf.mask_by_button:
            raise InputError(f"{leaf.name} has `used` or `mask_by_button`, so it must name its `button`")
    _check_reward_terms(spec.reward_terms)


def find_button(label: Leaf, actions: Iterable[Leaf]) -> Leaf:
    """The action that a label names, if that can be a button."""
    assert label.button is not None
    own = {leaf.path: leaf for leaf in actions if leaf.role == label.role}
    if (button := own.get(label.button)) is None:
        choices = [leaf for leaf in own.values() if _is_one_choice(leaf) and leaf.button is None]
        raise InputError(
            f"the button of {label.name} is {_name(label, label.button)}, which does not exist; "
            + (f"name one of {_names(choices)}" if choices else "add a Discrete action of that name")
        )
    if not _is_one_choice(button):
        raise InputError(f"the button of {label.name} is {button.name}, which must be a single Discrete")
    if button.button is not None:
        raise InputError(
            f"the button of {label.name} is {button.name}, which is a label itself; "
            "name a Discrete that depends on no other action"
        )
    return button


def _check_label(label: Leaf, button: Leaf) -> None:
    if len(label.used) != button.sizes[0]:
        raise InputError(
            f"`used` of {label.name} has {len(label.used)} entries; "
            f"give one for each of the {button.sizes[0]} values of {button.name}"
        )
    if not any(label.used):
        raise InputError(f"no value of {button.name} uses {label.name}; name those that do, or remove it")
    if label.mask_by_button and not label.discrete:
        raise InputError(f"{label.name} is continuous and can have no mask; remove its mask_by_button")
    if label.mask_by_button and not label.masked:
        raise InputError(f"{label.name} has mask_by_button, so it must be `masked` too")


def _check_pointer(pointer: Leaf, observations: list[Leaf]) -> None:
    if not _is_one_choice(pointer):
        raise InputError(f"{pointer.name} points at units, so it must be a single Discrete")
    lists = {leaf.path: leaf for leaf in observations if leaf.units}
    for path in pointer.points_at:
        if path not in lists:
            exists = any(leaf.path == path for leaf in observations)
            raise InputError(
                f"{pointer.name} points at {_name(observations[0], path)}, which "
                + ("is no unit list; declare it as Units" if exists else "does not exist")
                + (f"; the unit lists are {_names(lists.values())}" if lists else "")
            )
        if pointer.points_at.count(path) > 1:
            raise InputError(f"{pointer.name} points at {lists[path].name} twice; name each list once")
    targets = [lists[path] for path in pointer.points_at]
    if pointer.sizes[0] != (slots := sum(leaf.shape[0] for leaf in targets)):
        raise InputError(
            f"{pointer.name} has {pointer.sizes[0]} values; give it {slots}, "
            f"one for each slot of {_names(targets)}"
        )


def _check_per_cell(action: Leaf, observations: list[Leaf]) -> None:
    assert action.cells_of is not None
    boards = {leaf.path: leaf for leaf in observations if leaf.board}
    if (board := boards.get(action.cells_of)) is None:
        exists = any(leaf.path == action.cells_of for leaf in observations)
        raise InputError(
            f"{action.name} is for the cells of {_name(observations[0], action.cells_of)}, which "
            + ("is no board; declare it as a Board" if exists else "does not exist")
            + (f"; the boards are {_names(boards.values())}" if boards else "")
        )
    if action.shape != board.shape[:2]:
        raise InputError(
            f"{action.name} has shape {action.shape}; give it {board.shape[:2]}, the cells of {board.name}"
        )
    if len(action.sizes) != action.elements or len({*action.sizes}) != 1 or len({*action.starts}) != 1:
        raise InputError(f"{action.name} must be discrete, with the same values for every cell")


def _check_reward_terms(terms: tuple[str, ...]) -> None:
    if not terms:
        raise InputError("the game lists no reward terms; name at least one")
    for term in terms:
        if not term or "." in term:
            raise InputError(f"the reward term {term!r} needs a name without dots, for reward.weights.NAME")
        if terms.count(term) > 1:
            raise InputError(f"the reward term {term!r} is listed twice")


def _is_one_choice(leaf: Leaf) -> bool:
    return leaf.discrete and not leaf.shape


def _name(beside: Leaf, path: Keys) -> str:
    return Leaf(root=beside.root, role=beside.role, path=path, shape=(), dtype="").name


def _names(leaves: Iterable[Leaf]) -> str:
    return ", ".join(leaf.name for leaf in leaves)
