"""Prints how many steps of Hungry Geese one core makes in a second, features included.

Run it as `python -m benchmarks.geese_engine`. The `careful` bot plays, so most geese are alive and long; its
own time is left out.
"""

import time

import numpy as np

from sparring.data.turn import Turn
from sparring.games.geese import game
from sparring.games.geese.env import Geese
from sparring.games.geese.features import ACTION_LEAF
from sparring.games.geese.spec import VIEWS

GAMES, WARM_UP_STEPS, STEPS = 256, 200, 1000


def measure(view: str) -> tuple[float, float]:
    """Game steps in a second of CPU time, and the mean number of geese alive."""
    env = Geese(GAMES, view)
    env.reset(np.random.SeedSequence(0))
    bot = game.bots["careful"](env, np.random.SeedSequence(1))
    actions = np.zeros(env.acting.shape, np.int64)
    seconds, decisions = 0.0, 0
    for step in range(-WARM_UP_STEPS, STEPS):
        seats = np.flatnonzero(env.acting)
        turn = Turn("", seats, env.heading.take(seats) < 0, {}, {})
        actions.put(seats, bot.decide(turn).actions[ACTION_LEAF])
        start = time.process_time()
        env.step({ACTION_LEAF: actions})
        if step >= 0:
            seconds += time.process_time() - start
            decisions += len(seats)
    return GAMES * STEPS / seconds, decisions / (GAMES * STEPS)


if __name__ == "__main__":
    for view in VIEWS:
        speed, alive = measure(view)
        print(f"{view}: {speed:,.0f} game steps/s, with {alive:.1f} geese alive")
