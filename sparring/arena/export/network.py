"""A Policy as plain values, which `NumpyPolicy` computes with."""

import base64
from typing import Any

from torch import Tensor, nn

from sparring.data.spec import Leaf
from sparring.errors import InputError
from sparring.nets.board import CONTEXT_SCALE, BoardEncoder, ResNet, UNet
from sparring.nets.cell_head import CellHead
from sparring.nets.encoders import CLIP, OneHotEncoder, VectorEncoder
from sparring.nets.policy import Policy
from sparring.nets.rms_norm import RMS_EPSILON
from sparring.nets.torus import TorusEncoder
from sparring.nets.value import ValueHead

Plain = dict[str, Any]


def describe_network(policy: Policy) -> Plain:
    """For a policy in fp32. Only search needs the value head, so that is left out."""
    settings = policy.settings
    if policy.core:
        raise InputError(f"the Kaggle export cannot compute net.core={settings.core}")
    if policy.custom:
        raise InputError("the Kaggle export is NumPy, and cannot compute a net.factory; --format onnx can")
    encoders = list(zip(policy.spec.observations, policy.encoders, strict=True))
    return {
        "encoders": [
            {"leaf": leaf.name, **_encoder(leaf, each)} for leaf, each in encoders if not leaf.board
        ],
        "boards": [
            {"leaf": leaf.name, **_board(each)} for leaf, each in encoders if isinstance(each, BoardEncoder)
        ],
        "trunk": [_linear(layer) for layer in policy.trunk if isinstance(layer, nn.Linear)],
        "activation": settings.activation,
        "rms_epsilon": RMS_EPSILON if settings.rms_norm else None,
        "heads": [_head(leaf, head) for leaf, head in zip(policy.spec.actions, policy.heads, strict=True)],
    }


def describe_value(head: ValueHead) -> Plain:
    """What the network may hold as `value`."""
    arrays = {"mean": head.normalizer.mean, "deviation": head.normalizer.deviation}
    if head.support:
        arrays["centres"] = head.support.centres
    return _linear(head) | {name: _packed(array.flatten()) for name, array in arrays.items()}


def _encoder(leaf: Leaf, encoder: nn.Module) -> Plain:
    if isinstance(encoder, VectorEncoder):
        return {"kind": "vector", **_statistics(encoder)}
    if isinstance(encoder, OneHotEncoder):
        shifts = _packed(encoder.offsets - encoder.starts)
        return {"kind": "one_hot", "width": encoder.width, "height": encoder.height, "shifts": shifts}
    if isinstance(encoder, TorusEncoder):
        return {
            "kind": "torus",
            **_statistics(encoder),
            "convolutions": [_linear(layer) for layer in encoder.convolutions],
            "residual_scale": encoder.residual_scale,
            "sketch": _linear(encoder.sketch),
        }
    raise InputError(f"the Kaggle export cannot compute the {type(encoder).__name__} of {leaf.name}")


def _board(encoder: BoardEncoder) -> Plain:
    common = {
        "mean": _packed(encoder.normalizer.mean.to(encoder.exact)),
        "deviation": _packed(encoder.scale()),
        "clip": CLIP,
        "stem": _linear(encoder.stem),
        "context": _linear(encoder.context) if encoder.context else None,
        "context_scale": CONTEXT_SCALE,
    }
    if isinstance(encoder, ResNet):
        first, second = ([_linear(layer) for layer in layers] for layers in (encoder.first, encoder.second))
        return common | {
            "kind": "resnet",
            "first": first,
            "second": second,
            "residual_scale": encoder.residual_scale,
        }
    assert isinstance(encoder, UNet)
    down, up = ([_linear(layer) for layer in layers] for layers in (encoder.down, encoder.up))
    return common | {"kind": "unet", "down": down, "bottleneck": _linear(encoder.bottleneck), "up": up}


def _head(leaf: Leaf, head: nn.Module) -> Plain:
    if not leaf.discrete:
        raise InputError(f"the Kaggle export takes only discrete actions, and {leaf.name} is a Box")
    if leaf.button is not None:
        raise InputError(f"the Kaggle export takes no labels of a button, and {leaf.name} is one")
    if isinstance(head, CellHead):  # One size stands for every cell, however many there are.
        cells = {"board": head.board, "cell_weight": _packed(head.cell_weight)}
        return {"leaf": leaf.name, "sizes": [leaf.sizes[0]], **cells, **_linear(head)}
    return {"leaf": leaf.name, "sizes": list(leaf.sizes), **_linear(head)}


def _statistics(encoder: VectorEncoder | TorusEncoder) -> Plain:
    mean, deviation = encoder.normalizer.mean.to(encoder.exact), encoder.normalizer.deviation
    return {"mean": _packed(mean), "deviation": _packed(deviation), "clip": CLIP}


def _linear(layer: nn.Module) -> Plain:
    """A convolution is a linear layer too, over a patch of [rows, columns, channels]."""
    weight = layer.get_parameter("weight").movedim(1, -1).flatten(1)
    return {"weight": _packed(weight), "bias": _packed(layer.get_parameter("bias"))}


def _packed(tensor: Tensor) -> Plain:
    array = tensor.detach().numpy()
    text = base64.b64encode(array.tobytes()).decode()
    return {"dtype": array.dtype.str, "shape": list(array.shape), "base64": text}
