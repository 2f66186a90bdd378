"""The encoder of a unit list. Slots are the first axis here, over which torch pools fastest."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from sparring.config.net import Net
from sparring.data.spec import Leaf
from sparring.nets.encoders import CLIP, Encoder, exact_type, thinned
from sparring.nets.normalizer import Normalizer
from sparring.nets.pooling import max_of_filled
from sparring.nets.relations import PairNet, TransformerBlock
from sparring.rl.part import Part


class UnitEncoder(Encoder):
    """One network for every unit of a list, so that neither their order nor their number matters.

    A unit's encoding is its key, for pointers. One more layer makes its representation, which is max-pooled.
    """

    def __init__(self, leaf: Leaf, settings: Net) -> None:
        super().__init__()
        self.width = settings.units[-1]
        self.exact = exact_type(leaf)
        self.normalizer = Normalizer(leaf.shape[1:])
        self.layers = nn.Sequential()
        for pair in pairwise([leaf.shape[1], *settings.units]):
            self.layers.extend([nn.Linear(*pair), nn.ReLU(inplace=True)])
        self.relations = nn.ModuleList(
            TransformerBlock(self.width, settings.transformer_heads, settings.transformer)
            for _ in range(settings.transformer)
        )
        if settings.pairs:
            self.relations.append(PairNet(self.width, settings.pairs))
        self.representation = nn.Linear(self.width, self.width)

    def forward(self, values: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        """From [B, slots, features], the pooled [B, width] and the keys [slots, B, width]."""
        standard = self.normalizer.standardize_rows_(values.to(self.exact, copy=True)).clamp_(-CLIP, CLIP)
        slots, count = values.shape[1], values.shape[0]
        units = standard.new_empty((slots, count, values.shape[2]), dtype=dtype)
        keys = self.layers(units.copy_(standard.transpose(0, 1)).flatten(0, 1)).view(slots, count, -1)
        empty = (values[:, :, :1] == 0).transpose(0, 1)
        for relate in self.relations:
            keys = relate(keys, empty)
        return max_of_filled(self.representation(keys), empty), keys

    def observe(self, values: Tensor, part: Part) -> None:
        sample = thinned(values, part)
        self.normalizer.update(sample[sample[:, :, 0] != 0], part)
