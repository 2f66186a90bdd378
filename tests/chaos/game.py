"""A game whose every step can be traced, and whose bots have known results."""

import secrets
import time

import numpy as np
from gymnasium import spaces

import sparring
from sparring.data.spaces import describe
from sparring.data.turn import Decision
from sparring.envs.batch_env import BatchEnv

CUES, ANSWERS, ROUNDS = 64, 8, 8
CUE, TAG = "observation['cue']", "observation['tag']"
RIGHT = np.random.default_rng(0).integers(ANSWERS, size=CUES)
# The faults, not the cores, should decide the timings.
_STEP_S = 0.01


def seal(serials, cues):
    return (serials.astype(np.uint64) * np.uint64(2654435761) + cues.astype(np.uint64)) % np.uint64(1 << 52)


def quiz_spec():
    seen = spaces.Dict(cue=spaces.Discrete(CUES), tag=spaces.Box(0, np.inf, (3,), np.float64))
    return describe(seen, spaces.Discrete(ANSWERS)).model_copy(update={"seats": 2})


class Quiz(BatchEnv):
    """Each cue has one right answer, and the seat with more of them wins.

    A step's tag is its serial number, the time at which it was shown, and a seal over serial and cue.
    """

    def __init__(self, games):
        super().__init__(quiz_spec(), games)
        self._serial = secrets.randbits(51)

    def reset(self, seeds):
        self._random, self._round = np.random.default_rng(seeds), np.zeros(self.games, int)
        self._ask()

    def stagger(self):
        self._round = np.arange(self.games) % ROUNDS

    def step(self, actions):
        time.sleep(_STEP_S)
        self.rewards[:, :, 0] = actions["action"] == RIGHT[self.observations[CUE]]
        self._round = (self._round + 1) % ROUNDS
        self.over[:] = self._round == 0
        self.terminated[:] = self.over[:, None]
        self._ask()

    def _ask(self):
        cues = self.observations[CUE]
        cues[:] = self._random.integers(CUES, size=cues.shape)
        serials = self._serial + np.arange(cues.size).reshape(cues.shape)
        self._serial += cues.size
        self.observations[TAG][:] = np.stack(
            [serials, np.full(cues.shape, time.monotonic()), seal(serials, cues)], 2
        )


class Answers:
    def __init__(self, error):
        self._error = error

    def decide(self, turn):
        return Decision({"action": (RIGHT[turn.observations[CUE]][:, None] + self._error) % ANSWERS})


quiz = sparring.Game(
    make_batch=Quiz,
    describe=quiz_spec,
    bots={"perfect": lambda *_: Answers(0), "hopeless": lambda *_: Answers(1)},
    preset={
        "rollout.envs": 32,
        "rollout.length": 8,
        "net.hidden": [64],
        "learner.batch": 512,
        "learner.gamma": 0.5,
        "learner.lr": 1e-3,
        "league.opponents": ["perfect", "hopeless"],
        "league.anchor": "hopeless",
        "league.max_wait_s": 10,
        "league.size": 4,
        "league.pair_episodes": 32,
        "eval.against": ["perfect"],
    },
)
