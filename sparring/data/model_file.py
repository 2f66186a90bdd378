"""Policy files and checkpoints: safetensors, with a versioned header and a checksum. No pickle."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ConfigDict
from safetensors import SafetensorError

from sparring.config.schema import Config
from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.errors import InputError

FORMAT = 6
OPTIMIZER_PREFIX = "optimizer/"
OBJECTIVE_PREFIX = "objective/"  # Of an objective's tensors, and of its figure.


class DamagedFileError(InputError):
    pass


class Header(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    format: int = FORMAT
    config: Config
    spec: GameSpec
    incarnation: int
    version: int
    steps_trained: int


@dataclass(frozen=True)
class ModelFile:
    """A checkpoint has the optimiser's tensors beside the policy's; a policy file does not."""

    header: Header
    tensors: dict[str, Array]

    def is_checkpoint(self) -> bool:
        return any(name.startswith(OPTIMIZER_PREFIX) for name in self.tensors)

    def with_factory(self, factory: str) -> ModelFile:
        net = self.header.config.net.model_copy(update={"factory": factory})
        config = self.header.config.model_copy(update={"net": net})
        return ModelFile(self.header.model_copy(update={"config": config}), self.tensors)

    def policy_only(self) -> ModelFile:
        kept = {name: array for name, array in self.tensors.items() if not name.startswith(OPTIMIZER_PREFIX)}
        return ModelFile(self.header, kept)

    def encode(self) -> bytes:
        header = self.header.model_copy(update={"format": FORMAT}).model_dump_json()
        # One key: safetensors writes several in a random order, and equal runs should give equal files.
        metadata = {"sparring": f"{_checksum(header, self.tensors)} {header}"}
        return safetensors.numpy.save(self.tensors, metadata)


def check_format(found: object, known: int, origin: object) -> None:
    if isinstance(found, int) and found > known:
        raise InputError(
            f"{origin} has format {found}, and this release reads up to {known}; upgrade Sparring"
        )


def decode(data: bytes, origin: object) -> ModelFile:
    try:
        tensors = safetensors.numpy.load(data)
        # The library reads metadata only from a path.
        metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
        checksum, header = metadata["sparring"].split(" ", 1)
        if checksum != _checksum(header, tensors):
            raise ValueError("its checksum does not match")
        check_format(json.loads(header)["format"], FORMAT, origin)
        return ModelFile(Header.model_validate_json(header), tensors)
    except InputError:
        raise
    except KeyError:
        raise DamagedFileError(f"{origin} is damaged, or was not written by Sparring") from None
    except (SafetensorError, ValueError) as error:
        raise DamagedFileError(f"{origin} is damaged: {str(error).splitlines()[0]}") from None


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _checksum(header: str, tensors: dict[str, Array]) -> str:
    digest = hashlib.sha256(header.encode())
    for name, array in sorted(tensors.items()):
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
