"""When to use a skill, and where to aim it."""

import math

from sparring.games.compiling import part
from sparring.games.duel.bots.judging import MINIONS
from sparring.games.duel.bots.view import BUTTON, MOVE_X, MOVE_Y, OFFSET_X, OFFSET_Y, TARGET, View, units
from sparring.games.duel.constants import (
    AXIS_VALUES,
    BODY,
    CENTRE,
    FIRST_MINION,
    FIRST_SKILL,
    HERO,
    OFFSET_STEP,
    SKILLS,
)
from sparring.games.duel.heroes import BURST, DASH, DASH_SLOT, SHOT, SKILL_TABLE, STRIKE, STUNNED
from sparring.games.duel.spec import SHARE_SCALE
from sparring.games.duel.state import Record
from sparring.games.duel.terrain import length


@part
def press_skill(view: View, index: int, target: int, offset_x: int, offset_y: int) -> None:
    """A dash keeps the `move` that is already written."""
    action = view.action
    action[BUTTON], action[TARGET] = FIRST_SKILL + index, target
    action[OFFSET_X], action[OFFSET_Y] = offset_x, offset_y
    if index == DASH_SLOT and SKILL_TABLE[view.mind.hero, index].form != DASH:
        action[MOVE_X] = action[MOVE_Y] = CENTRE


@part
def _miss(skill: Record, aim_x: float, aim_y: float, x: float, y: float) -> float:
    """By how much a skill that is aimed at one spot misses another, both from my hero."""
    if skill.form == BURST or aim_x * x + aim_y * y <= 0:
        return length(x - aim_x, y - aim_y)
    return abs(aim_x * y - aim_y * x) / length(aim_x, aim_y)


@part
def _lead(view: View, skill: Record) -> tuple[int, int]:
    """The offset that best meets the rival where it is going."""
    mind, x, y = view.mind, units(view.rival.dx), units(view.rival.dy)
    flight = skill.delay if skill.form == BURST else mind.gap / skill.speed
    steps = view.style.lead * max(flight - view.rival.statuses[STUNNED], 0.0)
    then_x, then_y = x + mind.rival_vx * steps, y + mind.rival_vy * steps
    best, least = (CENTRE, CENTRE), math.inf
    for column in range(AXIS_VALUES):
        for row in range(AXIS_VALUES):
            dx, dy = (column - CENTRE) * OFFSET_STEP, (row - CENTRE) * OFFSET_STEP
            miss = _miss(skill, x + dx, y + dy, then_x, then_y) + 0.01 * length(dx, dy)
            if miss < least:
                best, least = (column, row), miss
    return best


@part
def _blocked(view: View, skill: Record) -> bool:
    blocked = False
    for slot in range(MINIONS if skill.form == SHOT and not (skill.pierces or skill.heroes_only) else 0):
        foe, rival = view.foes[slot], view.rival
        miss = _miss(skill, units(rival.dx), units(rival.dy), units(foe.dx), units(foe.dy))
        blocked |= foe.present and foe.distance < rival.distance and miss < skill.radius + BODY
    return blocked


@part
def _worth_casting(view: View, index: int) -> bool:
    style, mind, me, rival = view.style, view.mind, view.me, view.rival
    skill, finisher = SKILL_TABLE[mind.hero, index], SKILL_TABLE[mind.hero, SKILLS - 1]
    if not style.combines:
        return True
    kills = skill.damage * me.power / SHARE_SCALE >= rival.hp
    if _blocked(view, skill) or (me.under_tower and not (mind.bold or kills or me.tower_aims_at_me)):
        return False
    if index == SKILLS - 1:
        flight = 0.0 if skill.form == STRIKE else mind.gap / skill.speed
        return bool(kills or rival.statuses[skill.doubled_by] > flight)
    if skill.form == SHOT and mind.gap > style.shot_reach * skill.range and not rival.statuses[STUNNED]:
        return False
    opens = skill.status == finisher.doubled_by and me.ready[SKILLS - 1]
    spare = me.mana - skill.mana
    if opens and not kills:
        return bool(spare >= finisher.mana or mind.fighting)
    return bool(kills or mind.fighting or spare >= style.poke_mana)


@part
def cast_at_rival(view: View) -> bool:
    """Tries the finisher first, and says whether it cast anything."""
    for turn in range(SKILLS):
        index = (turn + SKILLS - 1) % SKILLS
        skill, button = SKILL_TABLE[view.mind.hero, index], FIRST_SKILL + index
        if view.buttons[button] and view.targets[button, 0, HERO] and _worth_casting(view, index):
            column, row = (CENTRE, CENTRE) if skill.form == STRIKE else _lead(view, skill)
            press_skill(view, index, HERO, column, row)
            return True
    return False


@part
def _harvest(view: View, skill: Record, aim: Record) -> float:
    """How many minions a skill aimed at this one hits, with a kill counting double."""
    worth = 0.0
    for slot in range(MINIONS):
        foe = view.foes[slot]
        miss = _miss(skill, units(aim.dx), units(aim.dy), units(foe.dx), units(foe.dy))
        spreads = skill.pierces or skill.form == BURST
        if foe.present and (miss < skill.radius + BODY if spreads else foe.distance == aim.distance):
            worth += 1 + (foe.incoming < foe.hp <= skill.damage * view.me.power / SHARE_SCALE)
    return worth


@part
def cast_at_minions(view: View) -> bool:
    best, most = (-1, -1), view.style.farm_worth
    for index in range(SKILLS):
        skill, button = SKILL_TABLE[view.mind.hero, index], FIRST_SKILL + index
        if not view.buttons[button] or view.me.mana - skill.mana < view.style.farm_mana:
            continue
        for slot in range(MINIONS):
            if view.targets[button, 0, FIRST_MINION + slot]:
                worth = _harvest(view, skill, view.foes[slot])
                if worth > most:
                    best, most = (index, FIRST_MINION + slot), worth
    if best[0] >= 0:
        press_skill(view, best[0], best[1], CENTRE, CENTRE)
    return best[0] >= 0
