"""What a bot makes of the game: where the rival is, who would win a fight, and whether to go home."""

import math

from sparring.games.compiling import part
from sparring.games.duel.bots.view import View, units
from sparring.games.duel.constants import (
    BASE_KIND,
    BASE_X,
    FIRST_MINION,
    FOUNTAIN_X,
    KINDS,
    LAST_STEP,
    LEASH,
    MAX_MANA,
    MELEE_KIND,
    MINION_GROWTH,
    SKILLS,
    TOWER,
    TOWER_KIND,
    TOWER_X,
)
from sparring.games.duel.heroes import COMBO_FACTOR, HERO_TABLE, NO_STATUS, SKILL_TABLE, STATUSES, STUNNED
from sparring.games.duel.spec import MAX_BLOWS, SHARE_SCALE
from sparring.games.duel.state import Record
from sparring.games.duel.terrain import length

MINIONS = TOWER - FIRST_MINION
_SOON = 6  # A skill that is ready by then counts in a fight.


@part
def forget(mind: Record, me: Record) -> None:
    mind.hero = mind.rival_hero = me.hero[1] + 2 * me.hero[2]
    mind.going_home = False
    mind.rival_x, mind.rival_y, mind.rival_vx, mind.rival_vy = -TOWER_X, 0.0, 0.0, 0.0
    mind.rival_hp = HERO_TABLE[mind.hero].hp
    mind.rival_mana, mind.rival_power, mind.rival_level = MAX_MANA, 1.0, 1
    mind.seen_at, mind.rival_back_at = -LAST_STEP, 0
    for index in range(SKILLS):
        mind.rival_ready_at[index] = 0


@part
def remember(style: Record, mind: Record, me: Record, rival: Record) -> None:
    mind.x, mind.y = units(me.x), units(me.y)
    speed = HERO_TABLE[mind.rival_hero].speed
    if rival.present:
        mind.rival_hero, mind.seen_at = rival.hero[1] + 2 * rival.hero[2], me.clock
        mind.rival_x, mind.rival_y = mind.x + units(rival.dx), mind.y + units(rival.dy)
        if length(units(rival.vx), units(rival.vy)) < 2 * speed:  # A dash says nothing of the next step.
            mind.rival_vx += 0.6 * (units(rival.vx) - mind.rival_vx)
            mind.rival_vy += 0.6 * (units(rival.vy) - mind.rival_vy)
        mind.rival_hp, mind.rival_mana, mind.rival_level = rival.hp, rival.mana, rival.level
        mind.rival_power = rival.power / SHARE_SCALE
        for index in range(SKILLS):
            if rival.cast[index] and mind.rival_ready_at[index] <= me.clock:
                mind.rival_ready_at[index] = me.clock - 1 + SKILL_TABLE[mind.rival_hero, index].cooldown
    elif me.rival_dead:
        mind.rival_back_at = me.clock + me.rival_respawn + int((BASE_X - FOUNTAIN_X) / speed)
        mind.seen_at = -LAST_STEP
    near = me.clock - mind.seen_at < max(style.lingers, 1)
    mind.gap = length(mind.rival_x - mind.x, mind.rival_y - mind.y) if near else math.inf


@part
def _output(hero: int, power: float, mana: float, ready: int, steps: float, victim: Record) -> float:
    """The damage that a hero deals in so many steps, given a bit for each skill that is `ready`."""
    damage, statuses = HERO_TABLE[hero].damage * (1 + steps / HERO_TABLE[hero].interval), 0
    for status in range(len(STATUSES)):
        statuses |= (victim.statuses[status] > 0) << status
    for index in range(SKILLS):
        skill = SKILL_TABLE[hero, index]
        if ready >> index & 1 and mana >= skill.mana:
            doubled = skill.doubled_by != NO_STATUS and statuses >> skill.doubled_by & 1
            damage += skill.damage * (COMBO_FACTOR if doubled else 1.0)
            mana -= skill.mana
            statuses |= 1 << skill.status if skill.status != NO_STATUS else 0
    return float(damage * power)


