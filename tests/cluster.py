"""A coordinator's core, with made-up members and a clock that the test turns."""

from copy import deepcopy

from sparring.services.coordinator.core import Coordinator
from sparring.services.coordinator.opening import open_run

from sparring.training.trainer import Trainer
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.wire.coordinator_pb2 import Report


class Cluster:
    def __init__(self, folder, **given):
        self.folder, self.now, self.reports, self.assignments = folder, 0.0, {}, {}
        self.open(**given)

    def open(self, new_launch=False, edited=False, **given):
        run = open_run(
            self.folder,
            {"game": "CartPole-v1", **{k.replace("__", "."): v for k, v in given.items()}},
            new_launch,
        )
        self.core = Coordinator(run, BlobStore(), new_launch, clock=lambda: self.now, edited=edited)

    def join(self, role, name, **fields):
        self.reports[name] = Report(id=name, role=role, address=f"{name}:1", **fields)
        self.run(0.3)
        return self.reports[name]

    def run(self, seconds):
        """Every member does as it is told."""
        for _ in range(round(seconds * 10)):
            self.now += 0.1
            for name, report in self.reports.items():
                assignment = self.assignments[name] = self.core.heartbeat(deepcopy(report))
                report.ClearField("complaints")
                report.job.CopyFrom(assignment.job) if assignment.HasField("job") else report.ClearField(
                    "job"
                )
            self.core.step()

    def save(self, version, steps):
        trainer = Trainer(self.core.config, self.core.progress.spec)
        trainer.version, trainer.steps_trained = version, steps
        self.core.commit(blob := Blob.of(trainer.checkpoint(1).encode()))
        return blob.name
