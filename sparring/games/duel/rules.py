"""One step of the duel, for a batch of games.

A step is a series of phases, and both sides go through each before either starts the next. In no phase does a
side read what the other writes, so the order of the seats cannot matter.
"""

from sparring import Array
from sparring.games.compiling import draw, kernel, part
from sparring.games.duel.combat import fly_missiles, fly_shots
from sparring.games.duel.constants import BASE, HERO, LAST_STEP, REWARD_TERMS, TOWER, UNITS
from sparring.games.duel.heroes import HERO_TABLE
from sparring.games.duel.orders import order_hero, order_troops
from sparring.games.duel.sight import reveal
from sparring.games.duel.spawning import start_side
from sparring.games.duel.state import WIN, Record
from sparring.games.duel.terrain import walk
from sparring.games.duel.upkeep import collect_bounties, pass_time, take_harm


@part
def _forget_last_step(side: Record) -> None:
    side.combo = False
    for term in range(len(REWARD_TERMS)):
        side.earned[term] = 0.0
    for slot in range(UNITS):
        unit = side.units[slot]
        unit.vx = unit.vy = unit.harm = 0.0
        unit.attacked = unit.hit_by_hero = unit.died = False


@part
def _move(side: Record) -> None:
    for slot in range(TOWER):
        if side.units[slot].vx != 0 or side.units[slot].vy != 0:
            walk(side.units[slot])


@kernel
def advance(
    sides: Array,
    buttons: Array,
    moves: Array,
    offsets: Array,
    targets: Array,
    rewards: Array,
    over: Array,
    ranks: Array,
) -> None:
    """Steps the [N, 2] sides of the games that have not ended. The other arrays are those of a BatchEnv.

    `rewards` and `over` must come cleared.
    """
    for game in range(len(sides)):
        pair = sides[game]
        if pair[0].ended:
            continue
        for seat in range(2):
            _forget_last_step(pair[seat])
        for seat in range(2):
            order_troops(pair[seat], pair[1 - seat])
            move, offset = moves[game, seat], offsets[game, seat]
            order_hero(pair[seat], pair[1 - seat], buttons[game, seat], move, offset, targets[game, seat])
        for seat in range(2):
            _move(pair[seat])
        for seat in range(2):
            fly_missiles(pair[seat], pair[1 - seat])
            fly_shots(pair[seat], pair[1 - seat])
        for seat in range(2):
            take_harm(pair[seat])
        for seat in range(2):
            collect_bounties(pair[seat], pair[1 - seat])
        for seat in range(2):
            pass_time(pair[seat])
            pair[seat].earned[WIN] -= pair[seat].units[BASE].died
        over[game] = pair[0].units[BASE].died or pair[1].units[BASE].died or pair[0].clock >= LAST_STEP
        for seat in range(2):
            for term in range(len(REWARD_TERMS)):
                rewards[game, seat, term] = pair[seat].earned[term] - pair[1 - seat].earned[term]
            pair[seat].ended = over[game]
            if over[game]:
                ranks[game, seat] = rewards[game, seat, WIN] < 0


@kernel
def prepare(sides: Array, restarts: bool, acting: Array) -> None:
    """Starts the games that have ended if `restarts`, and works out who sees what and who acts."""
    for game in range(len(sides)):
        pair = sides[game]
        if pair[0].ended and restarts:
            # A sum, so that neither side's stream counts for more.
            heroes = len(HERO_TABLE)
            hero = (draw(pair[0].stream, heroes) + draw(pair[1].stream, heroes)) % heroes
            for seat in range(2):
                start_side(pair[seat], hero)
        for seat in range(2):
            reveal(pair[seat], pair[1 - seat])
            acting[game, seat] = pair[seat].units[HERO].hp > 0 and not pair[seat].ended
