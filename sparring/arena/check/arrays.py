"""Holds a BatchEnv's arrays to their contract, after its reset and after each step."""

import numpy as np

from sparring.arena.check.findings import Findings, Unplayable
from sparring.arena.check.observations import inspect_bounds
from sparring.data.layout import MAX_MAGNITUDE, Array
from sparring.data.spec import Leaf
from sparring.envs.batch_env import BatchEnv
from sparring.envs.env_list import EnvList
from sparring.envs.gymnasium_vector import GymnasiumVector
from sparring.envs.isolation.messages import outcome_arrays

STALE_FLAGS = "terminated, truncated and over speak of the last step alone, so clear them in the next"
_UNWRITTEN = 0x5A  # Each byte of the final observations, until the game writes them.


class ArrayInspector:
    def __init__(self, env: BatchEnv, findings: Findings) -> None:
        self._env, self._findings = env, findings
        self._arrays = outcome_arrays(env)
        self._ended = np.zeros_like(env.acting)
        self._is_users = not isinstance(env, EnvList | GymnasiumVector)
        for array in env.final_observations.values() if self._is_users else ():
            array.view(np.uint8).fill(_UNWRITTEN)

    def inspect(self) -> None:
        env = self._env
        self._inspect_identity()
        for role, part in env.spec.by_role().items():
            own = np.array(env.spec.seat_roles) == role
            for leaf in part.observations:
                self._inspect_values(leaf, env.observations[leaf.name][env.acting & own])
                self._inspect_final(
                    leaf, env.final_observations[leaf.name][env.truncated & ~env.terminated & own]
                )
            for leaf in part.actions:
                if leaf.masked and leaf.button is None:
                    self._inspect_mask(leaf, env.masks[leaf.name][env.acting & own])
        self._inspect_finite("the reward", env.rewards)
        self._inspect_endings()
        if any(kind in ("rebound", "empty_mask") for kind, _ in self._findings.problems):
            raise Unplayable

    def _inspect_identity(self) -> None:
        for name, array in outcome_arrays(self._env).items():
            if array is not self._arrays.get(name):
                problem = f"the BatchEnv has replaced its array of {name}, and play still reads the old one"
                self._findings.add("rebound", name, problem, "fill it in place: array[:] = values")

    def _inspect_final(self, leaf: Leaf, values: Array) -> None:
        if self._is_users and values.size and (values.view(np.uint8) == _UNWRITTEN).all():
            problem = f"a seat was truncated, but its final {leaf.name} was not written"
            self._findings.add(
                "endings", "final", problem, "fill final_observations before the game restarts"
            )
        else:
            self._inspect_values(leaf, values)

    def _inspect_values(self, leaf: Leaf, values: Array) -> None:
        self._inspect_finite(leaf.name, values)
        if leaf.discrete:
            flat = values.reshape(len(values), leaf.elements)
            inspect_bounds(self._findings, leaf, flat, leaf.starts, np.add(leaf.starts, leaf.sizes) - 1)

    def _inspect_finite(self, name: str, values: Array) -> None:
        if values.dtype.kind == "f" and len(wrong := values[~(np.abs(values) < np.float64(MAX_MAGNITUDE))]):
            self._findings.add(
                "not_finite",
                name,
                f"{name} holds {wrong[0]:g}, and training drops every unroll in which it does",
                "look for a division by zero or a value that was never set; give 0 for what is absent",
            )

    def _inspect_mask(self, leaf: Leaf, masks: Array) -> None:
        if not masks.any(axis=2).all():
            self._findings.add(
                "empty_mask",
                leaf.name,
                f"the mask of {leaf.name} leaves a seat that must act no legal action",
                "keep one action legal, such as a pass, or end the episode when no move is left",
            )

    def _inspect_endings(self) -> None:
        env = self._env
        ending = env.terminated | env.truncated
        if self._is_users and (ending & self._ended & ~env.over[:, None]).any():
            self._findings.add("endings", "again", "a seat ends twice in one episode", STALE_FLAGS)
        self._ended |= ending
        if not self._ended[env.over].all():
            self._findings.add(
                "endings",
                "over",
                "a game is over, but one of its seats was neither terminated nor truncated",
                "set one of the two for every seat, or its rewards run on into the next episode",
            )
        self._ended[env.over] = False
