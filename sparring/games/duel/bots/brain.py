"""One decision of any bot: what to go for, and then what comes first."""

import math

from sparring import Array
from sparring.games.compiling import kernel, part
from sparring.games.duel.bots.casting import cast_at_minions, cast_at_rival, press_skill
from sparring.games.duel.bots.footwork import can_dodge, head_for, shots_taken, trespass
from sparring.games.duel.bots.judging import MINIONS, forget, judge, remember
from sparring.games.duel.bots.view import BUTTON, TARGET, View, happens, units
from sparring.games.duel.constants import (
    ATTACK,
    BASE,
    BASE_X,
    CENTRE,
    FIRST_MINION,
    FIRST_SKILL,
    FOUNTAIN_X,
    HERO,
    MELEE_RANGE,
    MOVE,
    NOBODY,
    TOWER,
    TOWER_X,
    UNITS,
)
from sparring.games.duel.heroes import DASH, DASH_SLOT, HERO_TABLE, SKILL_TABLE
from sparring.games.duel.spec import SHARE_SCALE
from sparring.games.duel.terrain import length


@part
def _offset_of(view: View, slot: int) -> tuple[float, float]:
    if slot == HERO:
        return units(view.rival.dx), units(view.rival.dy)
    return units(view.foes[slot - FIRST_MINION].dx), units(view.foes[slot - FIRST_MINION].dy)


@part
def _appeal(view: View, slot: int, walk: float) -> float:
    """Of a target that is `walk` beyond my range. One of 0 or less is left alone."""
    style, mind, me = view.style, view.mind, view.me
    if not style.picks_targets:
        x, y = _offset_of(view, slot)
        return 100 - length(x, y)
    if slot == HERO:
        provokes = me.under_tower and not mind.bold
        trades = walk <= style.trade_walk and mind.edge > style.trade_edge and not provokes
        return 80.0 if mind.fighting else 50.0 * trades
    foe = view.foes[slot - FIRST_MINION]
    if slot >= TOWER:
        calm = mind.gap == math.inf or mind.edge > style.siege_edge
        return 100.0 if mind.finishing else 40.0 * (me.escort > 0 and calm)
    # Melee blows land at once, but a missile of mine comes after those that are in flight.
    ranged = HERO_TABLE[mind.hero].range > MELEE_RANGE
    left = foe.blows / 100 * (1 - style.judges * ranged * foe.incoming / foe.hp)
    if left <= 0:
        return 0.0
    if left <= 1 and walk <= style.last_hit_walk:
        return float(60 - walk - left)
    spoils = foe.attackers > 0 and left < 1 + style.patience and mind.gap < math.inf
    return float(20 - left - walk - 10 * spoils)


@part
def _pick_target(view: View) -> tuple[int, float]:
    reach = HERO_TABLE[view.mind.hero].range
    best, most = NOBODY, 0.0
    for slot in range(UNITS):
        if view.mind.defending or not view.targets[ATTACK, 0, slot]:
            continue
        x, y = _offset_of(view, slot)
        walk = max(length(x, y) - reach, 0.0)
        share = walk / (walk + reach)
        appeal = _appeal(view, slot, walk)
        if appeal > most and trespass(view, x * share, y * share) <= max(view.style.tower_margin, 0.0):
            best, most = slot, appeal
    return best, most


@part
def _post(view: View) -> float:
    """Where along the lane to wait: behind my foremost minion, or between the foes and my base."""
    mind, me = view.mind, view.me
    if mind.defending:
        return float(mind.rival_x)
    front = TOWER_X + 3 if me.tower else BASE_X + 3
    for slot in range(MINIONS):
        if view.allies[slot].present:
            front = max(front, mind.x + units(view.allies[slot].dx))
    for slot in range(MINIONS):
        if view.foes[slot].present and view.style.picks_targets:
            front = min(front, mind.x + units(view.foes[slot].dx))
    return float(-BASE_X if mind.finishing else front - view.style.behind)


