"""Limits on what one message may carry."""

MAX_PARCEL_BYTES = 256 << 20
MAX_BLOB_BYTES = 16 << 30
