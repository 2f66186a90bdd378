"""The dispatcher as a process: gRPC's threads receive, and one thread for each pool sends."""

from contextlib import closing
from functools import partial

from sparring.transport.background import background
from sparring.transport.intake import Intake
from sparring.transport.sender import Sender
from sparring.transport.wire.samples_pb2_grpc import add_IntakeServicer_to_server
from sparring.transport.worker import Worker

from .core import Dispatcher


def serve(worker: Worker) -> None:
    sender = Sender(worker, worker.credentials)
    add_IntakeServicer_to_server(Intake(worker), worker.server.grpc)
    for job in worker.jobs():
        with closing(Dispatcher(job, worker.meter)) as core, background(partial(sender.run, core)):
            worker.drive(core)
