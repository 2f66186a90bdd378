"""A Policy as plain values, which `NumpyPolicy` computes with."""

import base64
from typing import Any

from torch import Tensor, nn

from sparring.data.spec import Leaf
from sparring.errors import InputError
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
    encoders = zip(policy.spec.observations, policy.encoders, strict=True)
    return {
        "encoders": [{"leaf": leaf.name, **_encoder(leaf, encoder)} for leaf, encoder in encoders],
        "trunk": [_linear(layer) for layer in policy.trunk if isinstance(layer, nn.Linear)],
        "activation": settings.activation,
        "rms_epsilon": RMS_EPSILON if settings.rms_norm else None,
        "heads": [_head(leaf, head) for leaf, head in zip(policy.spec.actions, policy.heads, strict=True)],
    }


def describe_value(head: ValueHead) -> Plain:
    """What the network may hold as `value`."""
    arrays = {"mix": head.mix, "mean": head.normalizer.mean, "deviation": head.normalizer.deviation}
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


def _head(leaf: Leaf, head: nn.Module) -> Plain:
    if not leaf.discrete:
        raise InputError(f"the Kaggle export takes only discrete actions, and {leaf.name} is a Box")
    if leaf.button is not None:
        raise InputError(f"the Kaggle export takes no labels of a button, and {leaf.name} is one")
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
