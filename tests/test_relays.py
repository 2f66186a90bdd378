"""The weight tree on real gRPC peers, as `make fleet` runs it with many more."""

from benchmarks.relays import open_fleet


def test_every_peer_gets_the_newest_weights_past_a_corrupt_and_a_stalled_relay():
    with open_fleet(peers=16, blob_bytes=1_500_000) as fleet:
        for fault in ("corrupt", "stalled"):
            fleet.faults[relay := fleet.busiest_relay()] = fault
            fleet.spread()  # Raises unless all get them.
            assert fleet.busiest_relay() != relay
