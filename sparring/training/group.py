"""Learners that train together: their connections, and DistributedDataParallel over them.

Every call raises RuntimeError if a peer dies, or is silent for the time-out.
"""

import os
import socket
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch._C._distributed_c10d import PrefixStore, Store, TCPStore
from torch.nn.parallel import DistributedDataParallel

from sparring.data.layout import Array
from sparring.nets.hardware import CPU
from sparring.rl.part import Part, Share

Loss = tuple[Tensor, dict[str, float]]


def open_store(host: str, timeout_s: float) -> tuple[Store, int]:
    """Where one group meets, and its port. Given no socket, the store would listen on every interface."""
    listener = socket.create_server((host, 0), family=socket.getaddrinfo(host, 0)[0][0])
    port, timeout = listener.getsockname()[1], timedelta(seconds=timeout_s)
    store = TCPStore(
        host,
        port,
        is_master=True,
        timeout=timeout,
        wait_for_workers=False,
        master_listen_fd=listener.detach(),
    )
    return store, port


def visit_store(host: str, port: int, timeout_s: float) -> Store:
    return TCPStore(host, port, timeout=timedelta(seconds=timeout_s))


class Group:
    """Blocks until all have met. Its connections close when nothing refers to it any more.

    It is not torch's default group, which listens wherever the host's name resolves to.
    """

    def __init__(
        self, store: Store, rank: int, size: int, host: str, device: torch.device, timeout_s: float
    ) -> None:
        self.rank, self.size, timeout = rank, size, timedelta(seconds=timeout_s)
        gloo: Any = dist.ProcessGroupGloo
        options = gloo._Options()
        options._devices, options._timeout = [_gloo_device(gloo, host)], timeout
        self._gloo = gloo(PrefixStore("gloo", store), rank, size, options)
        kinds = dist.ProcessGroup.BackendType
        self.processes = dist.ProcessGroup(store, rank, size)
        self.processes._set_default_backend(kinds.GLOO)
        self.processes._register_backend(CPU, kinds.GLOO, self._gloo)
        # NCCL takes neither a CPU nor two learners on one GPU. gloo takes both, through the host's memory.
        gpus = self.gather_numbers([_gpu_number(device)])[:, 0]
        if gpus.all() and len(set(gpus)) == size:
            self.processes._register_backend(device, kinds.NCCL, _nccl(store, rank, size, host, timeout))
        elif device.type == "cuda":
            self.processes._register_backend(device, kinds.GLOO, self._gloo)

    def gather(self, own: Tensor) -> Tensor:
        """[learners, ...] of every learner's tensor, the same for all."""
        gathered = own.new_empty((self.size, *own.shape))
        # With NCCL, `wait` holds up the GPU's stream and not the host.
        self.processes.allgather([list(gathered)], [own.detach().contiguous()]).wait()
        return gathered

    def gather_numbers(self, own: Sequence[int]) -> Array:
        return self.gather(torch.from_numpy(np.array(own, np.int64))).numpy()

    def broadcast(self, data: bytes) -> bytes:
        """Learner 0's."""
        size = self.gather_numbers([len(data)])[0, 0]
        buffer = np.frombuffer(data, np.uint8).copy() if self.rank == 0 else np.empty(size, np.uint8)
        self._gloo.broadcast(torch.from_numpy(buffer), 0).wait()
        return buffer.tobytes()

    def part(self, counts: Array) -> Part:
        """This learner's, from the [learners] steps that each holds."""
        return Share(int(counts[: self.rank].sum()), int(counts[self.rank]), int(counts.sum()), self.gather)


class Replica:
    """One network under DistributedDataParallel, which averages gradients during the backward pass."""

    def __init__(self, parameters: Sequence[nn.Parameter], group: Group, some_unused: bool) -> None:
        if (device := parameters[0].device).type == "cuda":
            torch.cuda.set_device(device)
        self._learners = group.size
        self._parallel = DistributedDataParallel(
            _Parameters(parameters),
            process_group=group.processes,
            init_sync=False,
            find_unused_parameters=some_unused,
        )

    def loss(self, compute: Callable[[], Loss], part: Part) -> Loss:
        """Weights a mean over this part, so that the learners' average is the mean over the whole batch."""
        assert isinstance(part, Share)
        loss, figures = self._parallel(compute)
        return loss * (self._learners * part.count / part.steps), figures


class _Parameters(nn.Module):
    """Without the buffers, which DDP would overwrite with learner 0's. Those are merged from all parts."""

    def __init__(self, parameters: Sequence[nn.Parameter]) -> None:
        super().__init__()
        self.shared = nn.ParameterList(parameters)

    def forward(self, compute: Callable[[], Loss]) -> Loss:
        return compute()


def _gloo_device(gloo: Any, host: str) -> Any:
    """Its polling thread, woken on a busy core, would preempt the very thread that it then waits for.

    A batch thread preempts nobody, which makes a small collective four times as quick. Threads inherit that.
    """

    def create() -> Any:
        if sys.platform == "linux":
            with suppress(OSError):  # Some sandboxes have no policies.
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        return gloo.create_device(hostname=host)

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(create).result()


def _gpu_number(device: torch.device) -> int:
    """Another for every GPU in the world, and 0 for a CPU."""
    if device.type != "cuda":
        return 0
    return 1 + int(str(torch.cuda.get_device_properties(device).uuid).replace("-", "")[-15:], 16)


def _nccl(store: Store, rank: int, size: int, host: str, timeout: timedelta) -> Any:
    """When it times out, its watchdog ends the process: nothing else can free a GPU that waits for a peer."""
    if host in ("127.0.0.1", "::1"):
        os.environ.setdefault("NCCL_SOCKET_IFNAME", "lo")
    nccl: Any = dist.ProcessGroupNCCL
    options = nccl.Options()
    options._timeout = timeout
    return nccl(PrefixStore("nccl", store), rank, size, options)
