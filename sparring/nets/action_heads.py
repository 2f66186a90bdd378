"""All of a role's action heads together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sparring.config.net import Net
from sparring.data.spec import GameSpec, Leaf
from sparring.nets.cell_head import CellHead
from sparring.nets.heads import ActionHead, AttentionHead, CategoricalHead, GaussianHead
from sparring.nets.value import ValueHead

Tensors = Mapping[str, Tensor]


class Features(NamedTuple):
    shared: Tensor  # [B, F] in fp32: the shared layers' outputs, and then the core's.
    keys: Tensors  # [slots or cells, B, width] by name of each unit list and board.


class ActionHeads(nn.ModuleList):
    """Everything is keyed by leaf name. Masks are [B, E, values], and actions [B, E]."""

    def __init__(self, features: int, role: GameSpec, settings: Net) -> None:
        named = {leaf.name: _head(features, leaf, role, settings) for leaf in role.actions}
        super().__init__(named.values())
        self.named = named

    def forward(self, features: Features, temperature: float) -> dict[str, Tensor]:
        """Each head's odds."""
        return self.read(project(features.shared, list(self.named.values())), features.keys, temperature)

    def read(self, outputs: Sequence[Tensor], keys: Tensors, temperature: float) -> dict[str, Tensor]:
        pairs = zip(self.named.items(), outputs, strict=True)
        return {name: head.read(own, keys, temperature) for (name, head), own in pairs}

    def judge(self, odds: Tensors, masks: Tensors, actions: Tensors, used: Tensors) -> tuple[Tensor, Tensor]:
        """Log-probabilities [H, B], and the batch's mean entropy, summed over the heads that count.

        Args:
            used: [B] for each label of a button. Where it is false, the log-probability means nothing.
        """
        log_probs, entropies = [], []
        for name, head in self.named.items():
            taken = torch.where(used[name], actions[name].T, 0) if name in used else actions[name].T
            log_prob, terms = head.judge(odds[name], masks.get(name), taken)
            log_probs.append(log_prob)
            entropies.append((terms.sum(0) * used[name] if name in used else terms).sum())
        return join(log_probs), sum(entropies[1:], entropies[0]) / -log_probs[0].shape[1]


def _head(features: int, leaf: Leaf, role: GameSpec, settings: Net) -> ActionHead:
    if leaf.cells_of is not None:
        return CellHead(features, leaf, role.board_of(leaf), settings.board_filters)
    if leaf.points_at and settings.attention:
        return AttentionHead(features, leaf, role.lists_of(leaf), settings.units[-1])
    return CategoricalHead(features, leaf) if leaf.discrete else GaussianHead(features, leaf)


def project(features: Tensor, heads: Sequence[ActionHead | ValueHead]) -> Sequence[Tensor]:
    """Each head's [outputs, B]. One product serves all, since reading the features is most of its cost."""
    weights, biases = [head.weight for head in heads], [head.bias for head in heads]
    outputs = torch.addmm(join(biases).unsqueeze(1), join(weights), features.T)
    return outputs.split_with_sizes([bias.shape[0] for bias in biases]) if len(heads) > 1 else [outputs]


def join(parts: Sequence[Tensor], axis: int = 0) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(list(parts), axis)
