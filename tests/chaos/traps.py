"""Runs inside the services: it records what is trained on, and springs the faults that need exact timing.

The harness arms a trap by writing `PID.POINT` with a signal's number. The process removes that file as it
sends itself the signal.
"""

import os
import signal
import socket
import stat
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

FOLDER = "SPARRING_CHAOS"
# So that small weights come in several chunks, and a relay can die between two.
_CHUNK_BYTES = 8 << 10


def _own_file(suffix):
    return Path(os.environ[FOLDER], f"{os.getpid()}.{suffix}")


def _spring(point, before=lambda number: None):
    with suppress(FileNotFoundError):
        number = int((trap := _own_file(point)).read_text())
        before(number)
        trap.unlink()
        os.kill(os.getpid(), number)


def _wrap(owner, name):
    def replace(wrapper):
        original = getattr(owner, name)
        setattr(owner, name, lambda *arguments: wrapper(original, *arguments))

    return replace


def install(arguments):
    from sparring.transport import blobs

    blobs.CHUNK_BYTES = _CHUNK_BYTES

    @_wrap(blobs.BlobStore, "read")
    def _(read, store, request, timeout_s):
        if request.index:
            is_checkpoint = store.checkpoint and store.checkpoint.name == request.name
            _spring("checkpoint_upload" if is_checkpoint else "relay")
        return read(store, request, timeout_s)

    threading.Thread(target=_cut_connections_on_demand, daemon=True).start()
    for role, hook in (
        ("memory-pool", _trap_ring),
        ("coordinator", _trap_disk),
        ("learner", _record_training),
    ):
        if role in arguments:
            hook()


def _cut_connections_on_demand():
    while True:
        time.sleep(0.1)
        _spring("cut", before=_cut_connections)


def _cut_connections(_):
    for descriptor in map(int, os.listdir("/proc/self/fd")):  # noqa: PTH208
        with suppress(OSError):
            if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                with socket.socket(fileno=os.dup(descriptor)) as own:
                    # A pair of sockets within the process has no name at either end.
                    if own.getpeername() or own.getsockname():
                        own.shutdown(socket.SHUT_RDWR)


def _trap_ring():
    from sparring.data.ring import Ring

    class SecondHalf:
        def __init__(self, spans):
            self._spans = spans

        def __setitem__(self, _, data):
            _spring("ring_write")
            self._spans[0][:], self._spans[1][:] = np.split(data, [len(self._spans[0])])

    @_wrap(Ring, "_spans")
    def _(spans, ring, start, size):
        first, second = spans(ring, start, size)
        return first[: len(first) // 2], SecondHalf((first[len(first) // 2 :], second))


def _trap_disk():
    @_wrap(os, "fsync")
    def _(fsync, descriptor):
        def tear(number):
            if number == signal.SIGKILL:
                os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)

        if Path(f"/proc/self/fd/{descriptor}").readlink().parent.name == "checkpoints":
            _spring("checkpoint_write", before=tear)
        return fsync(descriptor)


def _record_training():
    from sparring.data.ring import Ring
    from sparring.training.trainer import Trainer
    from tests.chaos.game import CUE, TAG, seal

    serials, versions = (_own_file(suffix).open("ab", buffering=0) for suffix in ("serials", "versions"))

    @_wrap(Ring, "use")
    def _(use, ring, number):
        _spring("ring_read")
        return use(ring, number)

    @_wrap(Trainer, "update")
    def _(update, trainer, batch, new_steps):
        tags = batch.steps[TAG]
        serials.write(tags[:, 0].tobytes())
        figures = update(trainer, batch, new_steps)
        if len(tags):
            torn = np.count_nonzero(seal(tags[:, 0], batch.steps[CUE]) != tags[:, 2])
            incarnation = batch.steps["stamp"].max() >> 40
            versions.write(np.array([time.monotonic(), incarnation, trainer.version, tags[:, 1].max(), torn]))
        return figures
