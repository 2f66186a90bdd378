"""Serves the run folder to `sparring pull`."""

import secrets
import threading
import time

import grpc

from sparring.runs.folder import RunFolder
from sparring.runs.view import FolderView
from sparring.transport.wire.folder_pb2 import FilePart, ListedFile, Listing, OpenRequest, ReadRequest
from sparring.transport.wire.folder_pb2_grpc import FolderServicer

_PART_BYTES = 2 << 20
# An open view keeps descriptors, and the space of files that have been replaced.
_MOST_VIEWS, _KEPT_S = 4, 60.0


class Copies(FolderServicer):
    def __init__(self, folder: RunFolder, run_id: str, writing: threading.Lock) -> None:
        """`writing` is held whenever the folder changes."""
        self._folder, self._run_id, self._writing = folder, run_id, writing
        self._views: dict[str, tuple[FolderView, float]] = {}  # And when each was used, oldest first.
        self._lock = threading.Lock()

    def Open(self, request: OpenRequest, context: grpc.ServicerContext) -> Listing:
        try:
            with self._writing:
                view = FolderView(self._folder)
        except OSError as error:
            context.abort(grpc.StatusCode.INTERNAL, f"it cannot read {error.filename}: {error.strerror}")
        files = [
            ListedFile(path=name, size=stat.st_size, modified_ns=stat.st_mtime_ns)
            for name, (stat, _) in view.files.items()
        ]
        with self._lock:
            self._views[key := secrets.token_hex(8)] = view, time.monotonic()
        self.expire()
        return Listing(id=key, run_id=self._run_id, files=files)

    def Read(self, request: ReadRequest, context: grpc.ServicerContext) -> FilePart:
        with self._lock:
            if (key := request.listing) not in self._views or request.path not in self._views[key][0].files:
                context.abort(grpc.StatusCode.NOT_FOUND, "it has been restarted, or has dropped this copy")
            view, _ = self._views.pop(key)
            self._views[key] = view, time.monotonic()
            return FilePart(data=view.read(request.path, request.offset, _PART_BYTES))

    def expire(self) -> None:
        with self._lock:
            for key, (view, used_at) in list(self._views.items()):
                if len(self._views) > _MOST_VIEWS or time.monotonic() - used_at > _KEPT_S:
                    view.close()
                    del self._views[key]
