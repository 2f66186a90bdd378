"""What passes between a game's process and its owner. After the greeting, each message is one record.

The owner sends the settings and a seed as JSON, then orders, and an empty message at the end. The game sends
its spec as JSON, the outcome of its reset, and then that of each order. The infos of a game that is over
follow its outcome, as JSON.
"""

from collections.abc import Mapping

import numpy as np

from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.envs.batch_env import BatchEnv

# The first byte of what a game sends. A refusal is the text of an InputError.
FINE, REFUSAL = b"+", b"-"
# The first byte of an order. The actions follow, or the game's phase.
STEP, STAGGER = b">", b"~"


def outcome_arrays(env: BatchEnv) -> dict[str, Array]:
    """All that a step fills, each with the games as its first axis."""
    keyed = {
        f"{kind} {name}": array
        for kind in ("observations", "final_observations", "masks")
        for name, array in getattr(env, kind).items()
    }
    plain = ("acting", "rewards", "terminated", "truncated", "over", "ranks")
    return keyed | {name: getattr(env, name) for name in plain}


def outcome_dtype(arrays: Mapping[str, Array]) -> np.dtype[np.void]:
    return np.dtype([(name, array.dtype, array.shape[1:]) for name, array in arrays.items()], align=True)


def actions_dtype(spec: GameSpec) -> np.dtype[np.void]:
    return np.dtype([(leaf.name, leaf.dtype, (spec.seats, *leaf.shape)) for leaf in spec.actions], align=True)
