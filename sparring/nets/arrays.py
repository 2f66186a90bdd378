"""Copies saved arrays into a network, or says why they are another network's."""

from collections.abc import Mapping

import torch
from torch import Tensor

from sparring.data.layout import Array
from sparring.errors import InputError


def fits(array: Array, tensor: Tensor) -> bool:
    """Axes of length 1 do not count: files have held a scalar either way."""
    return array.squeeze().shape == tensor.squeeze().shape


def copy_arrays(arrays: Mapping[str, Array], tensors: Mapping[str, Tensor]) -> None:
    for name, tensor in tensors.items():
        if (array := arrays.get(name)) is None or (array.shape != tensor.shape and not fits(array, tensor)):
            raise misfit(name, "absent" if array is None else list(array.shape), list(tensor.shape))
        tensor.copy_(torch.from_numpy(array).view(tensor.shape))


def misfit(name: str, saved: object, now: object) -> InputError:
    return InputError(
        f"the saved weights do not fit the network: {name} was {saved} and is now {now}. "
        "Undo the change, or start a new run from these weights with --init"
    )
