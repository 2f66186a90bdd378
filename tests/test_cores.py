"""The AI server's, pool's and learner's cores, stepped by hand."""

import threading
from contextlib import closing

import numpy as np
import pytest
import safetensors.numpy
from sparring.services.ai_server.core import AiServer
from sparring.services.learner.checkpoints import Checkpoints
from sparring.services.learner.core import Learner
from sparring.services.memory_pool.core import MemoryPool

from sparring.data.layout import BOOTSTRAP, STATE, STEP, stamp_of
from sparring.data.model_file import ModelFile
from sparring.data.spaces import describe
from sparring.envs.find import make_env
from sparring.nets.policy import Policy
from sparring.training.trainer import Trainer
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.meter import Meter, steps_held
from sparring.transport.wire.coordinator_pb2 import Assignment, Report
from sparring.transport.wire.samples_pb2 import Parcel
from tests.games import ANY, Counter, named
from tests.playing import config_of, job_of, unrolls
from tests.running import wait_until


def server_for(config, serial=1, envs=4):
    spec, store = make_env(config, 1).spec, BlobStore()
    store.publish(Blob.of(safetensors.numpy.save(Policy(spec, config.net).arrays())))
    return AiServer(job_of(config, spec, serial, envs), Meter(), store, clock=lambda: 0)


@pytest.mark.parametrize("native", [True, False])
def test_no_two_games_share_a_random_stream(native):
    def first_observations(seed, serial):
        server = server_for(config_of(seed=seed, rollout__native_vector=native, rollout__length=1), serial)
        server.outbox.parcel_rows = 1
        assert server.step() and server.step()
        rows = server.layout.from_bytes(server.outgoing(0).payload)
        return [unroll["observation"][0].tobytes() for unroll in unrolls(server.spec, rows)]

    starts = [
        start for seed in (0, 1, 2) for serial in (1, 2, 3) for start in first_observations(seed, serial)
    ]
    assert len(set(starts)) == len(starts) == 36
    assert first_observations(0, 1) == starts[:4]


def test_a_server_without_room_stops_playing_and_accounts_for_every_step():
    server = server_for(config_of(pool__max_lag=4), envs=16)
    ticks = sum(server.step() for _ in range(1000))
    assert 0 < ticks < 50 and "dispatcher" in server.waiting_for()
    server.close()
    totals = server.meter.totals()
    assert totals["steps_generated"] == totals["steps_dropped_shutdown"] > 0


def test_a_draining_server_passes_on_all_but_each_seats_newest_step():
    server = server_for(config_of(named("Counter"), game_args={"length": 99}))
    assert all(server.step() for _ in range(5))
    assert server.begin_draining() and not server.step()
    server.outbox.parcel_rows = 1
    found = unrolls(server.spec, server.layout.from_bytes(server.outgoing(0).payload))
    assert [unroll["observation"][:, 0].tolist() for unroll in found] == [[0, 1, 2, 3, 4]] * 4
    assert {unroll["kind"][-1] for unroll in found} == {BOOTSTRAP}
    assert server.meter.totals()["steps_dropped_shutdown"] == 4


class Pipeline:
    def __init__(self, **settings):
        config = config_of(named("Counter"), **settings)
        job = job_of(config, make_env(config, 1).spec, serial=2)
        self.pool = MemoryPool(job, Meter())
        self.learner = Learner(job, Meter(), BlobStore(), None)
        self.pool.describe(report := Report())
        self.learner.follow(Assignment(ring=report.ring))

    def send(self, *versions, incarnation=2):
        """One unroll, with a step at each of these versions."""
        self.send_together([versions], incarnation)

    def send_together(self, unrolls, incarnation=2):
        layout = self.pool.layout
        kinds, stamps = [], []
        for versions in unrolls:
            kinds += [STATE] * layout.state_rows + [STEP] * len(versions) + [BOOTSTRAP]
            stamps += [0] * layout.state_rows + [stamp_of(incarnation, v) for v in (*versions, versions[-1])]
        rows = layout.allocate(len(kinds))
        layout.columns(rows)["kind"], layout.columns(rows)["stamp"] = kinds, stamps
        assert self.pool.offer(Parcel(steps=kinds.count(STEP), rows=len(rows), payload=rows.tobytes()), 0)

    def train(self):
        while self.learner.step():
            pass
        return self.learner.meter.totals()

    def close(self):
        self.learner.close()
        self.pool.close()
        assert steps_held(self.pool.meter.totals()) == steps_held(self.learner.meter.totals()) == 0
        assert self.pool.meter.totals()["steps_sent"] == self.learner.meter.totals().get("steps_received", 0)


