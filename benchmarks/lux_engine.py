"""Compares the speed of Lux here and in the official engine, in turns per second of CPU time.

Run it as `python -m benchmarks.lux_engine`. The `builder` bot plays both teams. Our time includes both teams'
observations and masks, and new maps. The official engine's is that of its node process alone.
"""

import numpy as np

from benchmarks.engine import measure
from benchmarks.lux_official import OfficialEngine
from sparring import Turn
from sparring.games.lux import game
from sparring.games.lux.codec import Codec

EPISODES = 3


def official_speed(engine: OfficialEngine, size: int) -> float:
    bot, codec = game.bots["builder"](None, np.random.SeedSequence(0)), Codec(size)
    turns, start = 0, engine.cpu_seconds()
    for seed in range(EPISODES):
        observation = engine.start(size, seed)
        while not engine.over:
            commands = []
            for team in range(2):
                turn = Turn(
                    "", np.array([team]), np.array([False]), *codec.encode(observation | {"player": team})
                )
                commands.append(codec.decode(dict(bot.decide(turn).actions)))
            observation = engine.play(commands)
            turns += 1
    return turns / (engine.cpu_seconds() - start)


if __name__ == "__main__":
    with OfficialEngine() as official:
        official_speed(official, 12)  # Lets node compile its hot code.
        for side in (12, 32):
            theirs = official_speed(official, side)
            ours, _ = measure(game, "builder", board=side, sizes=[side])
            print(
                f"{side}×{side}: {ours:,.0f} turns/s against {theirs:,.0f}, {ours / theirs:.0f} times as fast"
            )
