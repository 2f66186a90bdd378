"""A run folder as it was at one instant, for copying while the run goes on."""

import os
from typing import NamedTuple

from sparring.runs.folder import RunFolder


class _Held(NamedTuple):
    stat: os.stat_result
    contents: int | bytes  # A descriptor, or the bytes themselves.


class FolderView:
    """Make it while nothing is being written. Raises OSError.

    Files are replaced by rename or appended to, so a descriptor and a size keep the old contents. Only the
    league's small database changes in place.
    """

    def __init__(self, folder: RunFolder) -> None:
        self.files: dict[str, _Held] = {}
        try:
            for path in folder.lasting_files():
                contents = path.read_bytes() if path == folder.league_file else os.open(path, os.O_RDONLY)
                stat = path.stat() if isinstance(contents, bytes) else os.fstat(contents)
                self.files[path.relative_to(folder.path).as_posix()] = _Held(stat, contents)
        except OSError:
            self.close()
            raise

    def read(self, name: str, offset: int, most: int) -> bytes:
        stat, contents = self.files[name]
        start = min(offset, stat.st_size)
        count = min(most, stat.st_size - start)
        return (
            contents[start : start + count]
            if isinstance(contents, bytes)
            else os.pread(contents, count, start)
        )

    def close(self) -> None:
        while self.files:
            if isinstance(contents := self.files.popitem()[1].contents, int):
                os.close(contents)
