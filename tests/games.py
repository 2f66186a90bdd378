"""Small games that show one fault each. Services reach them as tests/games.py:Name."""

import ctypes
import multiprocessing
import os
import random
import resource
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces

ANY = spaces.Box(-np.inf, np.inf, (1,), np.float32)


def named(name):
    return f"{__file__}:{name}"


class Counter(gymnasium.Env):
    """Shows 0, 1, 2, ... in one array that it reuses, and pays 1 on its last step."""

    observation_space = ANY
    action_space = spaces.Discrete(2)

    def __init__(self, length=3, ending="terminated", size=1):
        self.length, self.ending = length, ending
        self.observation_space = spaces.Box(-np.inf, np.inf, (size,), np.float32)
        self.count = np.zeros(size, np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.count[:] = 0
        return self.count, {}

    def step(self, action):
        self.count += 1
        last = bool(self.count[0] == self.length)
        return (
            self.count,
            float(last),
            last and self.ending != "truncated",
            last and self.ending != "terminated",
            {},
        )


class Cue(gymnasium.Env):
    """One step: the cue is offset ± spread, and pays ± reward for the action (-1 or 0) that matches it."""

    action_space = spaces.Discrete(2, start=-1)

    def __init__(self, reward=1.0, offset=0.0, spread=1.0, dtype="float32", nan_share=0.0):
        self.observation_space = (
            spaces.Box(0, 255, (1,), dtype) if dtype == "uint8" else spaces.Box(-np.inf, np.inf, (1,), dtype)
        )
        self.reward, self.offset, self.spread, self.nan_share = reward, offset, spread, nan_share

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.right = -1 if self.np_random.random() < 0.5 else 0
        self.cue = np.array([self.offset + self.spread * (2 * self.right + 1)], self.observation_space.dtype)
        return self.cue, {}

    def step(self, action):
        assert action in (-1, 0)
        reward = self.reward if action == self.right else -self.reward
        return self.cue, np.nan if self.np_random.random() < self.nan_share else reward, True, False, {}


class Aim(gymnasium.Env):
    """One step: pays for an action near (103, -0.002), and refuses any outside its lopsided Box."""

    observation_space = ANY
    action_space = spaces.Box(np.float32([100, -0.003]), np.float32([104, 0.001]))
    target = np.float32([103, -0.002])

    def reset(self, *, seed=None, options=None):
        return np.zeros(1, np.float32), {}

    def step(self, action):
        assert self.action_space.contains(action), action
        miss = (action - self.target) / (self.action_space.high - self.action_space.low)
        return np.zeros(1, np.float32), -float(np.abs(miss).sum()), True, False, {}


class Nested(gymnasium.Env):
    """Every supported kind of space. Pays for copying `choice` into the first of `buttons`."""

    def __init__(self, reverse=False):
        parts = [
            ("choice", spaces.Discrete(3, start=5)),
            ("flags", spaces.Box(0, 1, (2,), bool)),
            ("pair", spaces.Tuple([spaces.MultiDiscrete([2, 4], start=[1, -1]), spaces.MultiBinary((2, 2))])),
            (
                "wide",
                spaces.Dict(
                    {"double": spaces.Box(-1, 1, (), np.float64), "byte": spaces.Box(0, 255, (3,), np.uint8)}
                ),
            ),
        ]
        self.observation_space = spaces.Dict(parts[::-1] if reverse else parts)
        self.action_space = spaces.Dict(
            buttons=spaces.MultiDiscrete([3, 5], start=[5, -2]),
            rest=spaces.Tuple([spaces.MultiBinary(2), spaces.Box(-2, 2, (2, 1)), spaces.Discrete(2)]),
        )

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            for key in self.observation_space:
                self.observation_space[key].seed(seed)
        self.seen = self.observation_space.sample()
        return self.seen, {}

    def step(self, action):
        assert self.action_space.contains(action), action
        return self.seen, float(action["buttons"][0] == self.seen["choice"]), True, False, {}


class Spot(gymnasium.Env):
    """One step: pays for saying which half of an image holds a faint spot."""

    action_space = spaces.Discrete(2)

    def __init__(self, shape=(38, 41, 3), dtype="uint8"):
        self.observation_space = spaces.Box(0, 255, tuple(shape), dtype)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side = int(self.np_random.integers(2))
        self.image = np.full(self.observation_space.shape, 100, self.observation_space.dtype)
        self.image[8 + 16 * self.side :][:4, 10:14] += 1
        return self.image, {}

    def step(self, action):
        return self.image, float(action == self.side), True, False, {}


class Trouble(Counter):
    """Raises or hangs at its 50th step; with a marker file, only in the first process that gets there."""

    def __init__(self, kind, marker=None):
        super().__init__()
        self.kind, self.marker, self.steps = kind, marker and Path(marker), 0

    def step(self, action):
        self.steps += 1
        if self.steps == 50 and not (self.marker and self.marker.exists()):
            if self.marker:
                self.marker.touch()
            if self.kind == "hang":
                time.sleep(3600)
            raise ZeroDivisionError("the game's own fault")
        return super().step(action)


class Chatty(Counter):
    def step(self, action):
        print("from Python")
        os.write(1, b"from native code\n")
        return super().step(action)


class Unsupported(Counter):
    def __init__(self):
        self.observation_space = spaces.Dict(board=ANY, chat=spaces.Tuple([ANY, spaces.Text(9)]))


def not_an_env():
    return 7


def broken():
    raise ZeroDivisionError("the factory's own fault")


class Careless(Counter):
    """Habits of hand-written envs that do no harm."""

    def __init__(self, last=None):
        super().__init__()
        self.last = last

    def step(self, action):
        count, reward, terminated, *rest = super().step(action)
        if terminated:
            return self.last and np.float32([self.last]), np.array([reward]), terminated, *rest
        return count + np.random.random() + random.random(), reward, terminated, *rest


class OldStep(Counter):
    def step(self, action):
        return self.count, 0, False, {}


class OldReset(Counter):
    def reset(self, *, seed=None, options=None):
        return self.count


class Simulator(Counter):
    """Moves to another folder, and keeps a subprocess."""

    def __init__(self, method):
        super().__init__()
        os.chdir(Path(__file__).parent)
        self.process = multiprocessing.get_context(method).Process(target=never_made)
        self.process.start()

    def close(self):
        assert self.process.is_alive()
        self.process.terminate()
        self.process.join()


def never_made():
    time.sleep(3600)


class Native(Counter):
    """One to a process. Its `fault` comes in the second step of a `share` of its episodes."""

    alive = False

    def __init__(self, fault="segfault", share=0.0, notes=None, step_s=0.0):
        super().__init__()
        assert not Native.alive
        Native.alive, self.fault, self.share, self.notes, self.step_s = True, fault, share, notes, step_s

    def reset(self, *, seed=None, options=None):
        self.seed = self.seed if seed is None else seed
        return super().reset(seed=seed)

    def step(self, action):
        time.sleep(self.step_s)
        if self.count[0] == 1 and self.np_random.random() < self.share:
            if self.notes:
                Path(self.notes, str(self.seed)).touch()
            if self.fault == "segfault":
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                ctypes.string_at(0)
            elif self.fault == "hang":
                ctypes.PyDLL(None).sleep(3600)  # With the GIL.
            raise ZeroDivisionError("the game's own fault")
        return super().step(action)

    def close(self):
        Native.alive = False


def leaves_its_draws(folder):
    Path(folder, str(os.getpid())).write_text(f"{random.random()} {np.random.random()} {_torch_draw()}")
    return gymnasium.make("CartPole-v1")


def _torch_draw():
    return sys.modules["torch"].rand(()).item() if "torch" in sys.modules else random.random()
