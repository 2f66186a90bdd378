"""`dogfight`'s step rate against bare JSBSim's, in CPU time, and the time of 100 evaluation fights."""

import time
from collections.abc import Callable
from contextlib import closing

import jsbsim
import numpy as np
import psutil

import sparring
from sparring.config.layers import merge
from sparring.envs.find import make_env
from sparring.games.dogfight.jet import TICKS, Jet
from sparring.games.dogfight.spec import ACTION

_GAMES, _ROUNDS, _STEPS = 16, 10, 40
_GENTLE_CLIMB = [20, 17, 20, 14]


def _cpu_s() -> float:
    children = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return time.process_time() + float(children)


def _bare(all_models: bool) -> Callable[[], int]:
    """Nothing is set or read between the ticks."""
    simulators: list[jsbsim.FGFDMExec] = []
    for _ in range(2 * _GAMES):
        (jet := Jet()).start(0, 0, 6000, 0, 240)
        jet.simulator["fcs/elevator-cmd-norm"], jet.simulator["fcs/throttle-cmd-norm"] = -0.15, 0.48
        for entry in jet.simulator.get_property_catalog() if all_models else ():
            if entry.startswith("simulation/models/"):
                jet.simulator[entry.split()[0]] = 1
        simulators.append(jet.simulator)

    def step() -> int:
        for run in (simulator.run for simulator in simulators):
            for _ in range(TICKS):
                run()
        return len(simulators)

    return step


def _ours(env: sparring.BatchEnv) -> Callable[[], int]:
    env.reset(np.random.SeedSequence(0))
    actions, seen = {ACTION: np.tile(_GENTLE_CLIMB, (_GAMES, 2, 1))}, np.zeros(_GAMES, bool)

    def step() -> int:
        decisions = int(env.acting.sum())
        env.step(actions)
        seen[env.acting[:, 0]] = True
        return decisions

    while not seen.all():
        step()
    return step


def main() -> None:
    plain, isolated = (
        make_env(merge({"game": "dogfight", "rollout.isolation": isolation}), _GAMES)
        for isolation in ("none", "process")
    )
    with closing(isolated):
        steppers = {
            "bare JSBSim": _bare(all_models=True),
            "bare JSBSim, less the idle models": _bare(all_models=False),
            "dogfight": _ours(plain),
            "dogfight, isolated": _ours(isolated),
        }
        totals = np.zeros((len(steppers), 2))
        for _ in range(_ROUNDS):  # In turns, since a machine's speed drifts.
            for total, step in zip(totals, steppers.values(), strict=True):
                began, decisions = _cpu_s(), 0
                while decisions < 2 * _GAMES * _STEPS:
                    decisions += step()
                total += decisions, _cpu_s() - began
    rates = totals[:, 0] / totals[:, 1]
    for name, rate in zip(steppers, rates, strict=True):
        print(f"{name}: {rate:,.0f} decisions a CPU-second, {rate / rates[0]:.0%}")
    began = time.perf_counter()
    result = sparring.evaluate("straight", 100, against="straight", game="dogfight")
    print(f"100 fights of {result['length_mean']:.0f} steps: {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    main()
