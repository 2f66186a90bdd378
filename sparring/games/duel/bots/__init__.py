"""The duel's scripted players: one brain, in three styles."""

import numpy as np

from sparring import Actor, Array, BatchEnv, Decision, Turn
from sparring.games.duel.bots.brain import decide
from sparring.games.duel.bots.styles import STYLES
from sparring.games.duel.bots.view import BUTTON, MIND, MOVE_X, OFFSET_X, TARGET
from sparring.games.duel.spec import (
    ALLIES_LEAF,
    BUTTON_LEAF,
    FOES_LEAF,
    MOVE_LEAF,
    OFFSET_LEAF,
    RIVAL_LEAF,
    SHOTS_LEAF,
    STATE_LEAF,
    TARGET_LEAF,
    named,
)

_SEEN = (STATE_LEAF, RIVAL_LEAF, FOES_LEAF, ALLIES_LEAF, SHOTS_LEAF)
_COLUMNS = {
    BUTTON_LEAF: slice(BUTTON, MOVE_X),
    MOVE_LEAF: slice(MOVE_X, OFFSET_X),
    OFFSET_LEAF: slice(OFFSET_X, TARGET),
    TARGET_LEAF: slice(TARGET, None),
}


class Bot:
    """It holds no env, so it knows only what its Turns have shown."""

    def __init__(self, styles: Array, seats: int, seeds: np.random.SeedSequence) -> None:
        """`styles` has a STYLE for each hero, or for each seat and hero."""
        self._styles = np.broadcast_to(styles, (seats, styles.shape[-1]))
        self._minds = np.zeros(seats, MIND)
        self._minds["stream"] = seeds.generate_state(seats, np.uint64)[:, None]

    def decide(self, turn: Turn) -> Decision:
        # One type and layout, so that the kernel is compiled once.
        seen = [named(leaf, np.array(turn.observations[leaf], np.int16, order="C")) for leaf in _SEEN]
        masks = [
            np.array(turn.masks[leaf], bool, order="C") for leaf in (BUTTON_LEAF, MOVE_LEAF, TARGET_LEAF)
        ]
        seats, first = turn.seats.astype(np.int64), turn.first.astype(bool)
        actions = np.zeros((len(seats), TARGET + 1), np.int64)
        decide(self._styles, self._minds, seats, first, actions, *seen, *masks)
        return Decision({leaf: actions[:, columns] for leaf, columns in _COLUMNS.items()})


def make_bot(name: str, env: BatchEnv, seeds: np.random.SeedSequence) -> Actor:
    return Bot(STYLES[name], env.games * env.spec.seats, seeds)
