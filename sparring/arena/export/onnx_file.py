"""The ONNX export: traced from the policy, verified in ONNX Runtime, and written with test vectors."""

import logging
import os
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch

from sparring.acting.actors import PolicyActor
from sparring.arena.export.onnx_cases import Cases, collect
from sparring.arena.export.onnx_graph import VALUE, Decider
from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.envs.batch_env import BatchEnv
from sparring.errors import InputError, RunError
from sparring.runs.files import write_atomically

SUFFIX, VECTORS_SUFFIX, INDEX = ".onnx", ".vectors", "index.txt"
OPSET, BATCHES = 18, (1, 7)
_PRODUCER = "sparring"
# Sums round differently in ONNX Runtime. A difference beyond this is no rounding.
_MOST_DIFFERENCE = 1e-3


def prepare_libraries() -> None:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read at its import. Or it reports to its makers.
    if not all(map(find_spec, ("onnx", "onnxscript", "onnxruntime"))):
        raise InputError("the ONNX export needs the onnx extra: pip install onnx onnxscript onnxruntime")


def make_onnx(actor: PolicyActor, env: BatchEnv, role: str) -> tuple[bytes, Cases, dict[str, Any]]:
    """The verified model, its test vectors, and figures of the verification."""
    spec = _as_played(actor, role, env.spec.by_role()[role])
    cases = collect(actor, env, role, spec)
    vectors = cases.take(np.linspace(0, len(cases) - 1, max(BATCHES)).astype(int))
    model = _trace(Decider(actor.policies[role], spec, actor.temperature).eval(), vectors, spec)
    value_scale = float(actor.policies[role].value.scale())
    figures: dict[str, Any] = {"cases": len(cases), "largest_difference": _verify(model, cases, value_scale)}
    for side, arrays in (("inputs", vectors.inputs), ("outputs", vectors.outputs)):
        figures[side] = {
            name: f"{each.dtype} {['batch', *each.shape[1:]]}".replace("'", "")
            for name, each in arrays.items()
        }
    return model, vectors, figures


def write_vectors(folder: Path, vectors: Cases) -> None:
    """Raw little-endian arrays, and an index whose lines say: side, file, type, rank, sizes and name."""
    folder.mkdir(exist_ok=True)
    for earlier in (*folder.glob("input_*.bin"), *folder.glob("output_*.bin")):
        earlier.unlink()
    lines = []
    for side, arrays in (("input", vectors.inputs), ("output", vectors.outputs)):
        for number, (name, array) in enumerate(arrays.items()):
            write_atomically(folder / (file := f"{side}_{number}.bin"), array.tobytes())
            lines.append(" ".join(map(str, (side, file, array.dtype, array.ndim, *array.shape, name))))
    write_atomically(folder / INDEX, "".join(f"{line}\n" for line in lines).encode())


def is_export(path: Path) -> bool:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        return bool(onnx.load(path, load_external_data=False).producer_name == _PRODUCER)
    except OSError, DecodeError:
        return False


def _as_played(actor: PolicyActor, role: str, spec: GameSpec) -> GameSpec:
    """From the env's spec, whose boards may differ in size from those that the policy was trained on."""
    if actor.policies[role].settings.masks:
        return spec
    unmasked = tuple(leaf.model_copy(update={"masked": False, "button": None}) for leaf in spec.actions)
    return spec.model_copy(update={"actions": unmasked})


def _trace(decider: Decider, example: Cases, spec: GameSpec) -> bytes:
    inputs = {name: torch.from_numpy(array) for name, array in example.inputs.items()}
    batch = torch.export.Dim("batch")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # It lists the packages that it does without.
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            decider,
            kwargs={"inputs": inputs},
            input_names=list(inputs),
            output_names=list(decider(inputs)),
            dynamic_shapes={"inputs": {name: {0: batch} for name in inputs}},
            opset_version=OPSET,
            verbose=False,
        )
    assert program
    model: Any = program.model_proto
    model.producer_name = _PRODUCER
    for part in (
        model.graph,
        *model.graph.node,
        *model.graph.value_info,
        *model.graph.input,
        *model.graph.output,
    ):
        del part.metadata_props[:]  # Tracebacks, with the paths of this machine.
    model.metadata_props.add(key="spec", value=spec.model_dump_json())
    return bytes(model.SerializeToString())


def _verify(model: bytes, cases: Cases, value_scale: float) -> float:
    """The largest difference from the policy, over all cases, at each size of batch."""
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    largest = 0.0
    for size in BATCHES:
        for first in range(0, len(cases), size):
            batch = cases.take(np.arange(first, first + size) % len(cases))
            try:
                found = session.run(list(batch.outputs), dict(batch.inputs))
            except Exception as error:  # ONNX Runtime's errors have no base class of their own.
                raise RunError(
                    f"the export fails on a batch of {size}, so it was not written: {error}"
                ) from None
            sure = _is_sure(batch)
            for (name, expected), got in zip(batch.outputs.items(), found, strict=True):
                scale = np.maximum(np.abs(expected), max(1, value_scale) if name == VALUE else 1)
                difference = (np.abs(got - expected.astype(float)) / scale)[
                    sure if _follows_a_choice(name, batch) else ...
                ]
                if not (largest := float(np.max([largest, difference.max(initial=0)]))) <= _MOST_DIFFERENCE:
                    raise RunError(
                        f"the export's {name} is {largest:.2g} off the policy's, so it was not written"
                    )
    return largest


def _follows_a_choice(name: str, cases: Cases) -> bool:
    several = sum(each.startswith("action") for each in cases.outputs) > 1  # Then some may be labels.
    return name.startswith("action") or (several and name.startswith("probabilities"))


def _is_sure(cases: Cases) -> Array:
    """[cases] false where rounding could change the likeliest action. An exact tie goes to the first."""
    sure = np.ones(len(cases), bool)
    for name, probabilities in cases.outputs.items():
        if name.startswith("probabilities"):
            behind = probabilities.max(-1, keepdims=True) - probabilities
            sure &= ~((behind > 0) & (behind < 1e-6)).reshape(len(cases), -1).any(axis=1)
    return sure
