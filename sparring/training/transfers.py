"""Moves arrays between the host and the learner's device."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from sparring.data.layout import Array

Download = Callable[[], dict[str, Array]]


class Transfers:
    """On a CPU nothing moves: arrays and tensors share their memory."""

    def upload(self, array: Array) -> Tensor:
        return torch.from_numpy(array)

    def await_uploads(self) -> None:
        """Work that is queued after this call may use them."""

    def download(self, tensors: Mapping[str, Tensor]) -> Download:
        """Starts to fetch their values. The function that it returns waits for them, in any thread."""
        return lambda: {name: tensor.contiguous().numpy() for name, tensor in tensors.items()}


class CudaTransfers(Transfers):
    """No call waits for the GPU. Uploads have a stream of their own, and so overlap with the last version.

    torch's allocator of pinned memory hands a block out again only when the copies that use it are done.
    """

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._computing, self._copying = torch.cuda.current_stream(device), torch.cuda.Stream(device)

    def upload(self, array: Array) -> Tensor:
        column = torch.from_numpy(array)
        staged = torch.empty(column.shape, dtype=column.dtype, pin_memory=True).copy_(column)
        with torch.cuda.stream(self._copying):
            uploaded = staged.to(self._device, non_blocking=True)
        uploaded.record_stream(self._computing)  # Or the next upload could take its memory too early.
        return uploaded

    def await_uploads(self) -> None:
        self._computing.wait_stream(self._copying)

    def download(self, tensors: Mapping[str, Tensor]) -> Download:
        arrays = super().download({name: each.to("cpu", non_blocking=True) for name, each in tensors.items()})
        arrival = self._computing.record_event()

        def wait() -> dict[str, Array]:
            arrival.synchronize()
            return arrays()

        return wait


def transfers_for(device: torch.device) -> Transfers:
    return CudaTransfers(device) if device.type == "cuda" else Transfers()
