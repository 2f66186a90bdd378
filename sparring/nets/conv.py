"""Convolutions of the user's choosing, for maps of any size."""

import math

import torch
from torch import Tensor, nn

from sparring.config.net import Net
from sparring.data.fit import convolved_shape
from sparring.data.spec import Leaf
from sparring.nets.encoders import CLIP, Encoder, exact_type, thinned
from sparring.nets.normalizer import Normalizer
from sparring.rl.part import Part


class ConvEncoder(Encoder):
    """Takes [B, rows, columns, channels], and standardises each channel."""

    def __init__(self, leaf: Leaf, settings: Net) -> None:
        super().__init__()
        self.width = math.prod(convolved_shape(leaf, settings))
        self.exact = exact_type(leaf)
        self.normalizer = Normalizer((channels := leaf.shape[2],))
        self.convolutions = nn.Sequential()
        for filters, kernel, stride in settings.conv:
            self.convolutions.extend([nn.Conv2d(channels, filters, kernel, stride), nn.ReLU(inplace=True)])
            channels = filters
        self.convolutions.to(memory_format=torch.channels_last)

    def forward(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        standard = self.normalizer.standardize_rows_(values.to(self.exact, copy=True)).clamp_(-CLIP, CLIP)
        maps: Tensor = self.convolutions(standard.to(dtype).permute(0, 3, 1, 2))
        return maps.permute(0, 2, 3, 1).flatten(1)

    def observe(self, values: Tensor, part: Part) -> None:
        self.normalizer.update(thinned(values, part).flatten(0, 2), part)
