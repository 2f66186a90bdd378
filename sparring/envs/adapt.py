"""Chooses the adapter for the envs that a factory returned."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium

from sparring.config.schema import Config, Seats
from sparring.envs.batch_env import BatchEnv
from sparring.envs.gymnasium_list import GymnasiumList
from sparring.envs.pettingzoo_aec import AecList
from sparring.envs.pettingzoo_parallel import ParallelList
from sparring.errors import InputError


def adapt(envs: Sequence[Any], config: Config) -> BatchEnv:
    env = envs[0]
    if api := pettingzoo_api(env):
        adapter = AecList if api == "AECEnv" else ParallelList
        return adapter([_without_checks(env) for env in envs], config.seats)
    if not isinstance(env, gymnasium.Env):
        raise InputError(
            f"{config.game} returned a {type(env).__name__}, not a gymnasium.Env, a PettingZoo env or a Game"
        )
    refuse_seat_settings(config)
    if not (hasattr(env, "observation_space") and hasattr(env, "action_space")):
        raise InputError(f"{config.game} must set observation_space and action_space")
    return GymnasiumList(envs)


def pettingzoo_api(env: Any) -> str | None:
    """`AECEnv`, `ParallelEnv` or None. By name, so that a Gymnasium game need not import PettingZoo."""
    names = [_name_in_pettingzoo(kind) for kind in type(env).__mro__]
    return next((name for name in names if name in ("AECEnv", "ParallelEnv")), None)


def refuse_seat_settings(config: Config) -> None:
    if config.seats.model_dump() != Seats().model_dump():
        raise InputError(f"seats.roles and seats.teams are for PettingZoo envs, and {config.game} is not one")


def _name_in_pettingzoo(kind: type) -> str | None:
    return kind.__name__ if kind.__module__.startswith("pettingzoo.utils.") else None


def _without_checks(env: Any) -> Any:
    """Drops PettingZoo's outer wrappers that only catch calls out of order, and illegal actions.

    Sparring makes neither, and they cost more than most games do. Any other wrapper stays, with all that is
    inside it, and so does one on which the user has set something.
    """
    checks = ("OrderEnforcingWrapper", "AssertOutOfBoundsWrapper", "TerminateIllegalWrapper")
    while _name_in_pettingzoo(type(env)) in checks and [key for key in vars(env) if key[0] != "_"] == ["env"]:
        env = env.env
    if _name_in_pettingzoo(type(env)) == "aec_to_parallel_wrapper":
        inner = env.aec_env = _without_checks(env.aec_env)
        if inner is inner.unwrapped:  # The wrapper calls `last()` before each move, and discards the result.
            inner.last = partial(inner.last, False)
    return env
