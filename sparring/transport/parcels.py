"""A parcel's payload, raw or in lz4. Sizes are checked before anything is allocated."""

import lz4.block

from sparring.transport.core import Core
from sparring.transport.wire.samples_pb2 import Parcel


class BadParcelError(ValueError):
    pass


def compress(raw: bytes) -> bytes:
    return bytes(lz4.block.compress(raw, store_size=False))


def raw_rows(parcel: Parcel, receiver: Core) -> bytes:
    most_rows = (2 + receiver.layout.state_rows) * parcel.steps  # If every unroll has one step.
    if not 0 < parcel.steps < parcel.rows <= min(most_rows, receiver.flow.max_parcel_rows):
        raise BadParcelError(f"{parcel.steps} steps in {parcel.rows} rows")
    size, raw = parcel.rows * receiver.layout.row_bytes, parcel.payload
    if parcel.compressed:
        try:
            raw = lz4.block.decompress(raw, uncompressed_size=size)
        except lz4.block.LZ4BlockError:
            raise BadParcelError(f"the lz4 block is damaged, or holds more than {size} bytes") from None
    if len(raw) != size:
        raise BadParcelError(f"{parcel.rows} rows take {size} bytes, not {len(raw)}")
    return raw
