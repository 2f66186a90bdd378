"""`learner.teacher`. The run keeps a copy, since its source may train on, move or be deleted."""

import hashlib
from pathlib import Path

from sparring.config.schema import Config
from sparring.data.model_file import decode, read_bytes
from sparring.data.spec import GameSpec
from sparring.runs.files import write_atomically
from sparring.runs.folder import RunFolder
from sparring.runs.players import check_fit, read_playable
from sparring.transport.blobs import Blob


def find_teacher(config: Config, spec: GameSpec, folder: RunFolder | None) -> Blob | None:
    """From the folder of a run that is resumed, if it has had this teacher."""
    if not (name := config.learner.teacher):
        return None
    if folder and (copy := _copy_of(name, folder)).exists():
        decode(data := read_bytes(copy), copy)
        return Blob.of(data)
    check_fit(name, file := read_playable(name, config.net.factory, chosen=False), config.game, spec)
    return Blob.of(file.encode())


def keep_teacher(config: Config, teacher: Blob | None, folder: RunFolder) -> None:
    if teacher and config.learner.teacher:
        with folder.writing():
            folder.teachers.mkdir(exist_ok=True)
            write_atomically(_copy_of(config.learner.teacher, folder), teacher.data())


def _copy_of(name: str, folder: RunFolder) -> Path:
    return folder.teachers / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.safetensors"
