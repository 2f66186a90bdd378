"""Where to step: each heading is given a cost, and the cheapest is taken."""

import math

import numpy as np

from sparring.games.compiling import part
from sparring.games.duel.bots.judging import MINIONS
from sparring.games.duel.bots.view import MOVE_X, MOVE_Y, View, units
from sparring.games.duel.constants import AXIS_VALUES, CENTRE, KINDS, SKILLS, SLOWED_SPEED, TOWER_KIND
from sparring.games.duel.heroes import HERO_TABLE, SLOWED
from sparring.games.duel.state import Record
from sparring.games.duel.terrain import forbidden, length

_STEPS = range(-CENTRE, CENTRE + 1)
# Standing still, then the rim of the grid, which has every direction once.
_MOVES = np.array([(0, 0)] + [(x, y) for x in _STEPS for y in _STEPS if max(abs(x), abs(y)) == CENTRE])
_HEADINGS = _MOVES / np.maximum(np.hypot(*_MOVES.T), 1)[:, None]
_LABELS = _MOVES + AXIS_VALUES // 2
# Costs, against 1 for each unit that is left to go.
_SHOT_COST, _BUILDING_COST, _BLOCKED_COST = 12.0, 4.0, 20.0
_FORESIGHT, _CLEARANCE = 6, 0.1


@part
def _hit_depth(shot: Record, vx: float, vy: float, dash: bool) -> float:
    """How far inside the shot's reach I would get if I kept this velocity, or dashed so far and stood."""
    x, y, reach = units(shot.dx), units(shot.dy), units(shot.reach) + _CLEARANCE
    if dash:
        x, y, vx, vy = x - vx, y - vy, 0.0, 0.0
    shot_vx, shot_vy = units(shot.vx), units(shot.vy)
    if shot.vx == 0 and shot.vy == 0:
        return max(reach - length(x - vx * shot.steps, y - vy * shot.steps), 0.0)
    if shot.steps == 0:
        return 0.0
    least = math.inf
    for _ in range(min(shot.steps + 2, _FORESIGHT)):
        # As in the rules: I move, and then the shot sweeps its stretch.
        x, y = x - vx, y - vy
        along = min(max(-(x * shot_vx + y * shot_vy) / (shot_vx**2 + shot_vy**2), 0.0), 1.0)
        least = min(least, length(x + along * shot_vx, y + along * shot_vy))
        x, y = x + shot_vx, y + shot_vy
    return max(reach - least, 0.0)


@part
def shots_taken(view: View, vx: float, vy: float, dash: bool) -> float:
    """Near misses of a dodge count for a little less, so that there is a way out to follow."""
    count = 0.0
    for index in range(SKILLS):
        if view.style.dodges and view.shots[index].present:
            depth = _hit_depth(view.shots[index], vx, vy, dash)
            count += (depth > 0) + 0.02 * depth
    return count


@part
def pace(view: View) -> float:
    return float(HERO_TABLE[view.mind.hero].speed * (SLOWED_SPEED if view.me.statuses[SLOWED] else 1.0))


@part
def can_dodge(view: View) -> bool:
    """Whether standing still gets me hit, and some step does not."""
    standing, speed = shots_taken(view, 0.0, 0.0, False), pace(view)
    for heading in range(1, len(_HEADINGS) if standing else 0):
        vx, vy = _HEADINGS[heading, 0] * speed, _HEADINGS[heading, 1] * speed
        if shots_taken(view, vx, vy, False) < standing - 0.5:
            return True
    return False


@part
def trespass(view: View, dx: float, dy: float) -> float:
    """How deep this spot, from my hero, lies in the range of buildings that would shoot me."""
    if view.mind.bold:
        return 0.0
    depth, reach = 0.0, KINDS[TOWER_KIND].range
    for slot in range(MINIONS, len(view.foes)):
        building = view.foes[slot]
        x, y = units(building.dx), units(building.dy)
        inside = reach + view.style.tower_margin - length(x - dx, y - dy)
        if building.present and inside > 0:
            cover = 0
            for ally in view.allies:
                cover += ally.present and length(units(ally.dx) - x, units(ally.dy) - y) < reach - 0.5
            if building.aims_at_hero or cover < view.style.siege_escort or view.mind.fighting:
                depth += inside
    return depth


@part
def head_for(view: View, x: float, y: float, keep: float, dashing: float) -> int:
    """Writes the `move` that best gets me `keep` away from a spot, and says which heading that is.

    Args:
        dashing: the length of the dash, or 0 for a step.
    """
    style, mind = view.style, view.mind
    stride = dashing if dashing else pace(view)
    fleeing = not mind.finishing and (mind.edge < style.flee_edge or mind.going_home) and not mind.fighting
    feared = HERO_TABLE[mind.rival_hero].range + style.spacing if fleeing and mind.gap < math.inf else 0.0
    best, least = 0, math.inf
    for heading in range(len(_HEADINGS)):
        if not (view.moves[0, _LABELS[heading, 0]] and view.moves[1, _LABELS[heading, 1]]):
            continue
        dx, dy = _HEADINGS[heading, 0] * stride, _HEADINGS[heading, 1] * stride
        to_x, to_y = mind.x + dx, mind.y + dy
        cost = abs(length(x - to_x, y - to_y) - keep) + _BUILDING_COST * trespass(view, dx, dy)
        cost += style.wariness * max(feared - length(mind.rival_x - to_x, mind.rival_y - to_y), 0.0)
        # Other things being equal, nearer home and the middle of the lane.
        cost += (style.homeward * dx + style.midward * abs(to_y)) * (keep > 0)
        cost += _BLOCKED_COST * (forbidden(to_x, to_y) or (dashing > 0 and heading == 0))
        cost += _SHOT_COST * shots_taken(view, dx, dy, dashing > 0)
        if cost < least:
            best, least = heading, cost
    view.action[MOVE_X], view.action[MOVE_Y] = _LABELS[best, 0], _LABELS[best, 1]
    return best
