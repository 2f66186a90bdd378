"""`sparring.load`: a trained policy that speaks its env's own formats."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch

from sparring.acting.actors import PolicyActor, as_tensors
from sparring.acting.play import check_masks
from sparring.data.layout import Array
from sparring.data.model_file import ModelFile, decode, read_bytes
from sparring.data.spec import Leaf
from sparring.envs.actions import ActionDecoder
from sparring.envs.spaces import nest, pick, pick_checked
from sparring.errors import InputError
from sparring.nets.policy import Policy
from sparring.runs.folder import RunFolder


class Player:
    def __init__(self, file: ModelFile, seed: int | None = None) -> None:
        header = file.header
        self.config, self.spec = header.config, header.spec
        self.version, self.steps_trained = header.version, header.steps_trained
        self.network = Policy(header.spec, header.config.net).requires_grad_(False)
        self.network.load_arrays(file.tensors)
        self._actor = PolicyActor(self.network, np.random.SeedSequence(seed))
        self._decoders = {leaf.name: ActionDecoder(leaf) for leaf in self.spec.actions}

    def act(
        self, observation: Any, state: None = None, mask: Any = None, greedy: bool = True
    ) -> tuple[Any, None]:
        """The action for one observation, and the recurrent state to pass next time (None for this network).

        Args:
            mask: the legal actions, in the form that Gymnasium's `action_space.sample(mask)` takes.
            greedy: the likeliest action, rather than a draw.
        """
        self._actor.greedy = greedy
        sampled = self._actor.decide(self._observations(observation), self._masks(mask)).actions
        batches = [decode(sampled[name]) for name, decode in self._decoders.items()]
        leaves = self.spec.actions
        values = [
            batch.item() if leaf.discrete and not leaf.shape else batch[0, ...]
            for leaf, batch in zip(leaves, batches, strict=True)
        ]
        return nest(leaves, values), state

    @torch.inference_mode()
    def value(self, observation: Any, state: None = None) -> float:
        """The expected discounted return, in the env's reward units (after `reward.clip`, if that is set)."""
        return self.network.value.mean(self.network(as_tensors(self._observations(observation)))).item()

    def _observations(self, observation: Any) -> dict[str, Array]:
        arrays = {leaf.name: pick_checked(observation, leaf)[None] for leaf in self.spec.observations}
        for name, array in arrays.items():
            if array.dtype.kind == "f" and np.isnan(array).any():
                raise InputError(f"{name} holds NaN")
        return arrays

    def _masks(self, mask: Any) -> dict[str, Array]:
        if mask is None:
            return {}
        given = {leaf.name: (leaf, pick(mask, leaf)) for leaf in self.spec.actions if leaf.discrete}
        masks = {name: _pad_mask(leaf, part) for name, (leaf, part) in given.items() if part is not None}
        check_masks(masks, np.ones(1, bool))
        return masks


def _pad_mask(leaf: Leaf, mask: Any) -> Array:
    """One array for each element, nested like the leaf's shape, as [1, elements, values]."""
    rows = [mask]
    for _ in leaf.shape:
        rows = [row for group in rows for row in group]
    if [np.shape(row) for row in rows] != [(size,) for size in leaf.sizes]:
        raise InputError(
            f"the mask of {leaf.name} must have an entry for each value; its sizes are {list(leaf.sizes)}"
        )
    padded = np.zeros((1, *leaf.mask_shape), bool)
    for element, row in enumerate(rows):
        padded[0, element, : len(row)] = row
    return padded


def load(player: str | os.PathLike[str], seed: int | None = None) -> Player:
    """Opens a run folder's latest policy, a policy file or a checkpoint. It runs no code from the file.

    Args:
        seed: for the draws of `act(..., greedy=False)`.
    """
    path = Path(player).expanduser()
    if path.is_dir():
        folder = RunFolder(path)
        if not folder.policy_file.exists():
            raise InputError(
                f"{path} has no policy yet" if folder.holds_run() else f"{path} is not a run folder"
            )
        path = folder.policy_file
    return Player(decode(read_bytes(path), path), seed)
