"""What passes between a game's process and its owner. After the greeting, each message is one record.

The owner sends the settings and a seed as JSON, then orders, and an empty message at the end. The game sends
its spec as JSON, the outcome of its reset, and then that of each order. The infos of a game that is over
follow its outcome, as JSON.
"""

from itertools import accumulate, pairwise, starmap

import numpy as np

from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.envs.batch_env import BatchEnv

# The first byte of what a game sends. A refusal is the text of an InputError.
FINE, REFUSAL = b"+", b"-"
# The first byte of an order. The actions follow, or the game's phase.
STEP, STAGGER = b">", b"~"
# Starting may take as long as so many steps, and so may staggering.
STEPS_TO_START = 10


def outcome_arrays(env: BatchEnv) -> dict[str, Array]:
    """All that a step fills, each with the games as its first axis."""
    keyed = {
        f"{kind} {name}": array
        for kind in ("observations", "final_observations", "masks")
        for name, array in getattr(env, kind).items()
    }
    plain = ("acting", "rewards", "terminated", "truncated", "over", "ranks")
    return keyed | {name: getattr(env, name) for name in plain}


def outcome_parts(env: BatchEnv, game: int) -> list[tuple[memoryview, slice]]:
    """The bytes of one game in each of those arrays, and where an outcome holds them."""
    rows = [array[game : game + 1].reshape(-1).view(np.uint8).data for array in outcome_arrays(env).values()]
    edges = accumulate(map(len, rows), initial=0)
    return list(zip(rows, starmap(slice, pairwise(edges)), strict=True))


def actions_dtype(spec: GameSpec) -> np.dtype[np.void]:
    return np.dtype([(leaf.name, leaf.dtype, (spec.seats, *leaf.shape)) for leaf in spec.actions], align=True)
