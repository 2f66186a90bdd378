"""Sets up scenes of the duel by hand, and plays it at random."""

import numpy as np

from sparring.games.duel.constants import ATTACK, BUSHES, FIRST_MINION, FIRST_SKILL, HERO, MOVE, TOWER
from sparring.games.duel.env import Duel
from sparring.games.duel.spec import BUTTON_LEAF, MOVE_LEAF, OFFSET_LEAF, TARGET_LEAF, named

BLUE, RED = 0, 1


def walk(x, y):
    return {BUTTON_LEAF: MOVE, MOVE_LEAF: (x + 2, y + 2)}


def attack(target):
    return {BUTTON_LEAF: ATTACK, TARGET_LEAF: target}


def cast(skill, target=HERO, offset=(0, 0), move=(0, 0)):
    """`skill` counts from 1."""
    labels = {TARGET_LEAF: target, OFFSET_LEAF: np.add(offset, 2), MOVE_LEAF: np.add(move, 2)}
    return {BUTTON_LEAF: FIRST_SKILL + skill - 1, **labels}


def idle(env):
    return {leaf.name: np.zeros((env.games, 2, *leaf.shape), np.int64) for leaf in env.spec.actions}


def started(games, seed=0, **game_args):
    env = Duel(games, **game_args)
    env.reset(np.random.SeedSequence(seed))
    return env


def brawl(env, random):
    """Legal actions at random, drifting toward the enemy so that there are fights."""

    def pick(legal, taste=1):
        return (legal * taste * (random.random(legal.shape) + 1e-9)).argmax(-1)

    buttons = pick(env.masks[BUTTON_LEAF][:, :, 0], np.array([1, 3, 3, 3, 3, 3]))
    games, seats = np.indices(buttons.shape)
    legal = {leaf: env.masks[leaf][games, seats, buttons] for leaf in (MOVE_LEAF, OFFSET_LEAF, TARGET_LEAF)}
    return {
        BUTTON_LEAF: buttons,
        MOVE_LEAF: pick(legal[MOVE_LEAF], np.array([[1, 1, 1, 2, 2], [1, 1, 1, 1, 1]])),
        OFFSET_LEAF: pick(legal[OFFSET_LEAF]),
        TARGET_LEAF: pick(legal[TARGET_LEAF][:, :, 0]),
    }


class Stage:
    """One game with no minions. Positions are in blue's frame."""

    def __init__(self, heroes, blue=(-1, 0), red=(1, 0), level=1):
        self.env = started(1, heroes=heroes)
        self.env.restarts = False
        self.sides = self.env.sides[0]
        self.units = self.sides["units"]
        self.units["hp"][:, FIRST_MINION:TOWER] = 0
        self.sides["experience"] = 100 * (level - 1)
        self.step()
        self.put(BLUE, HERO, blue)
        self.put(RED, HERO, red)

    def put(self, seat, slot, at, **fields):
        bushes = [
            index for index, (x, y, radius) in enumerate(BUSHES) if np.hypot(at[0] - x, at[1] - y) < radius
        ]
        self.set(seat, slot, x=at[0] * (1 - 2 * seat), y=at[1], bush=bushes[0] if bushes else -1, **fields)

    def put_dummy(self, seat, slot, at, hp=200):
        """A minion that stays where it is and does nothing."""
        self.put(seat, slot, at, hp=hp, max_hp=hp, statuses=(1000, 0, 0, 0))

    def set(self, seat, slot, **fields):
        for name, value in fields.items():
            self.units[name][seat, slot] = value
        self.env.observe()

    def step(self, blue=None, red=None, times=1):
        """Returns the [seats, slots] damage taken."""
        actions, harm = idle(self.env), 0
        for seat, labels in enumerate((blue, red)):
            for leaf, value in (labels or {}).items():
                actions[leaf][0, seat] = value
        for _ in range(times):
            self.env.step(actions)
            harm = harm + self.units["harm"]
        return harm

    def position(self, seat):
        return self.units["x"][seat, HERO] * (1 - 2 * seat), self.units["y"][seat, HERO]

    def sees(self, seat, key):
        leaf = f"observation[{key!r}]"
        return named(leaf, self.env.observations[leaf])[0, seat]

    def legal(self, seat, leaf=BUTTON_LEAF, button=None, element=0):
        mask = self.env.masks[leaf][0, seat]
        return np.flatnonzero((mask if button is None else mask[button])[element]).tolist()

    def told(self, seat):
        """Every byte that the seat is given."""
        arrays = (*self.env.observations.values(), *self.env.masks.values())
        return b"".join(array[0, seat].tobytes() for array in arrays)

    def rewards(self, seat):
        return dict(zip(self.env.spec.reward_terms, self.env.rewards[0, seat], strict=True))
