"""The rules of Hungry Geese, for a batch of games."""

import numpy as np

from sparring import Array
from sparring.games.compiling import draw, kernel, part
from sparring.games.geese.features import CELLS, FOOD, GEESE, HUNGER_EVERY, LAST_STEP, NEIGHBOURS, Record

# What a game keeps beside its position, and what its last step came to.
LEDGER = np.dtype(
    [
        ("stream", "u8", 1),
        ("ended", "?"),
        ("playing", "u1", GEESE),
        # Orders the geese: by the last step survived, then by the length after it.
        ("standing", "i8", GEESE),
        ("crowd", "u1", CELLS),  # How many parts of geese lie on each cell.
    ],
    align=True,
)


@part
def _empty_cell(position: Record, ledger: Record) -> int:
    """Any cell with neither goose nor food, all alike; or -1."""
    taken = 0
    for goose in range(GEESE):
        taken += position["lengths"][goose]
    for item in range(FOOD):
        taken += position["food"][item] >= 0
    while taken < CELLS:
        cell = draw(ledger["stream"], CELLS)
        if not ledger["crowd"][cell] and cell != position["food"][0] and cell != position["food"][1]:
            return cell
    return -1


@part
def _remove(position: Record, ledger: Record, goose: int, keep: int) -> None:
    """Shortens a goose from its tail."""
    while position["lengths"][goose] > keep:
        position["lengths"][goose] -= 1
        ledger["crowd"][position["geese"][goose, position["lengths"][goose]]] -= 1


@part
def _start(position: Record, ledger: Record) -> None:
    position["step"], ledger["ended"] = 0, False
    for item in range(FOOD):
        position["food"][item] = -1
    for cell in range(CELLS):
        ledger["crowd"][cell] = 0
    for goose in range(GEESE):
        position["lengths"][goose] = 0
    for goose in range(GEESE):
        cell = position["geese"][goose, 0] = _empty_cell(position, ledger)
        ledger["crowd"][cell] = position["lengths"][goose] = 1
        position["heading"][goose], ledger["standing"][goose], ledger["playing"][goose] = -1, 0, True


@part
def _move(position: Record, ledger: Record, goose: int, direction: int) -> None:
    """A goose that turns back, bites itself or starves is gone before the others collide."""
    body, length = position["geese"][goose], position["lengths"][goose]
    dies = direction ^ 2 == position["heading"][goose]
    position["heading"][goose] = direction
    head, keep = NEIGHBOURS[body[0], direction], length - 1
    for item in range(FOOD):
        if position["food"][item] == head and not dies:
            position["food"][item], keep = -1, length
    _remove(position, ledger, goose, keep)
    for index in range(keep, 0, -1):
        body[index] = body[index - 1]
        dies |= body[index] == head
    body[0], position["lengths"][goose] = head, keep + 1
    ledger["crowd"][head] += 1
    _remove(position, ledger, goose, 0 if dies else keep + (position["step"] % HUNGER_EVERY != 0))


@part
def _settle(position: Record, ledger: Record, rewards: Array, terminated: Array) -> None:
    """Pays each pair of geese as soon as their order is known, so that a return is twice the score less 1."""
    playing, standing = ledger["playing"], ledger["standing"]
    alive = 0
    for goose in range(GEESE):
        if position["lengths"][goose]:
            standing[goose] = position["step"] * (CELLS + 1) + position["lengths"][goose]
            alive += 1
    ledger["ended"] = alive <= 1 or position["step"] == LAST_STEP
    for goose in range(GEESE):
        terminated[goose] = playing[goose] and (ledger["ended"] or not position["lengths"][goose])
    for goose in range(GEESE):
        for rival in range(GEESE):
            if playing[goose] and playing[rival] and (terminated[goose] or terminated[rival]):
                rewards[goose, 0] += np.sign(standing[goose] - standing[rival]) / (GEESE - 1)
    for goose in range(GEESE):
        playing[goose] -= terminated[goose]


@kernel
def advance(
    positions: Array,
    ledgers: Array,
    moves: Array,
    restarts: bool,
    rewards: Array,
    terminated: Array,
    over: Array,
    ranks: Array,
) -> None:
    """Makes [N, geese] moves, given as directions, and starts the games that have ended if `restarts`.

    The other arrays are those of a BatchEnv. `rewards`, `terminated` and `over` must come cleared.
    """
    for game in range(len(positions)):
        position, ledger = positions[game], ledgers[game]
        if not ledger["ended"]:
            position["step"] += 1
            for goose in range(GEESE):
                if ledger["playing"][goose]:
                    _move(position, ledger, goose, moves[game, goose])
            # All collide at once: a goose that dies here still kills.
            crashed = 0
            for goose in range(GEESE):
                crashed |= (ledger["crowd"][position["geese"][goose, 0]] > 1) << goose
            for goose in range(GEESE):
                if crashed >> goose & 1:
                    _remove(position, ledger, goose, 0)
            _settle(position, ledger, rewards[game], terminated[game])
            over[game] = ledger["ended"]
        if over[game]:
            for goose in range(GEESE):
                ranks[game, goose] = 0
                for rival in range(GEESE):
                    ranks[game, goose] += ledger["standing"][rival] > ledger["standing"][goose]
        if ledger["ended"] and restarts:
            _start(position, ledger)
        for item in range(FOOD):
            if position["food"][item] < 0:
                position["food"][item] = _empty_cell(position, ledger)
