"""Spreads weights to real gRPC peers: the learner's egress, the hops, and routing around faults."""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from statistics import median

from benchmarks.relay_peers import Peer
from benchmarks.serving import CREDENTIALS, coordinator, wait_for
from sparring.launch.status import CoordinatorClient
from sparring.transport.core import Role

PEERS_A_PROCESS, PEERS_A_HOST = 32, 8


class Fleet:
    def __init__(self, stack: ExitStack, peers: int, blob_bytes: int) -> None:
        # The lag limit would otherwise leave most of a large fleet idle.
        address, _ = stack.enter_context(coordinator("CartPole-v1", "rollout.envs=1"))
        self._client = stack.enter_context(closing(CoordinatorClient(address, CREDENTIALS)))
        self._learner = stack.enter_context(closing(Peer(Role.LEARNER, address, "learner")))
        self._peers, self._blob_bytes, self._version = peers, blob_bytes, 0
        self.faults: dict[str, str] = {}
        # Each process has some of every host's peers, so they join in no helpful order.
        hosts = [f"host-{number % -(-peers // PEERS_A_HOST)}" for number in range(peers)]
        self._processes = [
            stack.enter_context(
                subprocess.Popen(
                    [
                        sys.executable,
                        "-m",
                        "benchmarks.relay_peers",
                        address,
                        *hosts[first:][:PEERS_A_PROCESS],
                    ],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                )
            )
            for first in range(0, peers, PEERS_A_PROCESS)
        ]
        self._learner.has_job.wait()
        wait_for(lambda: len(self.parents()) == peers)
        self.spread()

    def parents(self) -> dict[str, str]:
        members = self._client.status()["members"]
        return {member["id"]: member["weights_from"] for member in members if member.get("weights_from")}

    def hops(self) -> int:
        parents = self.parents()
        level, hops = set(parents), 0
        while level:
            level, hops = {parents[peer] for peer in level} & parents.keys(), hops + 1
        return hops

    def links_between_hosts(self) -> int:
        hosts = {member["id"]: member["host"] for member in self._client.status()["members"]}
        return sum(hosts[child] != hosts[parent] for child, parent in self.parents().items())

    def busiest_relay(self) -> str:
        """The one with the most below it."""
        parents, below = self.parents(), Counter[str]()
        for peer in parents:
            while (peer := parents[peer]) in parents:
                below[peer] += 1
        return below.most_common(1)[0][0]

    def spread(self) -> tuple[float, float]:
        """Publishes once. Returns the seconds until every peer has it, and the learner's copies sent."""
        self._ask()
        self._version += 1
        sent, began = self._egress(), time.monotonic()
        self._learner.publish(self._version, self._blob_bytes)
        wait_for(lambda: self._ask() == [self._version] * self._peers)
        return time.monotonic() - began, (self._egress() - sent) / self._blob_bytes

    def _egress(self) -> float:
        return self._learner.worker.meter.totals().get("blob_bytes_served", 0)

    def _ask(self) -> list[int]:
        versions = []
        for process in self._processes:
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps(self.faults).encode() + b"\n")
            process.stdin.flush()
            versions += json.loads(process.stdout.readline())
        return versions


@contextmanager
def open_fleet(peers: int, blob_bytes: int) -> Iterator[Fleet]:
    with ExitStack() as stack:
        yield Fleet(stack, peers, blob_bytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=int, nargs="+", default=[8, 64, 256])
    parser.add_argument("--bytes", type=int, default=1_500_000)
    options = parser.parse_args()
    print(
        "| peers | copies from the learner | hops | links between hosts "
        "| seconds to all | past a corrupt relay | past a stalled one |"
    )
    print("| --- " * 7 + "|")
    for peers in options.peers:
        with open_fleet(peers, options.bytes) as fleet:
            time.sleep(2)  # Until each has heard of its last parent.
            seconds, copies = zip(*(fleet.spread() for _ in range(5)), strict=True)
            row = [peers, max(copies), fleet.hops(), fleet.links_between_hosts(), median(seconds)]
            for fault in ("corrupt", "stalled"):
                fleet.faults[fleet.busiest_relay()] = fault
                row.append(fleet.spread()[0])
                time.sleep(2)
        print("| " + " | ".join(f"{figure:.3g}" for figure in row) + " |", flush=True)


if __name__ == "__main__":
    main()
