"""`sparring.load`: a trained policy that speaks its env's own formats."""

import os
from typing import Any

import numpy as np

from sparring.acting.players import checked_temperature, policy_actor
from sparring.config.request import with_absolute_paths
from sparring.data.layout import Array
from sparring.data.model_file import ModelFile
from sparring.data.spaces import nest, pick_checked
from sparring.data.turn import Turn
from sparring.envs.actions import ActionDecoder
from sparring.envs.masks import check_masks, find_mask, pad_mask, part_of_mask
from sparring.errors import InputError
from sparring.runs.players import read_playable

_ONE_SEAT, _NOT_FIRST = np.zeros(1, np.int64), np.zeros(1, bool)


class Player:
    def __init__(self, file: ModelFile, seed: int | None = None) -> None:
        header = file.header
        self.config, self.spec = header.config, header.spec
        self.version, self.steps_trained = header.version, header.steps_trained
        self._roles = self.spec.by_role()
        self._role_of = dict(zip(self.spec.seat_names, self.spec.seat_roles, strict=True))
        self._actor = policy_actor(file, np.random.SeedSequence(seed))
        self.networks = self._actor.policies  # The torch modules, by role. A lone role is "".
        self._decoders = {leaf.name: ActionDecoder(leaf) for leaf in self.spec.actions}

    def act(
        self,
        observation: Any,
        state: Array | None = None,
        mask: Any = None,
        greedy: bool = True,
        role: str | None = None,
        temperature: float | None = None,
    ) -> tuple[Any, Array | None]:
        """The action for one observation, and the state to pass next time (None without a `net.core`).

        Args:
            state: what the seat's last call returned, or None at the start of an episode.
            mask: the legal actions, in the form of an env's `action_mask`. By default, the observation's
                if it has one.
            greedy: the likeliest action, rather than a draw.
            role: a role's name or an agent's. Needed only where several roles' spaces fit the observation.
            temperature: of a draw. By default, the run's `rollout.temperature`.
        """
        self._actor.greedy, self._actor.temperature = greedy, checked_temperature(temperature, self.config)
        self._recall(state)
        if mask is None and any(leaf.masked for leaf in self.spec.actions):
            mask = find_mask(observation)
        sampled = self._actor.decide(turn := self._turn(observation, mask, role)).actions
        leaves = self._roles[turn.role].actions
        batches = [self._decoders[leaf.name](sampled[leaf.name]) for leaf in leaves]
        values = [
            batch.item() if leaf.discrete and not leaf.shape else batch[0, ...]
            for leaf, batch in zip(leaves, batches, strict=True)
        ]
        return nest(leaves, values), self._actor.states[0].copy() if self.config.net.state_width else None

    def value(self, observation: Any, state: Array | None = None, role: str | None = None) -> float:
        """The expected discounted return, in the env's reward units after `reward.weights` and `reward.clip`.

        Args:
            state: the one that `act` takes with this observation.
        """
        self._recall(state)
        return float(self._actor.values(self._turn(observation, None, role))[0])

    def _recall(self, state: Array | None) -> None:
        shape = self._actor.states.shape[1:]
        if state is not None and np.shape(state) != shape:
            raise InputError("state must be None, or what this policy's `act` returned last")
        self._actor.states[0] = 0 if state is None else state

    def _turn(self, observation: Any, mask: Any, role: str | None) -> Turn:
        role = self._find_role(observation, role)
        return Turn(
            role, _ONE_SEAT, _NOT_FIRST, self._observations(observation, role), self._masks(mask, role)
        )

    def _find_role(self, observation: Any, given: str | None) -> str:
        if len(self._roles) == 1:
            return next(iter(self._roles))
        if given is not None:
            if (role := self._role_of.get(given, given)) not in self._roles:
                raise InputError(f"{given} is no role or agent; the roles are {', '.join(self._roles)}")
            return role
        fitting, refusals = [], []
        for role in self._roles:
            try:
                self._observations(observation, role)
                fitting.append(role)
            except InputError as error:
                refusals.append(str(error))
        if not fitting:
            raise InputError(f"the observation fits no role: {'; '.join(refusals)}")
        if len(fitting) > 1:
            raise InputError(f"say which role plays, with role=: {' and '.join(fitting)} see the same spaces")
        return fitting[0]

    def _observations(self, observation: Any, role: str) -> dict[str, Array]:
        arrays = {leaf.name: pick_checked(observation, leaf)[None] for leaf in self._roles[role].observations}
        for name, array in arrays.items():
            if array.dtype.kind == "f" and np.isnan(array).any():
                raise InputError(f"{name} holds NaN")
        return arrays

    def _masks(self, mask: Any, role: str) -> dict[str, Array]:
        if mask is None:
            return {}
        given = [(leaf, part_of_mask(mask, leaf)) for leaf in self._roles[role].actions if leaf.discrete]
        masks = {leaf.name: pad_mask(leaf, part)[None] for leaf, part in given if part is not None}
        check_masks(self._roles[role], masks)
        return masks


def load(player: str | os.PathLike[str], seed: int | None = None, *, factory: str | None = None) -> Player:
    """Opens a run folder's latest policy, `DIR@best`, a policy file or a checkpoint.

    It imports no code but a `net.factory` that is installed, is given here, or is a run folder's own.

    Args:
        seed: for the draws of `act(..., greedy=False)`.
        factory: the `net.factory` of a policy that was trained with one.
    """
    factory = with_absolute_paths({"net.factory": factory})["net.factory"]
    return Player(read_playable(player, factory, chosen=True), seed)
