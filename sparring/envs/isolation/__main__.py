"""A game's process."""

import faulthandler
import fcntl
import json
import os
import random
import signal
import sys
from contextlib import closing
from multiprocessing.connection import Connection

import numpy as np

from sparring.config.schema import Config
from sparring.envs.batch_env import BatchEnv
from sparring.envs.find import find_game, make_env
from sparring.envs.isolation.messages import (
    FINE,
    REFUSAL,
    STAGGER,
    STEPS_TO_START,
    actions_dtype,
    outcome_arrays,
)
from sparring.errors import InputError


def play(owner: Connection) -> None:
    settings, seed = json.loads(owner.recv_bytes())
    config, seeds = Config.model_validate(settings), np.random.SeedSequence(seed)
    signal.setitimer(signal.ITIMER_REAL, STEPS_TO_START * (timeout_s := config.rollout.step_timeout_s))
    find_game(config)  # Importing it may seed the global generators, alike in every process.
    np.random.seed(global_seed := int(seeds.generate_state(1)[0]))
    random.seed(global_seed)
    with closing(make_env(config, 1)) as env:
        owner.send_bytes(FINE + env.spec.model_dump_json().encode())
        env.reset(seeds)
        # Made once: after a slow game's step the caches are cold, and every call is dear.
        arrays, actions = outcome_arrays(env).values(), np.zeros(1, actions_dtype(env.spec))
        chosen = {leaf.name: actions[leaf.name] for leaf in env.spec.actions}
        inbox = actions.view(np.uint8).data
        while True:
            signal.setitimer(signal.ITIMER_REAL, 0)
            infos = env.take_infos(np.array([0])) if env.over[0] else {}
            text = json.dumps(infos, default=np.ndarray.tolist) if infos else ""
            owner.send_bytes(b"".join([FINE, *map(np.ndarray.tobytes, arrays), text.encode()]))
            if not (message := owner.recv_bytes()):
                return
            if message.startswith(STAGGER):
                signal.setitimer(signal.ITIMER_REAL, STEPS_TO_START * timeout_s)
                _stagger(env, phase=float(message[1:]))
            else:
                signal.setitimer(signal.ITIMER_REAL, timeout_s)
                inbox[:] = message[1:]
                env.step({name: values.copy() for name, values in chosen.items()})


def _stagger(env: BatchEnv, phase: float) -> None:
    env.stagger_phases[0] = phase
    env.stagger()
    for array in (env.rewards, env.terminated, env.truncated, env.over):
        array.fill(0)  # If it played ahead, that was no step of training.


def _die_with_owner(lifeline: int) -> None:
    """Has the kernel kill this process group when the pipe closes, even in the middle of native code."""
    if sys.platform == "linux":
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def main(socket: int, lifeline: int) -> None:
    _die_with_owner(lifeline)
    os.set_inheritable(socket, False)
    faulthandler.enable()
    faulthandler.register(signal.SIGALRM, chain=True)  # Prints the stack, and then dies of it.
    owner = Connection(socket)  # It stays open until the exit, which comes after any traceback.
    try:
        play(owner)
    except InputError as error:
        owner.send_bytes(REFUSAL + str(error).encode())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
