"""The work that every contender is given. Sparring's side of it is in `workloads/*.yaml`."""

from dataclasses import dataclass
from typing import Literal

from benchmarks.envs import Envs, Pongs, PythonCartPoles, VectorCartPoles


@dataclass(frozen=True)
class Workload:
    """A game, a network and a batch size. Each step is trained on once."""

    name: str
    env_type: type[Envs]
    network: Literal["mlp", "nature_cnn"]  # "mlp" is a 64x64 tanh trunk under both heads
    batch: int

    def make_envs(self, count: int, threads: int = 1) -> Envs:
        """A batch of envs. Only the emulator can use more than one thread."""
        return Pongs(count, threads) if self.env_type is Pongs else self.env_type(count)


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("vector", VectorCartPoles, "mlp", batch=1024),
        Workload("python", PythonCartPoles, "mlp", batch=1024),
        Workload("pong", Pongs, "nature_cnn", batch=256),
    )
}
