"""The path of a sample without a game or a network: recorded Pong frames, through real services."""

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.child import running
from benchmarks.serving import CREDENTIALS, serving, wait_for
from sparring.config.layers import merge
from sparring.config.request import given_settings
from sparring.data.batch import gather
from sparring.data.exchange import Exchange
from sparring.data.flow import plan_flow
from sparring.data.layout import STEP, Layout
from sparring.data.ring import create_ring
from sparring.data.scratch import Scratch
from sparring.envs.presets import probe
from sparring.launch.status import status
from sparring.transport.rpc import Client
from sparring.transport.wire.blobs_pb2 import ChunkRequest
from sparring.transport.wire.blobs_pb2_grpc import BlobsStub

WORKLOAD = "benchmarks/workloads/pong.yaml"
SECONDS = 8


def record(path: Path) -> Layout:
    """Writes whole unrolls of random play."""
    from sparring.acting.actors import RandomActor
    from sparring.acting.play import HOME, Play
    from sparring.acting.recorder import Recorder
    from sparring.envs.find import make_env

    config = merge(given_settings(WORKLOAD, {}))
    with closing(make_env(config, 4)) as env:
        env.reset(seeds := np.random.SeedSequence(0))
        recorder = Recorder(env.spec, env.games, config.rollout.length, 0)
        play = Play(env, {HOME: RandomActor(env.spec, seeds)}, recorder)
        for _ in range(8 * config.rollout.length):
            play.step()
    path.write_bytes(np.concatenate(recorder.take_complete()[4:]).tobytes())
    return Layout(env.spec)


def flow_bytes_per_s(frames: Path, layout: Layout) -> float:
    ends = [("benchmarks.pipe_ends", end, str(frames)) for end in ("ai-server", "learner")]
    between = [("sparring", "serve", role, "--coordinator") for role in ("dispatcher", "memory-pool")]
    with serving([WORKLOAD], [*ends, *between]) as address:
        wait_for(lambda: status(address)["steps_trained"])
        time.sleep(2)
        first = status(address)
        time.sleep(SECONDS)
        last = status(address)
    steps, seconds = (last[name] - first[name] for name in ("steps_trained", "elapsed_s"))
    return float(steps * layout.dtype["observation"].itemsize / seconds)


def read_times(frames: Path, layout: Layout) -> tuple[float, float]:
    """Seconds to fetch and gather one batch: from the ring, and from a process that serves its records."""
    given = given_settings(WORKLOAD, {})
    config = merge(probe(merge(given))[1], given)
    flow = plan_flow(config, layout)
    records = layout.split(layout.from_bytes(frames.read_bytes()), flow.parcel_rows)
    records = records[: config.learner.batch // config.rollout.length]

    def time_batch(fetch: Callable[[int], bytes | memoryview]) -> float:
        began = time.perf_counter()
        pieces = [layout.from_bytes(fetch(number)) for number in range(len(records))]
        gather(layout, [(rows, (layout.columns(rows)["kind"] == STEP).nonzero()[0]) for rows in pieces])
        return time.perf_counter() - began

    with closing(Scratch()) as scratch:
        create_ring(scratch.path / "ring", flow.ring_bytes)
        ring = Exchange(scratch.path / "ring", config.pool, flow, layout.row_bytes)
        address = f"unix:{scratch.path / 'records'}"
        command = [sys.executable, "-m", "benchmarks.pipe_ends", "records", str(frames), address]
        with running(command, scratch.path / "log"), closing(Client(address, CREDENTIALS)) as client:
            fetch = partial(
                BlobsStub(client.channel).Fetch, metadata=client.auth, wait_for_ready=True, timeout=60
            )

            def take(_: int) -> memoryview:
                taken = ring.take()
                assert taken
                return taken.payload.data

            def call(number: int) -> bytes:
                start = sum(each.nbytes for each in records[:number])
                return bytes(fetch(ChunkRequest(newer_than=start, index=records[number].nbytes)).data)

            times = []
            for _ in range(100):
                for rows in records:
                    ring.put(rows.tobytes(), layout.count_steps(rows), 0)
                times.append((time_batch(take), time_batch(call)))
    return median(each[0] for each in times), median(each[1] for each in times)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with TemporaryDirectory() as folder:
        layout = record(frames := Path(folder, "frames"))
        print(
            f"{flow_bytes_per_s(frames, layout) / 1e6:,.0f} MB of frames a second reach the learner's batches"
        )
        ring_s, grpc_s = read_times(frames, layout)
    print(f"a batch: ring {ring_s * 1e3:.2f} ms, gRPC {grpc_s * 1e3:.2f} ms, {grpc_s / ring_s:.1f}x")


if __name__ == "__main__":
    main()
