"""Small games that each need one part of the method. Services reach them as tests/probe_games.py:Name."""

import gymnasium
import numpy as np
from gymnasium import spaces

from sparring import Label, Pointer, Units


def named(name):
    return f"{__file__}:{name}"


class Recall(gymnasium.Env):
    """Shows a cue once, then nothing for a while, and pays 1 for naming it when asked."""

    observation_space = spaces.Box(-1, 1, (2,), np.float32)  # The cue, and whether it is asked for.
    action_space = spaces.Discrete(2)

    def __init__(self, shortest=3, longest=5):
        self.delays = shortest, longest + 1

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.wait = self.np_random.integers(2), self.np_random.integers(*self.delays)
        return np.array([2 * self.cue - 1, 0], np.float32), {}

    def step(self, action):
        asked = self.wait == 0
        self.wait -= 1
        return (
            np.array([0, self.wait == 0], np.float32),
            float(asked and action == self.cue),
            asked,
            False,
            {},
        )


class Tallest(gymnasium.Env):
    """Pays 1 for pointing at the tallest unit of the wanted colour. No unit's own row gives that away."""

    SLOTS = 12
    observation_space = spaces.Dict(units=Units(SLOTS, 3), wanted=spaces.Discrete(2))
    action_space = Pointer(SLOTS, at="units", start=1)

    def __init__(self, fewest=2, most=5, slots_used=6):
        self.counts, self.slots_used = (fewest, most + 1), slots_used

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        random = self.np_random
        slots = random.permutation(self.slots_used)[: random.integers(*self.counts)]
        wanted, top = random.integers(2), random.uniform(1, 2)
        self.units = np.zeros((self.SLOTS, 3), np.float32)
        for slot in slots[1:]:
            colour = random.integers(2)
            self.units[slot] = 1, colour, random.uniform(0, top - 0.5 if colour == wanted else 2)
        self.units[slots[0]], self.answer = (1, wanted, top), slots[0] + 1
        self.observation = {"units": self.units, "wanted": wanted}
        return self.observation, {}

    def step(self, action):
        assert self.units[action - 1, 0], "pointed at an empty slot"
        return self.observation, float(action == self.answer), True, False, {}


class Labels(gymnasium.Env):
    """Each button pays for its own labels. With `throwing` off, THROW is never legal."""

    WALK, THROW = -1, 0
    observation_space = spaces.Discrete(3)
    action_space = spaces.Dict(
        button=spaces.Discrete(2, start=-1),
        way=Label(spaces.Discrete(3), button="button", used_by=WALK),
        aim=Label(spaces.Discrete(3), button="button", used_by=THROW),
        force=Label(spaces.Box(-1, 1, (1,)), button="button", used_by=THROW),
    )

    def __init__(self, throwing=True):
        self.throwing = throwing

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, throws = self.np_random.integers(3), self.throwing and self.np_random.random() < 0.5
        return self.cue, {"action_mask": self.mask(self.THROW if throws else self.WALK)}

    def step(self, action):
        if action["button"] == self.WALK:
            return self.cue, float(action["way"] == self.cue), True, False, {}
        return self.cue, (action["aim"] == 2 - self.cue) - abs(action["force"][0] - 0.5), True, False, {}

    @classmethod
    def mask(cls, button):
        return {"button": [button == cls.WALK, button == cls.THROW], "way": None, "aim": None}


class Wait(gymnasium.Env):
    """The first step takes 1 `now`, or leaves 3 for `later`, which comes two steps on."""

    observation_space, action_space = spaces.Discrete(5), spaces.Discrete(2)

    def __init__(self):
        self.metadata = {"render_modes": [], "reward_terms": ["now", "later"]}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 0
        return 0, {}

    def step(self, action):
        before = self.place
        self.place = 1 + int(action) if before == 0 else min(before + 2, 4)
        terms = {"now": float(self.place == 1), "later": 3.0 * (before == 4)}
        return self.place, sum(terms.values()), before > 2, False, {"reward_terms": terms}
