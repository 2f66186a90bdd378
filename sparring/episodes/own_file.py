"""The episodes that `sparring record` writes: NumPy's .npz, which any program can read and write."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np

from sparring.data.model_file import check_format
from sparring.episodes.demonstration import Demonstration

SUFFIX = ".npz"
FORMAT = 1
MAX_EPISODE_BYTES = 2 << 30  # Of one file, unpacked.
_KINDS = ("observations", "masks", "actions")

Wanted = Callable[[str, bool], bool]  # By a seat's player, and whether it won.


def encode(seats: Mapping[int, Demonstration], players: list[str], won: list[bool]) -> bytes:
    listed = [
        {"seat": seat, "role": each.role, "player": players[seat], "won": won[seat]}
        for seat, each in seats.items()
    ]
    arrays = {
        f"{seat}/{kind}/{name}": array
        for seat, each in seats.items()
        for kind in _KINDS
        for name, array in getattr(each, kind).items()
    }
    np.savez_compressed(
        packed := io.BytesIO(), header=json.dumps({"format": FORMAT, "seats": listed}), **arrays
    )
    return packed.getvalue()


def read(path: Path, wanted: Wanted) -> Iterator[Demonstration]:
    with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as file:
        if file.zip is None or sum(member.file_size for member in file.zip.infolist()) > MAX_EPISODE_BYTES:
            raise ValueError(f"it unpacks to over {MAX_EPISODE_BYTES:,} bytes")
        header = json.loads(str(file["header"]))
        check_format(header["format"], FORMAT, "it")
        for seat in header["seats"]:
            if wanted(seat["player"], seat["won"]):
                prefixes = [f"{seat['seat']}/{kind}/" for kind in _KINDS]
                parts = [
                    {name.removeprefix(prefix): file[name] for name in file.files if name.startswith(prefix)}
                    for prefix in prefixes
                ]
                yield Demonstration(seat["role"], *parts)
