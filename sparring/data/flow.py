"""Sizes every queue from the lag limit.

A learner gets through `window` distinct steps in `pool.max_lag` versions, so a step must be trained on before
that many others are. Open unrolls get half of the window and the queues under a quarter; the rest is slack
for the delay of weights.
"""

from dataclasses import dataclass

from sparring.config.schema import Config
from sparring.data.layout import Layout
from sparring.data.limits import MAX_PARCEL_BYTES
from sparring.errors import InputError

# Larger parcels and rings than these gain no speed, and only add lag.
_AMPLE_PARCEL_BYTES = 3 << 20
_AMPLE_RING_BYTES = 8 << 20


@dataclass(frozen=True)
class Flow:
    max_seats: int  # Over all AI servers.
    unroll_rows: int  # The longest unroll.
    parcel_rows: int  # When to send, if there is one sender.
    max_parcel_rows: int
    ring_steps: int  # A ring counts as full from here on, if there are no more than planned.
    ring_bytes: int
    planned_rings: int = 1
    queued_rows: int = 0  # What the parcels of all senders on one hop may hold.

    def parcel_share(self, senders: int) -> int:
        """Senders share one allowance, so the queued steps do not grow with the fleet."""
        return max(min(self.queued_rows // max(senders, 1), self.parcel_rows), self.unroll_rows)

    def ring_share(self, rings: int) -> int:
        """And so do the rings."""
        return -(-self.ring_steps * self.planned_rings // max(rings, self.planned_rings))


def plan_flow(config: Config, layout: Layout) -> Flow:
    batch, length = config.learner.batch, config.rollout.length
    if layout.state_rows:  # Then a batch is whole unrolls.
        batch = max(batch // length, 1) * length
    window = int(config.pool.max_lag * batch / config.pool.reuse)
    unroll_rows = layout.state_rows + config.rollout.length + 1
    parcel_rows = max(unroll_rows, min(window // 32, _AMPLE_PARCEL_BYTES // layout.row_bytes))
    max_parcel_rows = 2 * parcel_rows
    if max_parcel_rows * layout.row_bytes > MAX_PARCEL_BYTES:
        raise InputError(
            f"an unroll of {config.rollout.length} steps takes {unroll_rows * layout.row_bytes:,} bytes, "
            f"and the limit is {MAX_PARCEL_BYTES // 2:,}; lower rollout.length"
        )
    rings = config.launch.learners
    ring_steps = max(
        -(-2 * config.learner.batch // rings),
        min(window // 32 // rings, _AMPLE_RING_BYTES // layout.row_bytes),
    )
    # Episodes of one step take two rows a step. Room for states is made as if unrolls were half full.
    ring_rows = 2 * (ring_steps + ring_steps * layout.state_rows // config.rollout.length)
    return Flow(
        max_seats=max(1, window // (2 * config.rollout.length)),
        unroll_rows=unroll_rows,
        parcel_rows=parcel_rows,
        max_parcel_rows=max_parcel_rows,
        ring_steps=ring_steps,
        ring_bytes=(ring_rows + max_parcel_rows) * layout.row_bytes,
        planned_rings=rings,
        queued_rows=window // 32,
    )
