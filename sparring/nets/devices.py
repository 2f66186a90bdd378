"""A GPU stays busy only while the host runs ahead of it, and reading any result makes the host wait."""

from torch import Tensor
from torch.compiler import is_exporting


def is_queued(tensor: Tensor) -> bool:
    """Whether work on it is done later: on a GPU, or by the ONNX graph that is being traced."""
    return not tensor.is_cpu or is_exporting()


def may_hold(condition: Tensor) -> bool:
    """For skipping work that would change nothing. On a GPU, doing that work is cheaper than asking."""
    return is_queued(condition) or bool(condition)
