"""Hungry Geese for a batch of games: their starts, their food and their ranks. The rest is in `moves`."""

from sparring import Array
from sparring.games.compiling import draw, kernel, part
from sparring.games.geese.compiled import play_step
from sparring.games.geese.features import CELLS, FOOD, GEESE, Record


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
            play_step(position, ledger, moves[game], rewards[game], terminated[game])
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
