"""Chooses device and precision for the machine that this process runs on."""

import torch

from sparring.errors import InputError
from sparring.nets.policy import Policy

CPU = torch.device("cpu")
# In smaller networks the casts cost more than the faster products save.
_BF16_MIN_PARAMETERS = 50_000


def choose_device(setting: str, local_rank: int = 0) -> torch.device:
    if setting in ("auto", "cuda") and (count := torch.cuda.device_count()) and torch.cuda.is_available():
        return torch.device("cuda", local_rank % count)
    if setting == "auto":
        return CPU
    device = torch.device(setting)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(
            f"learner.device={setting}, but torch finds {torch.cuda.device_count()} CUDA devices"
        )
    return device


def choose_dtype(setting: str, policy: Policy, device: torch.device) -> torch.dtype:
    if setting == "auto":
        large = sum(parameter.numel() for parameter in policy.parameters()) >= _BF16_MIN_PARAMETERS
        setting = "bf16" if large and _has_bf16(device) else "fp32"
    return torch.bfloat16 if setting == "bf16" else torch.float32


def _has_bf16(device: torch.device) -> bool:
    """In hardware: emulated bf16 is slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