def test_no_steps_no_version():
    with closing(Pipeline(learner__batch=2)) as pipeline:
        pipeline.send(0)
        assert pipeline.train() == {"steps_received": 1}


def test_only_steps_past_the_lag_limit_are_dropped():
    with closing(Pipeline(learner__batch=2, pool__max_lag=2)) as pipeline:
        pipeline.send(*[0] * 9)  # Versions 0, 1 and 2 take six; for version 3 the rest are too old.
        totals = pipeline.train()
        assert (totals["versions"], totals["steps_trained"], totals["steps_dropped_stale"]) == (3, 6, 3)
        assert totals["lag_versions"] == 2 * (0 + 1 + 2)
        pipeline.send(0, 1, 3)
        totals = pipeline.train()
        assert (totals["steps_trained"], totals["steps_dropped_stale"]) == (8, 4)


def test_recurrent_batches_are_the_whole_unrolls_that_fit():
    with closing(Pipeline(learner__batch=5, net__core="gru", net__core_size=2)) as pipeline:
        pipeline.send_together([[0] * length for length in (2, 2, 3, 2, 7, 4, 1)])
        sizes = []
        while pipeline.learner.step():
            sizes.append(pipeline.learner.meter.totals()["steps_trained"] - sum(sizes))
        assert sizes == [4, 5, 7, 5]


def test_a_recurrent_unroll_is_as_stale_as_its_first_step():
    with closing(Pipeline(learner__batch=2, pool__max_lag=1, net__core="gru", net__core_size=2)) as pipeline:
        pipeline.send_together([[0, 0], [0, 0], [0, 2, 2], [1, 2]])
        totals = pipeline.train()
        assert (totals["steps_trained"], totals["steps_dropped_stale"]) == (6, 3)


def test_steps_from_before_a_rollback_are_stale():
    with closing(Pipeline(learner__batch=2)) as pipeline:
        pipeline.send(500, 500, incarnation=1)
        assert pipeline.train() == {"steps_received": 2, "steps_dropped_stale": 2}


def test_a_reused_step_counts_as_trained_once():
    with closing(Pipeline(learner__batch=4, pool__reuse=3, pool__max_lag=16)) as pipeline:
        for _ in range(30):
            version = int(pipeline.train().get("versions", 0))
            pipeline.send(*np.full(4, version).tolist())
        totals = pipeline.train()
        assert totals["steps_trained"] == 120
        assert 3 * 120 - 16 <= totals["step_uses"] <= 3 * 120


def test_a_checkpoint_holds_the_state_of_its_moment_though_training_goes_on(monkeypatch):
    state = Trainer(config_of(), describe(ANY, Counter.action_space)).checkpoint(1)
    expected, may_encode, encode = state.encode(), threading.Event(), ModelFile.encode
    monkeypatch.setattr(ModelFile, "encode", lambda file: may_encode.wait() and encode(file))
    checkpoints = Checkpoints(store := BlobStore())
    checkpoints.offer(state, at_once=False)
    for array in state.tensors.values():
        array += 1
    assert not checkpoints.offered.checkpoint
    may_encode.set()
    assert wait_until(lambda: checkpoints.offered.checkpoint) == store.checkpoint.name
    assert store.checkpoint.data() == expected