@part
def _may_dash(view: View) -> bool:
    form = SKILL_TABLE[view.mind.hero, DASH_SLOT].form
    return bool(form == DASH and view.buttons[FIRST_SKILL + DASH_SLOT])


@part
def _wants_dash(view: View, target: int) -> bool:
    style, mind = view.style, view.mind
    dash, reach = SKILL_TABLE[mind.hero, DASH_SLOT], HERO_TABLE[mind.hero].range
    if target == HERO and mind.edge > style.dash_edge:
        return bool(style.dash_gap < mind.gap < reach + dash.range)
    if not style.kites:
        return False
    escapes = mind.going_home and not mind.fighting and not view.me.in_fountain
    return bool(escapes or (target == NOBODY and view.me.mana > style.travel_mana and mind.x < TOWER_X))


@part
def _act(view: View) -> None:
    style, mind, me, action = view.style, view.mind, view.me, view.action
    target, appeal = _pick_target(view)
    casts, dodging = happens(mind, style.cast_chance), can_dodge(view)
    spares_dash = me.health > style.dash_dodge_health * SHARE_SCALE or not _may_dash(view)
    dashes_clear = not (dodging or spares_dash) and shots_taken(view, 0.0, 0.0, False) > 0
    dodging = dodging or dashes_clear
    leaving = mind.going_home and not (mind.finishing or (mind.fighting and style.judges))
    if casts and not dodging and cast_at_rival(view):
        return
    x, y, keep = FOUNTAIN_X if leaving else _post(view), 0.0, 0.0
    if target != NOBODY:
        reach = HERO_TABLE[mind.hero].range
        dx, dy = _offset_of(view, target)
        in_range = length(dx, dy) < reach - 0.02
        out_of_reach = mind.gap > HERO_TABLE[mind.rival_hero].range + style.parting_gap
        parting_shot = style.kites and out_of_reach and appeal >= 50
        holds = style.judges and appeal < 10
        strikes = me.attack_wait == 0 or not (style.kites or casts)
        if in_range and strikes and not (dodging or holds) and (not leaving or parting_shot):
            action[BUTTON], action[TARGET] = ATTACK, target
            return
        if not leaving:
            x, y = mind.x + dx, mind.y + dy
            keep = reach - (style.chase_slack if target == HERO else style.slack)
            keep = max(keep if style.kites else min(keep, length(dx, dy)), 0.01)
    if casts and not (dodging or mind.fighting) and cast_at_minions(view):
        return
    dashes = dashes_clear or (casts and _may_dash(view) and _wants_dash(view, target))
    heading = head_for(view, x, y, keep, SKILL_TABLE[mind.hero, DASH_SLOT].range if dashes else 0.0)
    if dashes and heading:
        press_skill(view, DASH_SLOT, BASE, CENTRE, CENTRE)
    else:
        action[BUTTON] = MOVE


@kernel
def decide(
    styles: Array,
    minds: Array,
    seats: Array,
    first: Array,
    actions: Array,
    states: Array,
    rivals: Array,
    foes: Array,
    allies: Array,
    shots: Array,
    buttons: Array,
    moves: Array,
    targets: Array,
) -> None:
    """Fills in the cleared [S, columns] `actions`. `styles` and `minds` are by seat, the rest by row."""
    for row in range(len(seats)):
        mind, me, rival = minds[seats[row]], states[row], rivals[row, 0]
        if first[row]:
            forget(mind, me)
        style = styles[seats[row], mind.hero]
        remember(style, mind, me, rival)
        if buttons[row, 0, MOVE]:
            view = View(
                style,
                mind,
                me,
                rival,
                foes[row],
                allies[row],
                shots[row],
                buttons[row, 0],
                moves[row, MOVE],
                targets[row],
                actions[row],
            )
            judge(view)
            _act(view)
