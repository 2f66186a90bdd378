"""Private folders in shared memory, for rings and sockets, that do not outlive their owners for long."""

import fcntl
import os
import shutil
import tempfile
from pathlib import Path

from sparring.errors import InputError

_PREFIX = "sparring-scratch-"


def _root() -> Path:
    default = "/dev/shm" if Path("/dev/shm").is_dir() else tempfile.gettempdir()
    return Path(os.environ.get("SPARRING_SHM_DIR") or default).absolute()


class Scratch:
    """A folder that is locked for as long as its owner lives."""

    def __init__(self) -> None:
        sweep()
        try:
            # Hidden from `sweep` until it is locked.
            hidden = Path(tempfile.mkdtemp(prefix=f".{_PREFIX}", dir=_root()))
        except OSError as error:
            raise InputError(f"cannot use {_root()} for shared memory: {error.strerror}") from None
        self._lock = os.open(hidden, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        self.path = hidden.rename(hidden.with_name(hidden.name[1:]))

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        os.close(self._lock)


def sweep() -> None:
    """Removes the folders of owners that were killed."""
    for folder in _root().glob(f"{_PREFIX}*"):
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except OSError:
            continue  # Another user's, or just removed.
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder, ignore_errors=True)
        except BlockingIOError:
            pass
        finally:
            os.close(descriptor)
