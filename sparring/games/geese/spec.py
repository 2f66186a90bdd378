"""Hungry Geese's spaces, for the given `game_args`."""

from typing import Any

from sparring import GameSpec, InputError, Leaf
from sparring.games.geese.features import ACTIONS, FACTS, GEESE, window_shape

VIEWS = ("diamond", "board")


def describe(view: str = "diamond", **unknown: Any) -> GameSpec:
    """Refuses `game_args` that the game does not have.

    Args:
        view: `diamond` is the cells near the head. `board` is the whole torus, for `net.torus`.
    """
    if unknown:
        raise InputError(f"geese does not take game_args.{next(iter(unknown))}; it takes view")
    if view not in VIEWS:
        raise InputError(f"game_args.view must be {' or '.join(VIEWS)}, but is {view!r}")
    return GameSpec(
        observations=(
            Leaf(root="observation", path=("facts",), shape=(FACTS.itemsize,), dtype="uint8"),
            Leaf(root="observation", path=("window",), shape=window_shape(view), dtype="uint8"),
        ),
        actions=(
            Leaf(root="action", shape=(), dtype="int64", sizes=(len(ACTIONS),), starts=(0,), masked=True),
        ),
        seats=GEESE,
        reward_terms=("rank",),
    )
