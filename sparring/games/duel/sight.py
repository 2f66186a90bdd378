"""Fog of war: what of a side its enemy sees, and can reach."""

from sparring.games.compiling import part
from sparring.games.duel.constants import BUSH_SIGHT, HERO, KINDS, SKILLS, TOWER, UNITS
from sparring.games.duel.state import Record
from sparring.games.duel.terrain import in_fountain, within


@part
def concealed(unit: Record) -> bool:
    return bool(unit.bush >= 0 and unit.exposed == 0)


@part
def _watched(thing: Record, cover: int, enemy: Record) -> bool:
    """`cover` is the bush that hides the thing, or -1."""
    for slot in range(UNITS):
        watcher = enemy.units[slot]
        if watcher.hp > 0:
            sight = KINDS[watcher.kind].sight if cover < 0 or cover == watcher.bush else BUSH_SIGHT
            if within(thing, watcher, sight):
                return True
    return False


@part
def reveal(side: Record, enemy: Record) -> None:
    hero = side.units[HERO]
    hero.sheltered = in_fountain(hero) and hero.exposed == 0
    for slot in range(UNITS):
        unit = side.units[slot]
        cover = unit.bush if concealed(unit) else -1
        unit.seen = unit.hp > 0 and (slot >= TOWER or _watched(unit, cover, enemy))
    for skill in range(SKILLS):
        shot = side.shots[skill]
        shot.seen = shot.steps > 0 and _watched(shot, -1, enemy)
