"""The coordinator's CPU under simulated members, each with a real connection and a league's matches."""

import argparse
import asyncio
import math
import random
import time

import grpc
import psutil

from benchmarks.serving import coordinator
from sparring.transport.core import Role
from sparring.transport.gate import authorization
from sparring.transport.wire.coordinator_pb2 import Assignment, Report
from sparring.transport.wire.coordinator_pb2_grpc import CoordinatorStub

_SERVER_COUNTERS = ("steps_generated", "steps_sent", "bytes_sent", "blob_bytes_served", "episode_steps")
_WARM_UP_S = 10.0


def roles_of(members: int) -> list[Role]:
    learners, dispatchers = max(1, members // 250), max(1, members // 60)
    others = [Role.LEARNER, Role.MEMORY_POOL] * learners + [Role.DISPATCHER] * dispatchers
    return others + [Role.AI_SERVER] * (members - len(others))


def work(report: Report, assignment: Assignment) -> None:
    """As if the member had done all that it was told."""
    report.number += 1
    if not assignment.HasField("job"):
        return report.ClearField("job")
    report.job.CopyFrom(assignment.job)
    report.version += 1
    del report.matches[:]
    for name in (*_SERVER_COUNTERS, "episodes", "return_sum") if report.role == Role.AI_SERVER else ():
        report.counters[name] += 50
    for match in assignment.matches:
        result = report.matches.add(id=match.id, started=match.episodes).result
        result.episodes, result.points = match.episodes, match.episodes / 2


async def member(address: str, number: int, role: Role, beats: list[float]) -> None:
    report = Report(id=f"{role}-{number}", role=role, host=f"host-{number // 32}", address="unix:nowhere")
    report.ring = report.id if role == Role.MEMORY_POOL else ""
    await asyncio.sleep(random.uniform(0, _WARM_UP_S) * (role == Role.AI_SERVER))
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    async with grpc.aio.insecure_channel(address, options) as channel:
        stub = CoordinatorStub(channel)
        while True:
            began = time.monotonic()
            try:
                assignment = await stub.Heartbeat(report, metadata=(("authorization", authorization("")),))
            except grpc.RpcError:  # Turned away in a rush, as a worker may be.
                beats.append(math.inf)
                await asyncio.sleep(1)
                continue
            beats.append(time.monotonic() - began)
            work(report, assignment)
            await asyncio.sleep(assignment.next_heartbeat_s)


async def measure(members: int, seconds: float) -> list[float]:
    with coordinator("geese", "learner.batch=65536", "rollout.envs=64") as (address, pid):
        process, beats = psutil.Process(pid), list[float]()
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(member(address, *each, beats)) for each in enumerate(roles_of(members))
            ]
            await asyncio.sleep(2 * _WARM_UP_S)
            beats.clear()
            process.cpu_percent()
            await asyncio.sleep(seconds)
            cores, memory = process.cpu_percent() / 100, process.memory_info().rss / 1e6
            for task in tasks:
                task.cancel()
    return [members, cores, memory, len(beats) / seconds, 1e3 * sorted(beats)[len(beats) * 99 // 100]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    print("| members | cores | memory (MB) | heartbeats a second | 99% are answered within (ms) |")
    print("| --- " * 5 + "|")
    for members in options.members:
        figures = asyncio.run(measure(members, options.seconds))
        print("| " + " | ".join(f"{figure:.4g}" for figure in figures) + " |", flush=True)


if __name__ == "__main__":
    main()
