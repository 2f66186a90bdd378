"""Strike foes and heal friends, in a crowd of any size. Try: sparring train examples/skirmish.py:Skirmish"""

import gymnasium
import numpy as np
from gymnasium import spaces

from sparring import Label, Pointer, Units

REST, STRIKE, HEAL = range(3)  # The buttons.
PRESENT, FRIEND, HEALTH = range(3)  # A unit's features. A slot whose first one is 0 is empty.
SLOTS, FULL_HEALTH, TURNS = 8, 3, 4


class Skirmish(gymnasium.Env):
    def __init__(self):
        self.metadata = {"render_modes": [], "reward_terms": ["kills", "healing", "effort"]}
        self.observation_space = spaces.Dict(
            crowd=Units(SLOTS, 3, low=0, high=FULL_HEALTH), turns_left=spaces.Discrete(TURNS + 1)
        )
        self.action_space = spaces.Dict(
            button=spaces.Discrete(3),
            target=Label(
                Pointer(SLOTS, at="crowd"), button="button", used_by=[STRIKE, HEAL], mask_by_button=True
            ),
            force=Label(spaces.Discrete(FULL_HEALTH, start=1), button="button", used_by=[STRIKE]),
        )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.turns_left = TURNS
        self.crowd = np.zeros((SLOTS, 3), np.float32)
        for slot in self.np_random.permutation(SLOTS)[: self.np_random.integers(2, SLOTS + 1)]:
            self.crowd[slot] = 1, self.np_random.integers(2), self.np_random.integers(1, FULL_HEALTH + 1)
        return self.observe(), {"action_mask": self.mask()}

    def step(self, action):
        unit, terms = self.crowd[action["target"]], {}
        if action["button"] == STRIKE:
            terms["effort"] = -0.1 * action["force"]
            unit[HEALTH] -= action["force"]
            if unit[HEALTH] <= 0:
                terms["kills"], unit[:] = 1, 0
        elif action["button"] == HEAL:
            terms["healing"] = 0.25 * (FULL_HEALTH - unit[HEALTH])
            unit[HEALTH] = FULL_HEALTH
        self.turns_left -= 1
        info = {"action_mask": self.mask(), "reward_terms": terms}
        return self.observe(), sum(terms.values()), self.turns_left == 0, False, info

    def observe(self):
        return {"crowd": self.crowd.copy(), "turns_left": self.turns_left}

    def mask(self):
        present, friend, health = self.crowd.T
        targets = np.zeros((3, SLOTS), np.int8)  # One row for each button.
        targets[STRIKE] = (present == 1) & (friend == 0)
        targets[HEAL] = (friend == 1) & (health < FULL_HEALTH)
        buttons = np.array([True, targets[STRIKE].any(), targets[HEAL].any()], np.int8)
        return {"button": buttons, "target": targets, "force": None}
