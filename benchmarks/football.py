"""Prints football's steps in a CPU-second, as a share of the bare engine's over the very same episodes.

Run it as `python -m benchmarks.football`. The bare engine takes the actions and steps, and is asked only
whether play is on. With isolation, the time of the game's process and that of its owner both count.
"""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np
import psutil

from sparring import BatchEnv
from sparring.config.layers import merge
from sparring.data.layout import Array
from sparring.envs.find import make_env
from sparring.games.football.actions import Action, on_side
from sparring.games.football.engine import borrow_engine, kick_off, library, resume
from sparring.games.football.match import SET_PIECE_STEPS
from sparring.games.football.position import METRES_X
from sparring.games.football.scenario import choose_scenario
from sparring.games.football.spec import ACTION, SITUATION

CASES: list[dict[str, Any]] = [
    {"scenario": "academy_empty_goal_close"},
    {"scenario": "academy_3_vs_1_with_keeper"},
    {"scenario": "11_vs_11_kaggle"},
]
# The three take turns, so that a busy machine slows them alike.
ROUNDS, STEPS = 10, 100


class Bare:
    """Plays again what the game has played."""

    def __init__(self, game_args: dict[str, Any], seeds: np.random.SeedSequence) -> None:
        self._scenario, self._engine = choose_scenario(**game_args), borrow_engine()
        self._stream = np.random.default_rng(seeds.generate_state(1, np.uint64)[0])
        self._orders = [getattr(library().e_BackendAction, action.name.lower()) for action in Action]
        self._start()

    def play(self, moves: list[tuple[list[int], bool]]) -> None:
        for actions, over in moves:
            for side, action in enumerate(actions):
                self._engine.perform_action(self._orders[action], not side, 0)
            self._engine.step()
            if over:
                self._start()
            else:
                resume(self._engine, self._engine.get_info())

    def ball(self) -> float:
        return float(self._engine.get_info().ball_position[0])

    def _start(self) -> None:
        kick_off(self._engine, self._scenario.configure(int(self._stream.integers(1 << 31))))


def step(env: BatchEnv, actions: Array) -> None:
    env.step({ACTION.name: actions})
    while not env.acting.any():  # An isolated game has not answered yet.
        env.step({ACTION.name: actions})


def cpu_s(work: Callable[..., None], *arguments: Any) -> float:
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def measure(game_args: dict[str, Any]) -> list[float]:
    """Steps in a CPU-second of random legal play: bare, as the game, and isolated."""
    settings = {"game": "football", "game_args": game_args}
    plain, isolated = (
        make_env(merge(settings, {"rollout.isolation": kind}), 1) for kind in ("none", "process")
    )
    with closing(plain), closing(isolated):
        isolated.reset(seeds := np.random.SeedSequence(0))
        step(isolated, np.zeros_like(plain.acting, int))
        (child,) = psutil.Process().children()
        # The seed that isolation hands to its game.
        plain.reset(seeds := np.random.SeedSequence(int(np.random.default_rng(seeds).integers(1 << 63))))
        bare, random, waited = Bare(game_args, seeds), np.random.default_rng(0), 0
        seconds = np.array([0, 0, -sum(child.cpu_times()[:2])])
        for _ in range(ROUNDS):
            chosen, moves = [], []
            for _ in range(STEPS):
                legal = plain.masks[ACTION.name][:, :, 0]
                chosen.append(actions := (random.random(legal.shape) * legal).argmax(2))
                taken = [on_side(side, action) for side, action in enumerate(actions[0].tolist())]
                seconds[1] += cpu_s(step, plain, actions)
                moves.append(
                    ([Action.BUILTIN_AI] * len(taken) if waited >= SET_PIECE_STEPS else taken, plain.over[0])
                )
                waited = waited + 1 if plain.observations[SITUATION.name][0, 0, 0] else 0
            seconds[0] += cpu_s(bare.play, moves)
            seconds[2] += sum(cpu_s(step, isolated, actions) for actions in chosen)
        seconds[2] += sum(child.cpu_times()[:2])
        ends = [bare.ball() * METRES_X, plain.scene(0)["ball"][0]]
        assert abs(ends[0] - ends[1]) < 0.01, f"the two played different episodes: the ball is at {ends}"
    return [ROUNDS * STEPS / each for each in seconds]


if __name__ == "__main__":
    print("| scenario | bare engine | `football` | share | isolated | share |\n" + "| --- " * 6 + "|")
    for case in CASES:
        bare, *others = measure(case)
        shares = " | ".join(f"{rate:,.0f} | {rate / bare:.0%}" for rate in others)
        print(f"| `{case['scenario']}` | {bare:,.0f} | {shares} |", flush=True)
