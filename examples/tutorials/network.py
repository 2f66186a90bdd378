"""An encoder for treasure.py. It finds where each channel's mark is, however large the board."""

import torch
from torch import nn


class Places(nn.Module):
    def __init__(self, observation_space, width=32):
        """Keywords come from `net.args`."""
        super().__init__()
        rows, columns, channels = observation_space.shape
        cells = torch.cartesian_prod(torch.linspace(-1, 1, rows), torch.linspace(-1, 1, columns))
        self.register_buffer("cells", cells)  # [cells, 2]
        self.layers = nn.Sequential(nn.Linear(2 * channels, width), nn.Tanh())

    def forward(self, boards):
        """From float32 [batch, rows, columns, channels] to [batch, width]."""
        places = boards.flatten(1, 2).transpose(1, 2) @ self.cells  # [batch, channels, 2]
        return self.layers(places.flatten(1))
