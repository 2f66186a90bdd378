"""The checkpoints of a run folder, and the policy file that mirrors the newest."""

from dataclasses import dataclass
from pathlib import Path

from sparring.data.model_file import DamagedFileError, Header, ModelFile, decode, read_bytes
from sparring.errors import InputError
from sparring.runs.files import write_atomically
from sparring.runs.folder import RunFolder


@dataclass(frozen=True)
class Found:
    """The newest sound checkpoint, and the damaged ones that are newer."""

    data: bytes | None
    header: Header | None
    damaged: dict[Path, str]


def _newest_first(folder: RunFolder) -> list[Path]:
    return sorted(folder.checkpoints.glob("[0-9]*-[0-9]*.safetensors"), reverse=True)


def find_newest(folder: RunFolder, expected: bool) -> Found:
    """Changes nothing on disk. `expected`: the run has saved one before."""
    damaged: dict[Path, str] = {}
    for path in _newest_first(folder):
        data = read_bytes(path)
        try:
            return Found(data, decode(data, path).header, damaged)
        except DamagedFileError as error:
            damaged[path] = str(error)
    if damaged or expected:
        cause = next(iter(damaged.values()), f"{folder.checkpoints} has lost its checkpoints")
        raise InputError(f"{cause}. No sound checkpoint is left: restore one, or give another --run-dir")
    return Found(None, None, {})


def repair(folder: RunFolder, found: Found) -> None:
    """Sets damaged checkpoints aside, and makes the policy file that of the checkpoint found."""
    for path in found.damaged:
        path.replace(path.with_suffix(".damaged"))
    if found.data:
        _write_policy(folder, decode(found.data, "the checkpoint"))


def commit(folder: RunFolder, checkpoint: ModelFile, data: bytes, keep: int) -> None:
    header = checkpoint.header
    # The incarnation comes first, because versions fall back after a crash.
    write_atomically(folder.checkpoints / f"{header.incarnation:08d}-{header.version:012d}.safetensors", data)
    _write_policy(folder, checkpoint)
    for old in _newest_first(folder)[keep:]:
        old.unlink()


def _write_policy(folder: RunFolder, checkpoint: ModelFile) -> None:
    write_atomically(folder.policy_file, checkpoint.policy_only().encode())
