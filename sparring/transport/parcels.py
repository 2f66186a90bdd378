"""A parcel's payload, raw or in lz4. Sizes are checked before anything is allocated."""

import math

import lz4.block

from sparring.transport.core import Core
from sparring.transport.wire.samples_pb2 import Parcel


class BadParcelError(ValueError):
    def __init__(self, message: str, reason: str = "malformed") -> None:
        super().__init__(message)
        self.reason = reason


def compress(raw: bytes) -> bytes:
    return bytes(lz4.block.compress(raw, store_size=False))


def raw_rows(parcel: Parcel, receiver: Core) -> bytes:
    most_rows = (2 + receiver.layout.state_rows) * parcel.steps  # If every unroll has one step.
    if parcel.rows > (limit := receiver.flow.max_parcel_rows):
        raise BadParcelError(f"{parcel.rows} rows, where this run allows {limit}", "oversized_or_cut")
    if not (0 < parcel.steps < parcel.rows <= most_rows and math.isfinite(parcel.generated_at)):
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
