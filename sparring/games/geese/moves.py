"""The rules of one step, but for the new food. Like `features`, this is both pasted and compiled."""

import numpy as np

from sparring.games.geese.features import (
    CELLS,
    FOOD,
    GEESE,
    HUNGER_EVERY,
    LAST_STEP,
    NEIGHBOURS,
    Array,
    Record,
    aim,
    face,
)

# What a game keeps beside its position, and what its last step came to.
LEDGER = np.dtype(
    [
        ("stream", "u8", (1,)),
        ("ended", "?"),
        ("playing", "u1", GEESE),
        # Orders the geese: by the last step survived, then by the length after it.
        ("standing", "i8", GEESE),
        ("crowd", "u1", CELLS),  # How many parts of geese lie on each cell.
    ],
    align=True,
)


def _remove(position: Record, ledger: Record, goose: int, keep: int) -> None:
    """Shortens a goose from its tail."""
    while position["lengths"][goose] > keep:
        position["lengths"][goose] -= 1
        ledger["crowd"][position["geese"][goose, position["lengths"][goose]]] -= 1


def _standing(position: Record, goose: int) -> int:
    return int(position["step"] * (CELLS + 1) + position["lengths"][goose])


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


def has_ended(alive: Array, step: Array) -> Array:
    """For numbers, or for arrays of them."""
    return (alive <= 1) | (step == LAST_STEP)


def _settle(position: Record, ledger: Record, rewards: Array, terminated: Array) -> None:
    """Pays each pair of geese as soon as their order is known, so that a return is twice the score less 1."""
    playing, standing = ledger["playing"], ledger["standing"]
    alive = 0
    for goose in range(GEESE):
        if position["lengths"][goose]:
            standing[goose] = _standing(position, goose)
            alive += 1
    ledger["ended"] = has_ended(alive, position["step"])
    for goose in range(GEESE):
        terminated[goose] = playing[goose] and (ledger["ended"] or not position["lengths"][goose])
    for goose in range(GEESE):
        for rival in range(GEESE):
            if playing[goose] and playing[rival] and (terminated[goose] or terminated[rival]):
                rewards[goose, 0] += np.sign(standing[goose] - standing[rival]) / (GEESE - 1)
    for goose in range(GEESE):
        playing[goose] -= terminated[goose]


def play_step(position: Record, ledger: Record, directions: Array, rewards: Array, terminated: Array) -> None:
    position["step"] += 1
    for goose in range(GEESE):
        if ledger["playing"][goose]:
            _move(position, ledger, goose, directions[goose])
    # All collide at once: a goose that dies here still kills.
    crashed = 0
    for goose in range(GEESE):
        crashed |= (ledger["crowd"][position["geese"][goose, 0]] > 1) << goose
    for goose in range(GEESE):
        if crashed >> goose & 1:
            _remove(position, ledger, goose, 0)
    _settle(position, ledger, rewards, terminated)


def look_ahead(
    positions: Array, ledgers: Array, surveys: Array, actions: Array, rewards: Array, terminated: Array
) -> None:
    """Plays [N, geese] actions, which it turns into directions, from positions that have no ledger yet.

    `ledgers`, `rewards` and `terminated` must come cleared. `surveys` is [1] SURVEY, to work in.
    """
    for game in range(len(positions)):
        position, ledger = positions[game], ledgers[game]
        for goose in range(GEESE):
            if position["lengths"][goose]:
                ledger["playing"][goose], ledger["standing"][goose] = True, _standing(position, goose)
                for index in range(position["lengths"][goose]):
                    ledger["crowd"][position["geese"][goose, index]] = 1
                heading, side = max(position["heading"][goose], 0), face(position, surveys[0], goose)
                actions[game, goose] = aim(heading, side, actions[game, goose])
        play_step(position, ledger, actions[game], rewards[game], terminated[game])