@part
def _edge(view: View) -> float:
    style, mind, me, rival = view.style, view.mind, view.me, view.rival
    if not style.judges:
        return math.log(me.hp / mind.rival_hp)
    mine = theirs = 0
    for index in range(SKILLS):
        mine |= (me.cooldowns[index] <= _SOON and me.level >= SKILL_TABLE[mind.hero, index].level) << index
        unlocked = mind.rival_level >= SKILL_TABLE[mind.rival_hero, index].level
        theirs |= (unlocked and mind.rival_ready_at[index] <= me.clock + _SOON) << index
    dealt = _output(mind.hero, me.power / SHARE_SCALE, me.mana, mine, style.horizon, rival)
    steps = max(style.horizon - rival.statuses[STUNNED], 0.0)
    taken = _output(mind.rival_hero, mind.rival_power, mind.rival_mana, theirs, steps, me)
    minion, tower = KINDS[MELEE_KIND], KINDS[TOWER_KIND]
    bite = (
        style.minion_fear * style.horizon * minion.damage * (1 + MINION_GROWTH * me.clock) / minion.interval
    )
    for slot in range(MINIONS):
        foe, ally = view.foes[slot], view.allies[slot]
        taken += bite * (foe.present and units(foe.distance) < minion.notice)
        away = length(mind.x + units(ally.dx) - mind.rival_x, mind.y + units(ally.dy) - mind.rival_y)
        dealt += bite * (ally.present and away < minion.notice)
    taken += me.under_tower * style.horizon * tower.damage / tower.interval
    dealt += rival.under_tower * style.horizon * tower.damage / tower.interval
    return math.log(me.hp / taken * dealt / mind.rival_hp)


@part
def _home_health(view: View) -> float:
    style, mind, me = view.style, view.mind, view.me
    deepest = mind.rival_x if view.rival.present else math.inf
    for foe in view.foes:
        if foe.present:
            deepest = min(deepest, mind.x + units(foe.dx))
    besieged = deepest < (TOWER_X if me.tower else BASE_X) + KINDS[TOWER_KIND].range
    health = style.home_health + style.home_mana * (1 - me.mana / MAX_MANA)
    return float(health + style.home_calm * (deepest > 0) - style.home_guard * besieged)


@part
def _can_finish(view: View) -> bool:
    """Whether the enemy's base would fall before I do."""
    me, base, kind = view.me, view.foes[-1], KINDS[BASE_KIND]
    steps = base.blows / 100 * HERO_TABLE[view.mind.hero].interval + units(base.distance)
    guarded = 1 + (view.mind.gap < math.inf)
    lasts = me.hp > guarded * steps * kind.damage / kind.interval
    return bool(view.style.judges and me.rival_tower == 0 and base.blows < MAX_BLOWS and lasts)


@part
def judge(view: View) -> None:
    style, mind, me = view.style, view.mind, view.me
    health = me.health / SHARE_SCALE
    mind.edge = _edge(view)
    mind.fighting = view.rival.present and mind.gap < style.chase and mind.edge > style.all_in_edge
    mind.finishing = _can_finish(view)
    alone = mind.gap == math.inf and health > style.tank_health and me.escort > 0
    mind.bold = mind.finishing or alone or (mind.fighting and mind.edge > style.dive_edge)
    raided = view.rival.under_tower and mind.rival_x < mind.x - LEASH
    mind.defending = raided and not mind.finishing and me.tower + me.base < style.defends * SHARE_SCALE
    pushing = me.clock < mind.rival_back_at and mind.x > style.push_from
    if health < (style.push_health if pushing else _home_health(view)):
        mind.going_home = True
    elif health > style.rested or mind.finishing or (pushing and style.judges):
        mind.going_home = False
