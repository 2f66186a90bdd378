"""The memory pool as a process: gRPC's threads do the writing."""

from contextlib import closing

from sparring.transport.intake import Intake
from sparring.transport.wire.samples_pb2_grpc import add_IntakeServicer_to_server
from sparring.transport.worker import Worker

from .core import MemoryPool


def serve(worker: Worker) -> None:
    add_IntakeServicer_to_server(Intake(worker), worker.server.grpc)
    for job in worker.jobs():
        with closing(MemoryPool(job, worker.meter)) as core:
            worker.drive(core)
