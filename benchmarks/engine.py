"""Times a built-in game's engine while one of its bots plays. The bot's own time is left out."""

import time

import numpy as np

from sparring.data.turn import Turn
from sparring.envs.game import Game

GAMES, WARM_UP_STEPS, STEPS = 256, 200, 1000


def measure(game: Game, bot_name: str, steps: int = STEPS, **game_args: object) -> tuple[float, float]:
    """Game steps in a second of CPU time, and the mean number of seats that act in one."""
    assert game.make_batch
    env = game.make_batch(GAMES, **game_args)
    env.reset(np.random.SeedSequence(0))
    bot = game.bots[bot_name](env, np.random.SeedSequence(1))
    actions = {leaf.name: np.zeros((*env.acting.shape, *leaf.shape), leaf.dtype) for leaf in env.spec.actions}
    first = np.ones_like(env.acting)
    seconds, decisions = 0.0, 0
    for step in range(-WARM_UP_STEPS, steps):
        acting = env.acting.copy()
        observations = {name: array[acting] for name, array in env.observations.items()}
        masks = {name: array[acting] for name, array in env.masks.items()}
        turn = Turn("", np.flatnonzero(acting), first[acting], observations, masks)
        for name, chosen in bot.decide(turn).actions.items():
            actions[name][acting] = chosen.reshape(-1, *actions[name].shape[2:])
        start = time.process_time()
        env.step(actions)
        if step >= 0:
            seconds += time.process_time() - start
            decisions += len(turn.seats)
        first = first & ~acting | env.over[:, None]
    return GAMES * steps / seconds, decisions / (GAMES * steps)
