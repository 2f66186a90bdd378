"""Times a game's steps, and chooses how many games and processes keep the cores busy."""

import math
import resource
import time
from itertools import islice
from typing import Any, NamedTuple

import psutil

from sparring.envs.batch_env import BatchEnv
from sparring.envs.machine import usable_bytes, usable_cores
from sparring.envs.random_play import random_steps

SLOW_S = 0.001
MOST_GAMES = 64
_STEPS, _ENOUGH_S = 8, 1.0
# What a step costs the cores when its game has a process of its own.
_ISOLATION_S = 0.0002
_MOST_SERVERS = 64


class Pace(NamedTuple):
    computing_s: float
    waiting_s: float


def measure_pace(env: BatchEnv) -> Pace | None:
    """The least that a step of one game takes, or None as soon as one is quick."""
    paces, steps = list[Pace](), random_steps(env)
    next(steps)  # The reset.
    before = _clocks()
    for _ in islice(steps, _STEPS):
        wall_s, cpu_s, sleeps = (now - then for now, then in zip(_clocks(), before, strict=True))
        # Time that is lost to other processes, which are all starting now, is no waiting.
        paces.append(Pace(cpu_s, max(0, wall_s - cpu_s) if sleeps else 0))
        if sum(paces[-1]) < SLOW_S:
            return None
        if len(paces) > 1 and sum(map(sum, paces)) > _ENOUGH_S:
            break
        before = _clocks()
    return Pace(*map(min, zip(*paces, strict=True)))


def slow_preset(pace: Pace, chosen: dict[str, Any], usual_games: int, may_isolate: bool) -> dict[str, Any]:
    """`chosen` are the settings that the user or the Game gave."""
    servers = chosen.get("launch.servers", min(usable_cores(), _MOST_SERVERS))
    if may_isolate and pace.waiting_s > max(pace.computing_s, SLOW_S):
        # This process has made the game too. Half of the memory is left for all else.
        room = usable_bytes() // (2 * servers * psutil.Process().memory_full_info().uss)
        # Four times as many as the arithmetic says, since each also waits for its server's next batch.
        to_fill_a_core = 2 ** math.ceil(2 + math.log2(sum(pace) / (pace.computing_s + _ISOLATION_S)))
        games = chosen.get("rollout.envs", min(to_fill_a_core, MOST_GAMES, room))
        if 1 < games <= min(room, MOST_GAMES):
            return {"launch.servers": servers, "rollout.envs": games, "rollout.isolation": "process"}
    # A server steps its games one after another, and should get round in a second.
    return {"launch.servers": servers, "rollout.envs": min(usual_games, math.ceil(1 / sum(pace)))}


def _clocks() -> tuple[float, float, float]:
    return time.perf_counter(), time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
