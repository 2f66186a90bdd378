"""Copies what a Python env shows one seat into a BatchEnv's arrays, since the env may reuse its own."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from sparring.data.layout import Array
from sparring.data.spaces import pick, pick_checked
from sparring.envs.batch_env import BatchEnv
from sparring.envs.masks import MASK, can_be_masked, find_mask, pad_mask, part_of_mask
from sparring.errors import InputError


class SeatWriter:
    """`write` and `write_final` take a game's number and an observation. `show` does masks and checks too."""

    def __init__(self, env: BatchEnv, seat: int) -> None:
        self.role = role = env.spec.by_role()[env.spec.seat_roles[seat]]
        self.write = self._writer(env.observations, seat)
        self.write_final = self._writer(env.final_observations, seat)
        self._masks = [(leaf, env.masks[leaf.name][:, seat]) for leaf in role.actions if leaf.masked]
        self._expects_no_mask = can_be_masked(role) and not self._masks
        self._checked = False

    def show(self, game: int, observation: Any, info: Any) -> None:
        """For a seat that decides next. Only the first is checked in full: that costs as much as a move."""
        if not self._checked:
            for leaf in self.role.observations:
                pick_checked(observation, leaf)
        self.write(game, observation)
        if self._masks:
            self._write_masks(game, find_mask(observation, info))
        elif info:
            self.refuse_mask(info)
        self._checked = True

    def inspect_with(self, inspect: Callable[[Any], None], terminated: Array) -> None:
        """From now on it first hands over each observation that counts. `terminated` is [N], of this seat."""
        write, write_final = self.write, self.write_final

        def inspected(game: int, observation: Any, final: bool = False) -> None:
            if not (final and terminated[game]):
                inspect(observation)
            (write_final if final else write)(game, observation)

        self.write, self.write_final, self._checked = inspected, partial(inspected, final=True), True

    def refuse_mask(self, info: Any) -> None:
        if self._expects_no_mask and find_mask(None, info) is not None:
            raise InputError(f"the game's info has an {MASK} now but had none at reset: give one there too")

    def _write_masks(self, game: int, mask: Any) -> None:
        for leaf, array in self._masks:
            part = part_of_mask(mask, leaf) if leaf.path else mask
            if leaf.shape or not self._checked:
                array[game] = pad_mask(leaf, part)
            elif part is None:
                array[game] = True
            elif not leaf.mask_by_button and len(part) == leaf.sizes[0]:
                array[game] = part
            elif leaf.mask_by_button and getattr(part, "shape", None) == (len(leaf.used), leaf.sizes[0]):
                array[game, :, 0] = part
            else:
                array[game] = pad_mask(leaf, part)

    def _writer(self, arrays: Mapping[str, Array], seat: int) -> Callable[[int, Any], None]:
        targets = [(leaf, arrays[leaf.name][:, seat]) for leaf in self.role.observations]

        def write_nested(game: int, observation: Any) -> None:
            for leaf, array in targets:
                array[game] = pick(observation, leaf)

        first_leaf, first_array = targets[0]
        return write_nested if first_leaf.path else first_array.__setitem__
