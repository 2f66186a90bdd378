"""The recurrent core. T: time, U: unrolls, B: steps, I: inputs."""

import torch
from torch import Tensor, nn

from sparring.config.schema import Net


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
        parts = [part[None].contiguous() for part in states.split(self.width, 1)]
        with torch.autocast(inputs.device.type, enabled=False):
            if isinstance(self.cell, nn.GRU):
                outputs, hidden = self.cell(inputs.float(), parts[0])
                return outputs, hidden[0]
            outputs, (hidden, memory) = self.cell(inputs.float(), tuple(parts))
            return outputs, torch.cat([hidden[0], memory[0]], 1)


def places_in_time(ends: Tensor, terminated: Tensor, unrolls: int) -> tuple[Tensor, Tensor, int]:
    """Lays steps that are end to end out as a flat [T, unrolls] grid, with each unroll starting at T = 0.

    Args:
        ends, terminated: [B] bool.

    Returns:
        The places of the steps [B], those of the observations after each end that is no termination, and T.
    """
    last = ends.nonzero()[:, 0]
    unroll = ends.cumsum(0) - ends.long()
    first = torch.cat([last.new_zeros(1), last[:-1] + 1])
    time = torch.arange(len(ends), device=ends.device) - first[unroll]
    places = time * unrolls + unroll
    return places, places[ends ^ terminated] + unrolls, int(time.max()) + 2
