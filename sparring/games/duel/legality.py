"""What a hero may do. The masks and the rules ask the same questions, so they cannot disagree."""

from sparring import Array
from sparring.games.compiling import kernel, part
from sparring.games.duel.constants import (
    ATTACK,
    AXIS_VALUES,
    BASE,
    CENTRE,
    FIRST_SKILL,
    HERO,
    LEASH,
    MOVE,
    NONE,
    SKILLS,
    TOWER,
    UNITS,
)
from sparring.games.duel.heroes import DASH, SKILL_TABLE, STRIKE, STUNNED
from sparring.games.duel.state import Record
from sparring.games.duel.terrain import forbidden, within

_LOOK_AHEAD = 0.3  # Half a step.


@part
def free_to_act(unit: Record) -> bool:
    return bool(unit.hp > 0 and unit.statuses[STUNNED] == 0)


@part
def may_head(hero: Record, axis: int, value: int) -> bool:
    """Whether this value of `move` leads along its axis to open ground."""
    if value == CENTRE:
        return True
    ahead = _LOOK_AHEAD if value > CENTRE else -_LOOK_AHEAD
    return not forbidden(hero.x + ahead * (1 - axis), hero.y + ahead * axis)


@part
def open_to_attack(enemy: Record, slot: int) -> bool:
    unit = enemy.units[slot]
    return bool(unit.seen and not unit.sheltered and (slot != BASE or enemy.units[TOWER].hp <= 0))


@part
def may_attack(side: Record, enemy: Record, slot: int) -> bool:
    return open_to_attack(enemy, slot) and within(side.units[HERO], enemy.units[slot], LEASH)


@part
def skill_ready(side: Record, index: int) -> bool:
    skill = SKILL_TABLE[side.hero, index]
    return bool(side.level >= skill.level and side.cooldowns[index] == 0 and side.mana >= skill.mana)


@part
def may_cast_at(side: Record, enemy: Record, index: int, slot: int) -> bool:
    skill = SKILL_TABLE[side.hero, index]
    if slot >= TOWER or (skill.heroes_only and slot != HERO):
        return False
    return open_to_attack(enemy, slot) and within(side.units[HERO], enemy.units[slot], skill.range)


@part
def _mask_skill(
    side: Record, enemy: Record, index: int, moves: Array, offsets: Array, targets: Array
) -> bool:
    """Says whether the skill is legal. A label that it ignores keeps one value, and so gets no gradient."""
    button, form = FIRST_SKILL + index, SKILL_TABLE[side.hero, index].form
    for axis in range(2):
        for value in range(AXIS_VALUES):
            moves[button, axis, value] = moves[MOVE, axis, value] if form == DASH else value == CENTRE
            offsets[button, axis, value] = value == CENTRE or (form != DASH and form != STRIKE)
    if form == DASH:
        targets[button, 0, BASE] = True  # The one slot that is always filled.
        return True
    legal = False
    for slot in range(TOWER):
        targets[button, 0, slot] = may_cast_at(side, enemy, index, slot)
        legal |= targets[button, 0, slot]
    return legal


@kernel
def write_masks(sides: Array, buttons: Array, moves: Array, offsets: Array, targets: Array) -> None:
    """For [N, 2] sides. The masks are a BatchEnv's with games and seats as one axis, and come cleared."""
    for seat in range(len(buttons)):
        side, enemy = sides[seat // 2, seat % 2], sides[seat // 2, 1 - seat % 2]
        hero = side.units[HERO]
        buttons[seat, 0, NONE] = True
        if not free_to_act(hero):
            continue
        buttons[seat, 0, MOVE] = True
        for axis in range(2):
            back, forth = may_head(hero, axis, 0), may_head(hero, axis, AXIS_VALUES - 1)
            for value in range(AXIS_VALUES):
                moves[seat, MOVE, axis, value] = value == CENTRE or (back if value < CENTRE else forth)
        for slot in range(UNITS):
            targets[seat, ATTACK, 0, slot] = may_attack(side, enemy, slot)
            buttons[seat, 0, ATTACK] |= targets[seat, ATTACK, 0, slot]
        for index in range(SKILLS):
            if skill_ready(side, index):
                legal = _mask_skill(side, enemy, index, moves[seat], offsets[seat], targets[seat])
                buttons[seat, 0, FIRST_SKILL + index] = legal
