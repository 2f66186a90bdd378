"""The recurrent core. T: time, U: unrolls, B: steps, I: inputs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from sparring.config.net import Net
from sparring.data.batch import Batch
from sparring.data.layout import Array


class Core(nn.Module):
    """An LSTM or a GRU. Its state is one row for each seat, and all zeros when an episode starts.

    It always computes in fp32. In bf16 a slowly changing memory would be rounded back at every step.
    """

    def __init__(self, inputs: int, settings: Net) -> None:
        super().__init__()
        self.width = settings.core_size
        self.cell = (nn.LSTM if settings.core == "lstm" else nn.GRU)(inputs, self.width)

    @torch.no_grad()
    def initialize(self, generator: torch.Generator) -> None:
        for name, parameter in self.cell.named_parameters():
            for gate in parameter.split(self.width):
                start = torch.zeros(gate.shape)
                gate.copy_(nn.init.orthogonal_(start, 1, generator) if name.startswith("weight") else start)
        # In both cells the second gate is the one that keeps the past. It starts mostly open.
        self.cell.get_parameter("bias_hh_l0")[self.width : 2 * self.width] = 1

    def forward(self, inputs: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """From inputs [T, U, I] and states [U, state width], outputs [T, U, width] and the states after."""
        if torch.compiler.is_exporting():
            return self._one_step(inputs[0], states)
        parts = [part[None].contiguous() for part in states.split(self.width, 1)]
        with torch.autocast(inputs.device.type, enabled=False):
            if isinstance(self.cell, nn.GRU):
                outputs, hidden = self.cell(inputs.float(), parts[0])
                return outputs, hidden[0]
            outputs, (hidden, memory) = self.cell(inputs.float(), tuple(parts))
            return outputs, torch.cat([hidden[0], memory[0]], 1)

    def _one_step(self, inputs: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """The exporter makes a loop of a whole layer, and can do so only once in a process."""
        weights = list(self.cell.parameters())
        if isinstance(self.cell, nn.GRU):
            return (hidden := torch.gru_cell(inputs, states, *weights))[None], hidden
        hidden, memory = torch.lstm_cell(inputs, states.split(self.width, 1), *weights)
        return hidden[None], torch.cat([hidden, memory], 1)


class Timeline(NamedTuple):
    """Where steps that lie end to end are in a [T, U] grid, in which each unroll starts at T = 0."""

    states: Tensor  # [U, state width] at the starts.
    steps: Tensor  # [2, B] time and unroll.
    following: Tensor  # The same of the observation after each end that is no termination.
    length: int  # T

    @classmethod
    def of(cls, batch: Batch, upload: Callable[[Array], Tensor]) -> Timeline | None:
        """Worked out on the host, since its shapes depend on the data."""
        if batch.states is None:
            return None
        unroll = batch.ends.cumsum() - batch.ends
        time = np.arange(len(unroll)) - np.append(0, batch.ends.nonzero()[0] + 1)[unroll]
        following = np.stack([time + 1, unroll])[:, batch.ends ^ batch.terminated]
        return cls(upload(batch.states), upload(np.stack([time, unroll])), upload(following), time.max() + 2)
