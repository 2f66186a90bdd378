"""The encoder of a unit list. Slots are the first axis here, over which torch pools fastest."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from sparring.data.spec import Leaf
from sparring.nets.encoders import CLIP, Encoder, exact_type, thinned
from sparring.nets.normalizer import Normalizer
from sparring.rl.part import Part

_EMPTY = -1e30


class _MaxOfFilled(torch.autograd.Function):
    """The maximum over filled slots, or 0 if that is higher. torch's own gradient is far slower."""

    @staticmethod
    def forward(context: Any, values: Tensor, empty: Tensor) -> Tensor:
        lowered = values + empty.to(values.dtype).mul_(_EMPTY)
        highest = lowered.amax(0).relu_()
        context.save_for_backward(lowered, highest)
        return highest

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        lowered, highest = context.saved_tensors
        winners = torch.eq(lowered, highest, out=torch.empty_like(lowered))
        return winners.mul_(gradient / winners.sum(0).clamp_(min=1)), None


class UnitEncoder(Encoder):
    """One network for every unit of a list, so that neither their order nor their number matters.

    A unit's encoding is its key, for pointers. One more layer makes its representation, which is max-pooled.
    """

    def __init__(self, leaf: Leaf, widths: Sequence[int]) -> None:
        super().__init__()
        self.width = widths[-1]
        self.exact = exact_type(leaf)
        self.normalizer = Normalizer(leaf.shape[1:])
        self.layers = nn.Sequential()
        for pair in pairwise([leaf.shape[1], *widths]):
            self.layers.extend([nn.Linear(*pair), nn.ReLU(inplace=True)])
        self.representation = nn.Linear(self.width, self.width)

    def forward(self, values: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        """From [B, slots, features], the pooled [B, width] and the keys [slots, B, width]."""
        standard = self.normalizer.standardize_rows_(values.to(self.exact, copy=True)).clamp_(-CLIP, CLIP)
        slots, count = values.shape[1], values.shape[0]
        units = standard.new_empty((slots, count, values.shape[2]), dtype=dtype)
        keys = self.layers(units.copy_(standard.transpose(0, 1)).flatten(0, 1))
        pooled = _MaxOfFilled.apply(
            self.representation(keys).view(slots, count, -1), (values[:, :, :1] == 0).transpose(0, 1)
        )
        return pooled, keys.view(slots, count, -1)

    def observe(self, values: Tensor, part: Part) -> None:
        sample = thinned(values, part)
        self.normalizer.update(sample[sample[:, :, 0] != 0], part)
