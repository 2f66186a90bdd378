"""What needs a GPU. The CPU's trainer is the oracle."""

import numpy as np
import pytest
import torch

import sparring
from sparring.acting.actors import PolicyActor
from sparring.envs.find import make_env
from sparring.nets.roles import make_policies
from sparring.training.trainer import Trainer
from tests.games import named
from tests.playing import batch_of, config_of, record
from tests.test_queued_device import CASES
from tests.test_serial_runs import train

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA"),
    pytest.mark.filterwarnings("error::UserWarning"),
]
SCHEDULES = {"learner__entropy": [[0, 0.0], [60, 0.5]], "learner__lr": [[0, 1e-4], [60, 3e-4]]}


def trainers_and_batches(game, more, devices):
    settings = {"rollout__length": 4, "precision": "fp32", **SCHEDULES, **more}
    configs = [config_of(game, learner__device=device, **settings) for device in devices]
    env = make_env(configs[0], 2)
    actor = PolicyActor(make_policies(env.spec, configs[0], "fp32"), np.random.SeedSequence(0))
    batches = [
        batch_of(env.spec, record(env, steps, 4, actor)[0], state_width=configs[0].net.state_width)
        for steps in (9, 9, 13, 21, 9)
    ]
    return [Trainer(config, env.spec) for config in configs], batches


@pytest.mark.parametrize("case", CASES)
def test_a_gpu_gives_a_cpus_weights(case):
    (plain, queued), batches = trainers_and_batches(*CASES[case], ["cpu", "cuda"])
    for version in range(60):
        batch = batches[version % len(batches)]
        queued.load(plain.checkpoint(0))  # Or rounding would grow from version to version.
        before = {name: array.copy() for name, array in plain.weights().items()}
        assert queued.update(batch, 1) == pytest.approx(plain.update(batch, 1), rel=1e-3, abs=1e-5)
        ours, theirs = (
            np.concatenate([(array - before[name]).ravel() for name, array in each.weights().items()])
            for each in (queued, plain)
        )
        if version > 20:  # Until then, SOAP's eigenbases are barely determined.
            torch.testing.assert_close(queued.weights(), plain.weights(), atol=2e-5, rtol=1e-5)
            assert np.abs(theirs).max() > 1e-4 and np.median(np.abs(ours - theirs)) < 1e-7


@pytest.mark.parametrize("optimizer", ["adam", "soap"])
@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_gradient_that_is_not_finite_is_skipped(optimizer):
    (trainer,), (batch, *_) = trainers_and_batches("Pendulum-v1", {"learner__optimizer": optimizer}, ["cuda"])
    for _ in range(20):
        trainer.update(batch, 1)
    before = trainer.weights()
    batch.steps["reward"][0] = np.inf
    assert [trainer.update(batch, 1) for _ in range(3)] == [{}, None, None]
    np.testing.assert_equal(trainer.weights(), before)


@pytest.mark.parametrize("game", ["Cue", "Nested", "Spot"])
@pytest.mark.parametrize(
    "more", [{}, {"net__core": "lstm", "learner__optimizer": "soap", "precision": "bf16"}]
)
def test_a_cuda_learner_learns_and_resumes_on_the_cpu(tmp_path, game, more):
    run = train(tmp_path, named(game), 20_000, learner__device="cuda", **more)
    assert sparring.evaluate(run, 20, greedy=True)["return_mean"] == 1
    assert train(tmp_path, named(game), 20_480, learner__device="cpu").steps_trained == 20_480
