"""One role's whole decision as a torch module: raw observations in, and the env's likeliest actions out."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from sparring.data.layout import Array
from sparring.data.spec import GameSpec, Leaf
from sparring.envs.actions import ActionDecoder
from sparring.errors import InputError
from sparring.nets.heads import CategoricalHead
from sparring.nets.policy import Policy

STATE, NEXT_STATE, VALUE = "state", "next_state", "value"


def name_of(kind: str, leaf: Leaf) -> str:
    return ".".join(map(str, (kind, *leaf.path)))


def inputs_of(
    role: GameSpec, observations: Mapping[str, Array], masks: Mapping[str, Array]
) -> dict[str, Array]:
    """From arrays by leaf name. A mask has its action's own shape, and then the values."""
    inputs = {name_of("observation", leaf): observations[leaf.name] for leaf in role.observations}
    for leaf in (leaf for leaf in role.actions if leaf.masked):
        mask = masks[leaf.name]
        inputs[name_of("mask", leaf)] = mask.reshape(*mask.shape[:-2], *leaf.shape, mask.shape[-1])
    if len(inputs) < len(role.observations) + sum(leaf.masked for leaf in role.actions):
        raise InputError("two of the game's keys have the same dotted name; rename the one with a dot in it")
    return inputs


class Decider(nn.Module):
    def __init__(self, policy: Policy, role: GameSpec, temperature: float) -> None:
        super().__init__()
        self.policy, self._role, self._temperature = policy, role, temperature

    def forward(self, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        policy, role = self.policy, self._role
        observations = {leaf.name: inputs[name_of("observation", leaf)] for leaf in role.observations}
        features, states = policy(observations, inputs.get(STATE))
        odds = policy.heads(features, self._temperature)
        chosen, outputs = dict[str, Tensor](), dict[str, Tensor]()
        for leaf in sorted(role.actions, key=lambda leaf: leaf.button is not None):
            pressed = None if leaf.button is None else chosen[role.button_of(leaf).name][:, 0]
            used = None if pressed is None else torch.tensor(leaf.used)[pressed]
            if leaf.discrete:
                log_probs = CategoricalHead.log_probs(
                    odds[leaf.name], self._legal(leaf, inputs, pressed, used)
                )
                likeliest = log_probs.argmax(1).T
                outputs[name_of("probabilities", leaf)] = (
                    log_probs.exp().permute(2, 0, 1).reshape(-1, *leaf.shape, max(leaf.sizes))
                )
            else:
                likeliest = odds[leaf.name][:, 1:].T
            chosen[leaf.name] = likeliest if used is None else likeliest * used[:, None]
        actions = {name_of("action", leaf): _decoded(leaf, chosen[leaf.name]) for leaf in role.actions}
        outputs = actions | outputs | {VALUE: policy.value.mean(features.shared).float()}
        return outputs if states is None else outputs | {NEXT_STATE: states.nan_to_num(0, 0, 0)}

    def _legal(
        self, leaf: Leaf, inputs: Mapping[str, Tensor], pressed: Tensor | None, used: Tensor | None
    ) -> Tensor | None:
        """[B, elements, values]. A label that its button does not use ignores the env's mask."""
        legal = inputs.get(name_of("mask", leaf))
        if legal is not None:
            legal = legal.reshape(-1, *leaf.offered_mask_shape)
            if pressed is not None and used is not None:
                if leaf.mask_by_button:
                    legal = legal[torch.arange(pressed.shape[0]), pressed]
                legal = legal | ~used[:, None, None]
        if not leaf.points_at:
            return legal
        lists = [inputs[name_of("observation", each)] for each in self._role.lists_of(leaf)]
        filled = torch.cat([units[:, None, :, 0].float() != 0 for units in lists], 2)
        return filled if legal is None else legal & filled


def _decoded(leaf: Leaf, chosen: Tensor) -> Tensor:
    decoder = ActionDecoder(leaf)
    if leaf.discrete:
        values = chosen + torch.tensor(decoder.starts)
    else:
        centre, reach, low, high = map(
            torch.tensor, (decoder.centre, decoder.reach, decoder.low, decoder.high)
        )
        values = (centre + reach * chosen.nan_to_num(0, 0, 0)).clamp(low, high)
    return values.to(getattr(torch, leaf.dtype)).reshape(-1, *leaf.shape)
