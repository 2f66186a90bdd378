"""Which observations the network's settings apply to, and whether the settings fit the game."""

from sparring.config.net import Net
from sparring.config.schema import Config
from sparring.data.spec import GameSpec, Leaf
from sparring.errors import InputError


def is_grid(leaf: Leaf) -> bool:
    """Whether `net.torus` and `net.conv` read it as (rows, columns, channels). A `Board` is not theirs."""
    return len(leaf.shape) == 3 and not leaf.discrete and not leaf.board


def convolved_shape(leaf: Leaf, settings: Net) -> tuple[int, int, int]:
    """What `net.conv` leaves of a board."""
    rows, columns, channels = leaf.shape
    for filters, kernel, stride in settings.conv:
        if kernel > min(rows, columns):
            raise InputError(
                f"net.conv has a kernel of {kernel} where {leaf.name}, of shape {leaf.shape}, has "
                f"{rows} rows and {columns} columns left"
            )
        rows, columns, channels = (rows - kernel) // stride + 1, (columns - kernel) // stride + 1, filters
    return rows, columns, channels


def check_settings(config: Config, spec: GameSpec) -> None:
    """Of a whole game: one role with a board is enough."""
    if config.net.args and not config.net.factory:
        raise InputError("net.args are for a net.factory, and none is set")
    boards = [leaf for leaf in spec.observations if is_grid(leaf)]
    if (config.net.torus or config.net.conv) and not boards:
        key = "net.torus" if config.net.torus else "net.conv"
        shapes = ", ".join(f"{leaf.name} is {leaf.shape}" for leaf in spec.observations)
        hint = "; a Board takes net.board" * any(leaf.board for leaf in spec.observations)
        raise InputError(f"{key} needs a Box observation of shape (rows, columns, channels); {shapes}{hint}")
    for board in boards:
        if config.net.conv and board.height_axis:
            raise InputError(
                f"net.conv takes (rows, columns, channels), but {board.name} is an image of shape "
                f"{board.shape}; move its channels last, or set net.conv=[]"
            )
        convolved_shape(board, config.net)
    if (config.net.transformer or config.net.pairs) and not any(leaf.units for leaf in spec.observations):
        key = "net.transformer" if config.net.transformer else "net.pairs"
        raise InputError(f"{key} needs an observation that is a sparring.Units, and {config.game} has none")
    named = {term: f"reward.weights.{term}" for term in config.reward.weights}
    for name, head in config.net.value_heads.items():
        named |= {term: f"{term} in net.value_heads.{name}" for term in (*head.terms, *head.ends_at)}
    for term, place in named.items():
        if term not in spec.reward_terms:
            known = ", ".join(spec.reward_terms)
            raise InputError(f"{place} names no reward term of {config.game}; it has {known}")
