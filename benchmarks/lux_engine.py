"""Compares the speed of Lux here and in the official engine, in turns per second of CPU time.

Run it as `python -m benchmarks.lux_engine [SIZE]...`. The `builder` bot plays both teams. Our time includes
new maps, and is given without and with the network's inputs and masks, which the official engine does not
make. The official engine's is that of its node process alone.
"""

import sys
import time
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module

import numpy as np

from benchmarks.engine import GAMES, measure
from benchmarks.lux_official import OfficialEngine
from sparring import Array, Turn
from sparring.games.lux import game
from sparring.games.lux.commands import write_commands
from sparring.games.lux.env import Lux
from sparring.games.lux.orders import ACTIONS, give_orders
from sparring.games.lux.position import TURNS

EPISODES = 3


def our_speeds(size: int) -> tuple[float, float]:
    """Without the observations, and with them."""
    observing = []

    class Timed(Lux):
        def _observe(self) -> None:
            start = time.process_time()
            super()._observe()
            observing.append(time.process_time() - start)

    whole, _ = measure(replace(game, make_batch=Timed), "builder", TURNS, board=size, sizes=[size])
    return 1 / (1 / whole - sum(observing[-TURNS:]) / (GAMES * TURNS)), whole


def commands_of(env: Lux, actions: Mapping[str, Array]) -> list[list[str]]:
    """By team, for an env of one game."""
    position = env.positions.copy()[0]
    for team in range(2):
        grids = tuple(actions[name].reshape(2, env.side, env.side)[team] for name in ACTIONS)
        give_orders(position, team, grids, tuple(mask[0, team] for mask in env.mask_grids))
    return [write_commands(position, team) for team in range(2)]


def wrapper_seconds(engine: OfficialEngine, size: int) -> float:
    """What `kaggle_environments` adds to each turn in Python."""
    turns, configuration = scripted_episode(engine, size, 0), {"width": size, "height": size, "seed": 0}
    env = import_module("kaggle_environments").make("lux_ai_2021", configuration)
    start = time.process_time()
    for commands in turns:
        env.step(commands)
    return (time.process_time() - start) / len(turns)


def scripted_episode(engine: OfficialEngine, size: int, seed: int) -> list[list[list[str]]]:
    """Starts it there, and plays it here. Gives each turn's commands by team."""
    env, seeds, turns = Lux(1, board=size), np.random.SeedSequence(seed), []
    env.reset(seeds)
    env.load(0, engine.start(size, seed))
    bot = game.bots["builder"](env, seeds)
    while not env.over[0]:
        seen, masks = (
            {name: each[0] for name, each in part.items()} for part in (env.observations, env.masks)
        )
        chosen = bot.decide(Turn("", np.arange(2), np.zeros(2, bool), seen, masks)).actions
        turns.append(commands_of(env, chosen))
        env.step(chosen)
    return turns


def official_speed(engine: OfficialEngine, size: int) -> float:
    turns, start = 0, engine.cpu_seconds()
    for seed in range(EPISODES):
        for commands in scripted_episode(engine, size, seed):
            engine.play(commands)
            turns += 1
    return turns / (engine.cpu_seconds() - start)


if __name__ == "__main__":
    with OfficialEngine() as official:
        official_speed(official, 12)  # Lets node compile its hot code.
        for side in map(int, sys.argv[1:] or ("12", "32")):
            theirs = official_speed(official, side)
            wrapped = 1 / (1 / theirs + wrapper_seconds(official, side))
            print(f"side {side}: {theirs:,.0f} turns/s in node alone, and {wrapped:,.0f} by env.step")
            for what, ours in zip(("the rules", "with observations"), our_speeds(side), strict=True):
                print(
                    f"  {what}: {ours:,.0f}, or {ours / theirs:.0f} and {ours / wrapped:.0f} times those",
                    flush=True,
                )
