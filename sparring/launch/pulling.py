"""Copies a run's folder from its coordinator."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import grpc

from sparring.errors import InputError, RunError
from sparring.launch.reaching import reach
from sparring.runs.folder import RunFolder, is_lasting
from sparring.transport.rpc import Client
from sparring.transport.wire.folder_pb2 import ListedFile, Listing, OpenRequest, ReadRequest
from sparring.transport.wire.folder_pb2_grpc import FolderStub

_TIMEOUT_S = 50.0
_COMPARED_BYTES = 1 << 20


def pull(address: str, run_dir: str | os.PathLike[str]) -> Path:
    """Copies a run's folder, as it is at one instant, or brings an earlier copy up to date.

    Args:
        address: `k8s://NAMESPACE`, or the coordinator's HOST:PORT, with SPARRING_TOKEN set.
    """
    folder = RunFolder(Path(run_dir).expanduser())
    with reach(address) as target, closing(_Source(*target)) as source:
        listing = source.open()
        if strange := [file.path for file in listing.files if not is_lasting(file.path)]:
            raise RunError(f"{address} offers {strange[0]!r}, which is no part of a run folder")
        with closing(folder), folder.writing():
            folder.lock()
            if folder.holds_run() and folder.read_progress().run_id != listing.run_id:
                raise InputError(f"{folder.path} holds another run; give another folder")
            _copy(source, listing, folder)
    return folder.path


class _Source(Client):
    def open(self) -> Listing:
        self._stub = FolderStub(self.channel)
        try:
            return self._stub.Open(OpenRequest(), timeout=_TIMEOUT_S, metadata=self.auth)
        except grpc.RpcError as error:
            if error.code() is grpc.StatusCode.INTERNAL:
                raise RunError(f"the coordinator has no copy to give: {error.details()}") from None
            raise

    def download(self, listing: Listing, file: ListedFile, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as out:
            while out.tell() < file.size:
                out.write(self._read(ReadRequest(listing=listing.id, path=file.path, offset=out.tell())))
            out.flush()
            os.fsync(out.fileno())
        os.utime(path, ns=(file.modified_ns, file.modified_ns))

    def _read(self, request: ReadRequest) -> bytes:
        try:
            if data := self._stub.Read(request, timeout=_TIMEOUT_S, metadata=self.auth).data:
                return data
            cause = "the file has been cut short"
        except grpc.RpcError as error:
            cause = str(error.details())
        raise RunError(
            f"the coordinator broke off in {request.path} ({cause}). Nothing has changed: pull again"
        )


def _copy(source: _Source, listing: Listing, folder: RunFolder) -> None:
    """The folder changes only once every file has arrived."""
    arrivals = RunFolder(folder.path / ".pulling")
    changed = [file for file in listing.files if not _is_same(folder.path / file.path, file)]
    try:
        for file in changed:
            source.download(listing, file, arrivals.path / file.path)
        if not _only_grew(folder.metrics_file, arrivals.metrics_file):
            raise InputError(f"{folder.path} holds training that the run does not; give another folder")
        for file in changed:
            (folder.path / file.path).parent.mkdir(exist_ok=True)
            (arrivals.path / file.path).replace(folder.path / file.path)
    finally:
        shutil.rmtree(arrivals.path, ignore_errors=True)
    listed = {folder.path / file.path for file in listing.files}
    for numbered in (folder.checkpoints, folder.snapshots):
        for retired in set(numbered.glob("[0-9]*.safetensors")) - listed:
            retired.unlink()


def _is_same(path: Path, file: ListedFile) -> bool:
    return path.exists() and ((stat := path.stat()).st_size, stat.st_mtime_ns) == (
        file.size,
        file.modified_ns,
    )


def _only_grew(old: Path, new: Path) -> bool:
    if not (old.exists() and new.exists()):
        return True
    with old.open("rb") as before, new.open("rb") as after:
        return all(part == after.read(len(part)) for part in iter(lambda: before.read(_COMPARED_BYTES), b""))
