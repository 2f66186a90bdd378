"""The run folder: its files, and the lock that admits one coordinator."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from sparring.config.file import read_file
from sparring.config.layers import merge
from sparring.config.schema import Config
from sparring.config.sources import to_yaml
from sparring.data.model_file import check_format, read_bytes
from sparring.errors import InputError
from sparring.runs.files import write_atomically
from sparring.runs.progress import FORMAT, Progress

# What a new run would overwrite.
_OWN_FILES = (
    *("config.yaml", "metrics.jsonl", "imitation.jsonl", "league.sqlite"),
    *("policy.safetensors", "best.safetensors", "init.safetensors", "checkpoints", "snapshots", "teachers"),
)
# What a copy of the run holds: not the token, nor files half written. A copy begins with what marks a run.
_LASTING = ("run.json", *_OWN_FILES, "tensorboard", "logs")
_LOCK_TRIES = 10


def is_lasting(name: str) -> bool:
    """Whether this relative path is part of a run."""
    first, *others = name.split("/")
    return first in _LASTING and len(others) < 2 and all(each[:1] not in ("", ".") for each in others)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config_file = path / "config.yaml"
        self.policy_file = path / "policy.safetensors"
        self.best_file = path / "best.safetensors"
        self.init_file = path / "init.safetensors"
        self.league_file = path / "league.sqlite"
        self.snapshots = path / "snapshots"
        self.teachers = path / "teachers"
        self.metrics_file = path / "metrics.jsonl"
        self.imitation_file = path / "imitation.jsonl"
        self.checkpoints = path / "checkpoints"
        self.logs = path / "logs"
        self.tensorboard = path / "tensorboard"
        self._progress_file = path / "run.json"
        self._live_file = path / "live.json"
        self._lock_file = path / ".lock"
        self._lock: IO[bytes] | None = None

    def holds_run(self) -> bool:
        try:
            return self._progress_file.is_file()
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from None

    def lock(self) -> None:
        """Makes the folder if need be. The lock lasts until `close`, or the death of the process."""
        if self._lock:
            return
        if not self.holds_run() and (found := [name for name in _OWN_FILES if (self.path / name).exists()]):
            raise InputError(f"{self.path} holds {found[0]} but no run.json; give another folder")
        with self.writing():
            self.path.mkdir(parents=True, exist_ok=True)
            lock = self._lock_file.open("ab")
        for _ in range(_LOCK_TRIES):  # `is_locked` holds it for an instant, and that is no other run.
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.05)
        else:
            lock.close()
            raise InputError(f"another run is using {self.path}; stop it, or give another folder")
        self._lock = lock
        for folder in (self.path, self.checkpoints, self.snapshots, self.logs, self.tensorboard):
            if folder.exists() and not os.access(folder, os.W_OK):
                raise self._unwritable(f"no permission for {folder}")
        self._live_file.unlink(missing_ok=True)  # Left by a coordinator that was killed.

    def close(self) -> None:
        if self._lock:
            with suppress(OSError):
                self._live_file.unlink()
            self._lock.close()
            self._lock = None

    def lasting_files(self) -> list[Path]:
        found = (path for name in _LASTING for path in (self.path / name, *self.path.glob(f"{name}/*")))
        return [
            path for path in found if path.is_file() and is_lasting(path.relative_to(self.path).as_posix())
        ]

    def read_config(self) -> Config:
        return merge(read_file(self.config_file))

    def read_progress(self) -> Progress:
        data = read_bytes(self._progress_file)
        try:
            check_format(json.loads(data)["format"], FORMAT, self.path)
            # What is written back has this release's fields.
            return Progress.model_validate_json(data).model_copy(update={"format": FORMAT})
        except InputError:
            raise
        except ValueError, LookupError, TypeError:
            raise InputError(f"{self._progress_file} is damaged") from None

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._unwritable(error.strerror) from None

    def create(self, config: Config, progress: Progress, init: bytes | None = None) -> None:
        with self.writing():
            for untrained in (
                self.metrics_file,
                self.league_file,
                self.init_file,
                *self.tensorboard.glob("events.*.sparring"),
            ):
                untrained.unlink(missing_ok=True)
            self.write_progress(progress)
            if init:  # A copy, since its source may change before the first checkpoint.
                write_atomically(self.init_file, init)
            self.write_config(config)
            self.make_subfolders()

    def make_subfolders(self) -> None:
        for folder in (self.checkpoints, self.logs, self.tensorboard):
            folder.mkdir(exist_ok=True)

    def write_config(self, config: Config) -> None:
        write_atomically(self.config_file, to_yaml(config.model_dump()).encode())

    def write_progress(self, progress: Progress) -> None:
        write_atomically(self._progress_file, progress.model_dump_json().encode())

    def announce(self, address: str, token: str, tls: Path | None) -> None:
        """Lets the folder's owner, and nobody else, reach the live run."""
        live = {"address": address, "token": token, "tls": tls and str(tls)}
        write_atomically(self._live_file, json.dumps(live).encode(), 0o600)

    def is_locked(self) -> bool:
        with suppress(FileNotFoundError), self._lock_file.open("rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def state_of(self, progress: Progress) -> str:
        """As users see it: a coordinator that was killed could not record that."""
        return progress.state.value if progress.state.ended or self.is_locked() else "interrupted"

    def live_address(self) -> tuple[str, str, Path | None] | None:
        """What the coordinator announced. A killed one leaves the file behind, but not the lock."""
        if not (self.is_locked() and self._live_file.exists()):
            return None
        live = json.loads(read_bytes(self._live_file))
        return live["address"], live["token"], Path(live["tls"]) if live.get("tls") else None

    def _unwritable(self, reason: str | None) -> InputError:
        return InputError(f"cannot write the run folder {self.path}: {reason}")
