"""The duel as a BatchEnv."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sparring import Array, BatchEnv
from sparring.games.duel.constants import (
    AXIS_VALUES,
    BUTTONS,
    CENTRE,
    FIRST_MINION,
    FIRST_SKILL,
    STEPS_PER_S,
    TOWER,
)
from sparring.games.duel.heroes import HEROES
from sparring.games.duel.image import draw_images
from sparring.games.duel.legality import write_masks
from sparring.games.duel.observing import write_records
from sparring.games.duel.rules import advance, prepare
from sparring.games.duel.spec import (
    ALLIES_LEAF,
    BUTTON_LEAF,
    FOES_LEAF,
    IMAGE_LEAF,
    IMAGE_SIDE,
    MOVE_LEAF,
    OFFSET_LEAF,
    RIVAL_LEAF,
    SHOTS_LEAF,
    STATE_LEAF,
    TARGET_LEAF,
    describe,
    named,
    pinned_heroes,
)
from sparring.games.duel.state import SIDE

_STAGGER_STEPS = 1200  # The first starts are spread over about one episode of early training.
_ACTION_LEAVES = (BUTTON_LEAF, MOVE_LEAF, OFFSET_LEAF, TARGET_LEAF)
_RECORD_LEAVES = (STATE_LEAF, RIVAL_LEAF, FOES_LEAF, ALLIES_LEAF, SHOTS_LEAF)
_TARGET_NAMES = ("rival", *(f"minion {slot}" for slot in range(FIRST_MINION, TOWER)), "tower", "base")


class Duel(BatchEnv):
    """Each seat sees and acts in its own frame, with its base on the left.

    Attributes:
        sides: [N, 2] SIDE, the whole state.
    """

    frames_per_s = STEPS_PER_S

    def __init__(self, games: int, heroes: Any = "random", **unknown: Any) -> None:
        super().__init__(describe(heroes, **unknown), games)
        self.sides = np.zeros((games, 2), SIDE)
        self._share_begun = 1.0  # The games after these wait, as ended ones, for their first episode.
        self._pinned_heroes = pinned_heroes(heroes)
        self._action_shapes = {leaf.name: (games, 2, *leaf.shape) for leaf in self.spec.actions}
        self._records = [named(leaf, self.observations[leaf]) for leaf in _RECORD_LEAVES]
        self._images = self.observations[IMAGE_LEAF].reshape(games, 2, IMAGE_SIDE, -1)
        self._seat_masks = [
            self.masks[leaf].reshape(-1, *self.masks[leaf].shape[2:]) for leaf in _ACTION_LEAVES
        ]

    def reset(self, seeds: np.random.SeedSequence) -> None:
        self.sides.view(np.uint8).fill(0)
        self.sides["stream"] = seeds.generate_state(2 * self.games, np.uint64).reshape(-1, 2, 1)
        self.sides["pinned_hero"], self.sides["ended"] = self._pinned_heroes, True
        for array in (self.rewards, self.terminated, self.over):
            array.fill(0)
        self._share_begun = 1.0
        self.observe(restarts=True)

    def stagger(self) -> None:
        self.sides["ended"], self.acting[:], self._share_begun = True, False, 0.0

    def step(self, actions: Mapping[str, Array]) -> None:
        # One type and shape, so that the kernel is compiled once and stays inside the arrays.
        buttons, moves, offsets, targets = (
            np.ascontiguousarray(actions[leaf], np.int64).reshape(self._action_shapes[leaf])
            for leaf in _ACTION_LEAVES
        )
        self.rewards.fill(0)
        self.over.fill(False)
        advance(self.sides, buttons, moves, offsets, targets, self.rewards, self.over, self.ranks)
        self.terminated[:] = self.over[:, None]
        self._share_begun = min(1.0, self._share_begun + 1 / _STAGGER_STEPS)
        self.observe(self.restarts)

    def observe(self, restarts: bool = False) -> None:
        """Brings sight, `acting`, the observations and the masks up to date with `sides`."""
        prepare(self.sides[: self.stagger_phases.searchsorted(self._share_begun)], restarts, self.acting)
        for array in (*(self.observations[leaf] for leaf in _RECORD_LEAVES), *self._seat_masks):
            array.fill(0)
        write_records(self.sides, *self._records)
        draw_images(self.sides, self._images)
        write_masks(self.sides, *self._seat_masks)

    def action_names(self, leaf: str, seat: int) -> dict[int, str]:
        if leaf == BUTTON_LEAF:
            hero = HEROES[self.sides["hero"][divmod(seat, 2)]]
            return dict(enumerate((*BUTTONS[:FIRST_SKILL], *(skill.name for skill in hero.skills))))
        if leaf == TARGET_LEAF:
            return dict(enumerate(_TARGET_NAMES))
        return {value: f"{value - CENTRE:+d}" if value != CENTRE else "0" for value in range(AXIS_VALUES)}

    def scene(self, game: int) -> Any:
        from sparring.games.duel.scene import scene

        return scene(self.sides[game])
