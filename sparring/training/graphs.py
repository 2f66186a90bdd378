"""Replays work as CUDA graphs. Launching a small network's kernels one by one takes longer than they run."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, cast

import torch
from torch import Tensor
from torch.utils._pytree import tree_flatten, tree_unflatten

Result = TypeVar("Result")
# Each takes a few megabytes. Shapes that turn up after these are run kernel by kernel.
_MAX_GRAPHS = 256


class _Graph(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    output: Any


class Graphs:
    """One for each method and each set of shapes that it is called with."""

    def __init__(self, device: torch.device) -> None:
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None
        self._graphs: dict[Hashable, _Graph | None] = {}
        # Graphs run one at a time, so they share the memory that they work in and that of their inputs.
        self._pool = torch.cuda.graph_pool_handle() if self._stream is not None else None
        self._rooms: dict[Hashable, Tensor] = {}

    def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """The result lasts until the next call. On a CPU this is a plain call.

        `work` may not read a result on the host, and whatever varies between its calls must be in tensors.
        """
        if self._stream is None:
            return work(*arguments)
        leaves, tree = tree_flatten(arguments)
        key = (work.__name__, *(leaf.shape if isinstance(leaf, Tensor) else leaf for leaf in leaves))
        if key not in self._graphs:
            if len(self._graphs) < _MAX_GRAPHS:
                self._graphs[key] = None
            return work(*arguments)  # Libraries choose their kernels in a first call.
        if not (captured := self._graphs[key]):
            placed = [self._place(number, leaf) for number, leaf in enumerate(leaves)]
            graph = torch.cuda.CUDAGraph()
            # The publisher's thread may be waiting for the GPU meanwhile.
            with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
                output = work(*tree_unflatten(placed, tree))
            captured = self._graphs[key] = _Graph(graph, _tensors(placed), output)
        for room, value in zip(captured.inputs, _tensors(leaves), strict=True):
            room.copy_(value)
        captured.graph.replay()
        return cast(Result, captured.output)

    def _place(self, number: int, leaf: Any) -> Any:
        if not isinstance(leaf, Tensor):
            return leaf
        size = 1 << leaf.numel().bit_length()
        if (key := (number, leaf.dtype, size)) not in self._rooms:
            self._rooms[key] = leaf.new_empty(size)
        return self._rooms[key][: leaf.numel()].view(leaf.shape)


def _tensors(leaves: list[Any]) -> list[Tensor]:
    return [leaf for leaf in leaves if isinstance(leaf, Tensor)]
