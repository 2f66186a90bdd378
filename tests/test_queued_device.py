"""The learner's path for a GPU, run without one. What is CUDA's own is in `test_cuda.py`."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from sparring.acting.actors import PolicyActor
from sparring.envs.find import make_env
from sparring.nets import devices
from sparring.nets.roles import make_policies
from sparring.training.trainer import Trainer
from tests.games import named
from tests.playing import batch_of, config_of, record

CASES = {
    "discrete observations": (named("Nested"), {"learner__average": 4}),
    "images": (named("Spot"), {}),
    "soap": ("Pendulum-v1", {"learner__optimizer": "soap"}),
    "units, labels and a core": ("examples/skirmish.py:Skirmish", {"net__core": "lstm"}),
}


def trainer_and_batch(game, more):
    config = config_of(game, rollout__length=4, precision="fp32", **more)
    env = make_env(config, 2)
    actor = PolicyActor(make_policies(env.spec, config, "fp32"), np.random.SeedSequence(0))
    rows, _ = record(env, 9, 4, actor)
    return Trainer(config, env.spec), batch_of(env.spec, rows, state_width=config.net.state_width)


def queue_work(monkeypatch):
    monkeypatch.setattr(devices, "is_queued", lambda tensor: True)


class Waits(TorchDispatchMode):
    """Notes the operations that make the host wait for a GPU: their value or shape depends on the data."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if operation is torch.ops.aten.index.Tensor:
            waits = any(index is not None and index.dtype == torch.bool for index in args[1])
        else:
            waits = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(operation.tags)
        self.seen += [operation] * bool(waits)
        return operation(*args, **kwargs or {})


@pytest.mark.parametrize("case", CASES)
def test_the_host_waits_only_in_measured_versions_and_the_weights_are_a_cpus(case, monkeypatch):
    (plain, batch), (queued, _) = (trainer_and_batch(*CASES[case]) for _ in range(2))

    def versions_that_wait(trainer):
        rewards, waited = batch.steps["reward"].copy(), []
        for version in range(26):
            batch.steps["reward"] = rewards + 1000 * (version == 19)  # A surprise for the value head.
            with Waits() as waits:
                assert trainer.update(batch, 1) is not None
            waited += [version] * bool(waits.seen)
        batch.steps["reward"] = rewards
        return waited

    assert versions_that_wait(plain) == list(range(26))
    queue_work(monkeypatch)
    assert versions_that_wait(queued) == [*range(17), 24]
    rounding = 5e-4 if case == "soap" else 1e-5  # Its first eigenbases are barely determined.
    torch.testing.assert_close(queued.weights(), plain.weights(), atol=rounding, rtol=1e-5)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("optimizer", ["adam", "soap"])
def test_the_device_skips_a_non_finite_gradient_and_the_counts_follow(optimizer, monkeypatch):
    queue_work(monkeypatch)
    trainer, batch = trainer_and_batch("Pendulum-v1", {"learner__optimizer": optimizer})
    for _ in range(18):
        trainer.update(batch, 1)
    before = {name: array.copy() for name, array in trainer.weights().items()}
    batch.steps["reward"][0] = np.inf
    assert [trainer.update(batch, 1) for _ in range(3)] == [{}, None, None]
    np.testing.assert_equal(trainer.weights(), before)
    batch.steps["reward"][0] = 0
    assert [trainer.update(batch, 1) for _ in range(2)] == [None, {}]
    saved = trainer.checkpoint(0).tensors
    assert trainer.version == trainer.steps_trained == saved["optimizer/steps"] == 20
    assert all(np.isfinite(array).all() for array in saved.values())
