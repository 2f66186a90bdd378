"""Lux's spaces, for the given `game_args`."""

from typing import Any

from sparring import GameSpec, InputError, Leaf
from sparring.games.lux.features import CHANNELS, FACTS
from sparring.games.lux.orders import CART_ACTIONS, CITY_ACTIONS, WORKER_ACTIONS
from sparring.games.lux.position import SIDE, SIZES

# What a win, a city tile, a unit, a research point and a unit of fuel are each worth.
REWARD_TERMS = {"win": 1.0, "tiles": 0.1, "units": 0.05, "research": 0.005, "fuel": 0.0001}


def map_sizes(board: Any = SIZES[0], sizes: Any = None, **unknown: Any) -> list[int]:
    """Refuses `game_args` that the game does not have.

    Args:
        board: the side of the padded board.
        sizes: the sides of the maps to draw from. By default, the competition's that fit the board.
    """
    if unknown:
        raise InputError(f"lux does not take game_args.{next(iter(unknown))}; it takes board and sizes")
    if type(board) is not int or not SIZES[0] <= board <= SIDE:
        raise InputError(
            f"game_args.board must be a whole number from {SIZES[0]} to {SIDE}, but is {board!r}"
        )
    if sizes is None:
        return [size for size in SIZES if size <= board]
    listed = list(sizes) if isinstance(sizes, list | tuple) else [sizes]
    if not listed or any(type(size) is not int or size not in SIZES for size in listed):
        raise InputError(f"game_args.sizes must list some of {list(SIZES)}, but is {sizes!r}")
    if max(listed) > board:
        raise InputError(f"game_args.sizes has {max(listed)}, which needs game_args.board={max(listed)}")
    return listed


def describe(board: int = SIZES[0], **others: Any) -> GameSpec:
    map_sizes(board, **others)
    actions = {"cart": CART_ACTIONS, "city": CITY_ACTIONS, "worker": WORKER_ACTIONS}
    return GameSpec(
        observations=(
            Leaf(
                root="observation", path=("board",), shape=(board, board, CHANNELS), dtype="uint8", board=True
            ),
            Leaf(root="observation", path=("facts",), shape=(FACTS,), dtype="uint8"),
        ),
        actions=tuple(
            Leaf(
                root="action",
                path=(key,),
                shape=(board, board),
                dtype="int64",
                sizes=(len(names),) * board**2,
                starts=(0,) * board**2,
                masked=True,
                cells_of=("board",),
            )
            for key, names in actions.items()
        ),
        seats=2,
        reward_terms=tuple(REWARD_TERMS),
    )
