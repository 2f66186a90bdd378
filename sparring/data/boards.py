"""Which observations `net.torus` applies to."""

from sparring.config.schema import Net
from sparring.data.spec import GameSpec, Leaf
from sparring.errors import InputError


def is_board(leaf: Leaf) -> bool:
    """Whether it can be read as (rows, columns, channels)."""
    return len(leaf.shape) == 3 and not leaf.discrete


def check_boards(settings: Net, spec: GameSpec) -> None:
    """Of a whole game: one role with a board is enough."""
    if settings.torus and not any(map(is_board, spec.observations)):
        shapes = ", ".join(f"{leaf.name} is {leaf.shape}" for leaf in spec.observations)
        raise InputError(f"net.torus needs a Box observation of shape (rows, columns, channels); {shapes}")
