"""Limits on what a service takes in."""

# Of a parcel's rows, compressed or not. A run's own limit is usually far lower: see `Flow.max_parcel_rows`.
MAX_PARCEL_BYTES = 256 << 20
MAX_BLOB_BYTES = 16 << 30
# Of any request but a parcel, and of any reply. The longest is the status of a large fleet.
MAX_MESSAGE_BYTES = 4 << 20
MAX_REPLY_BYTES = 64 << 20
# That one service has under way. It turns any more away, and their callers try again.
MAX_CALLS = 512
