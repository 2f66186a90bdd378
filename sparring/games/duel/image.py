"""The small map around each hero."""

import numpy as np

from sparring import Array
from sparring.games.compiling import kernel, part
from sparring.games.duel.constants import (
    BODY,
    BUSHES,
    FIRST_MINION,
    HALF_LENGTH,
    HALF_WIDTH,
    HERO,
    ROCKS,
    SKILLS,
    UNITS,
)
from sparring.games.duel.spec import ALLY_MARK, FOE_MARK, IMAGE_CELL, IMAGE_SIDE, RIVAL_MARK, THREAT_MARK
from sparring.games.duel.state import Record

_PHASES = 3  # The ground is drawn for the hero's position to the nearest third of a cell.
_GRAIN = IMAGE_CELL / _PHASES
_CHANNELS, _MARKS = 3, 2
_ROW_BYTES = IMAGE_SIDE * _CHANNELS


def _draw_ground() -> Array:
    """[fine rows, phases, cells × channels], in which each row of any image is one run of bytes."""

    def centres(half: float) -> Array:
        count = round(2 * half / _GRAIN) + IMAGE_SIDE * _PHASES
        return np.arange(count + -count % _PHASES) * _GRAIN - half - (IMAGE_SIDE - 1) / 2 * IMAGE_CELL

    x, y = np.meshgrid(centres(HALF_LENGTH), centres(HALF_WIDTH))

    def inside(circles: Array, margin: float) -> Array:
        return np.asarray(np.any([np.hypot(x - cx, y - cy) < r + margin for cx, cy, r in circles], axis=0))

    walls = (abs(x) > HALF_LENGTH - BODY) | (abs(y) > HALF_WIDTH - BODY)
    ground = np.stack([walls | inside(ROCKS, BODY), inside(BUSHES, 0), np.zeros_like(walls)], -1)
    by_phase = ground.reshape(len(ground), -1, _PHASES, _CHANNELS).swapaxes(1, 2)
    return np.ascontiguousarray(by_phase.reshape(len(ground), _PHASES, -1) * np.uint8(255))


_GROUND = _draw_ground()


@part
def _mark(image: Array, hero: Record, x: float, y: float, mark: int) -> None:
    column, row = (x - hero.x) / IMAGE_CELL + IMAGE_SIDE / 2, (y - hero.y) / IMAGE_CELL + IMAGE_SIDE / 2
    if 0 <= column < IMAGE_SIDE and 0 <= row < IMAGE_SIDE:
        image[int(row), int(column) * _CHANNELS + _MARKS] = mark


@kernel
def draw_images(sides: Array, images: Array) -> None:
    """For [N, 2] sides, into [N, 2, rows, columns × channels]."""
    for game in range(len(sides)):
        for seat in range(2):
            side, enemy, image = sides[game, seat], sides[game, 1 - seat], images[game, seat]
            hero = side.units[HERO]
            left, top = int((hero.x + HALF_LENGTH) / _GRAIN + 0.5), int((hero.y + HALF_WIDTH) / _GRAIN + 0.5)
            for row in range(IMAGE_SIDE):
                run = _GROUND[top + row * _PHASES, left % _PHASES, left // _PHASES * _CHANNELS :]
                for byte in range(_ROW_BYTES):
                    image[row, byte] = run[byte]
            # From the lowest mark to the highest, so that the highest stays.
            for slot in range(FIRST_MINION, UNITS):
                if side.units[slot].hp > 0:
                    _mark(image, hero, side.units[slot].x, side.units[slot].y, ALLY_MARK)
            for slot in range(FIRST_MINION, UNITS):
                if enemy.units[slot].seen:
                    _mark(image, hero, -enemy.units[slot].x, enemy.units[slot].y, FOE_MARK)
            for index in range(SKILLS):
                if enemy.shots[index].seen:
                    _mark(image, hero, -enemy.shots[index].x, enemy.shots[index].y, THREAT_MARK)
            if enemy.units[HERO].seen:
                _mark(image, hero, -enemy.units[HERO].x, enemy.units[HERO].y, RIVAL_MARK)
