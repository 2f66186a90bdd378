"""One encoder for each kind of observation. Each takes raw [B, *shape] values and gives [B, width]."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from sparring.data.spec import Leaf
from sparring.errors import InputError
from sparring.nets.normalizer import Normalizer

# In deviations. It bounds what a value far from anything seen so far can do.
_CLIP = 10.0


class Encoder(nn.Module):
    width: int

    def observe(self, values: Tensor, weight: float) -> None:
        """Updates whatever statistics the encoder keeps."""


class VectorEncoder(Encoder):
    def __init__(self, leaf: Leaf) -> None:
        super().__init__()
        self.width = leaf.elements
        self.normalizer = Normalizer((self.width,))
        # Wide types lose their mean before they lose their precision.
        self._exact = torch.float64 if np.result_type(leaf.dtype, np.float32) == np.float64 else torch.float32

    def forward(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        standard: Tensor = self.normalizer(values.reshape(-1, self.width).to(self._exact))
        return standard.clamp_(-_CLIP, _CLIP).to(dtype)

    def observe(self, values: Tensor, weight: float) -> None:
        self.normalizer.update(values.reshape(-1, self.width), weight)


class OneHotEncoder(Encoder):
    starts: Tensor
    sizes: Tensor
    offsets: Tensor

    def __init__(self, leaf: Leaf) -> None:
        super().__init__()
        self.width = sum(leaf.sizes)
        self._name = leaf.name
        self.register_buffer("starts", torch.tensor(leaf.starts), persistent=False)
        self.register_buffer("sizes", torch.tensor(leaf.sizes), persistent=False)
        self.register_buffer("offsets", self.sizes.cumsum(0) - self.sizes, persistent=False)

    def forward(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        indices = values.reshape(len(values), -1).long() - self.starts
        if (outside := (indices < 0) | (indices >= self.sizes)).any():
            value = (indices + self.starts)[outside][0].item()
            raise InputError(f"{self._name} holds {value}, which is outside its space")
        return indices.new_zeros((len(values), self.width), dtype=dtype).scatter_(
            1, indices + self.offsets, 1
        )


class ImageEncoder(Encoder):
    """The convolutions of Mnih et al. 2015, on frames less their running mean, which removes a still backdrop."""

    def __init__(self, leaf: Leaf, height_axis: int) -> None:
        super().__init__()
        height, width = leaf.shape[height_axis : height_axis + 2]
        channels = leaf.elements // (height * width)
        self._height_axis = height_axis + 1
        self._frame = (height, width, channels)
        self.normalizer = Normalizer(self._frame, pooled=True)
        self.convolutions = nn.Sequential()
        for filters, kernel, stride in ((32, 8, 4), (64, 4, 2), (64, 3, 1)):
            self.convolutions.extend([nn.Conv2d(channels, filters, kernel, stride), nn.ReLU(inplace=True)])
            channels, height, width = filters, (height - kernel) // stride + 1, (width - kernel) // stride + 1
        self.convolutions.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.width = math.prod((channels, height, width))

    def forward(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        # Bytes are exact in bf16; nothing wider is.
        frames = self._channels_last(values, dtype if values.element_size() == 1 else torch.float32)
        standard = self.normalizer(frames).clamp_(-_CLIP, _CLIP).to(dtype)
        maps: Tensor = self.convolutions(standard.permute(0, 3, 1, 2))
        return maps.permute(0, 2, 3, 1).flatten(1)

    def observe(self, values: Tensor, weight: float) -> None:
        self.normalizer.update(
            self._channels_last(values[:: max(1, len(values) // 16)], torch.float32), weight
        )

    def _channels_last(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        moved = values.movedim((self._height_axis, self._height_axis + 1), (1, 2))
        return moved.to(dtype, memory_format=torch.contiguous_format).reshape(-1, *self._frame)


def make_encoder(leaf: Leaf) -> Encoder:
    if leaf.discrete:
        return OneHotEncoder(leaf)
    return VectorEncoder(leaf) if leaf.height_axis is None else ImageEncoder(leaf, leaf.height_axis)
