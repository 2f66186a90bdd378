"""Several learners: over real gloo connections against one alone, and as processes that come and go."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sparring.services.learner.lockstep import LockstepLearner, allot
from sparring.services.memory_pool.core import MemoryPool
from torch.nn.parallel import DistributedDataParallel

import sparring
from sparring.acting.actors import PolicyActor
from sparring.data.batch import gather
from sparring.data.layout import BOOTSTRAP, STEP, TERMINAL, Layout, stamp_of
from sparring.envs.find import make_env
from sparring.launch.status import CoordinatorClient
from sparring.nets.hardware import CPU
from sparring.training.group import Group, open_store, visit_store
from sparring.training.trainer import Trainer
from sparring.transport.blobs import BlobStore
from sparring.transport.credentials import Credentials
from sparring.transport.meter import Meter
from sparring.transport.wire.coordinator_pb2 import Assignment, Report
from sparring.transport.wire.samples_pb2 import Parcel
from tests import own_code, probe_games, test_roles
from tests.games import named
from tests.playing import config_of, job_of, record, scramble
from tests.running import assert_balanced, members, metrics, wait_for_steps, wait_until

HOST = "127.0.0.1"


def in_step(work, *columns):
    with ThreadPoolExecutor(len(columns[0])) as threads:
        return list(threads.map(work, *columns))


def grouped(trainers):
    store, port = open_store(HOST, 60)

    def join(rank, trainer):
        own = visit_store(HOST, port, 60) if rank else store
        trainer.join(Group(own, rank, len(trainers), HOST, CPU, 60))

    in_step(join, range(len(trainers)), trainers)
    return trainers


def trainers_and_batches(config, shares):
    """Equal trainers, one more than shares; and a batch, whole and cut between unrolls into those."""
    env = make_env(config, 6)
    trainers = [Trainer(config, env.spec) for _ in range(1 + len(shares))]
    for role in (role for trainer in trainers for role in trainer.roles.values()):
        scramble(role.policy, size=0.05)
    actor = PolicyActor(
        {name: role.policy for name, role in trainers[0].roles.items()}, np.random.SeedSequence(0)
    )
    rows, layout = record(env, 24, config.rollout.length, actor)[0], Layout(env.spec, config.net.state_width)
    steps = np.flatnonzero(layout.columns(rows)["kind"] == STEP)
    edges = np.append(np.flatnonzero(np.diff(steps, prepend=-2) > 1), len(steps))
    cuts = edges[(np.cumsum(shares)[:-1] * (len(edges) - 1)).astype(int)]
    parts = [gather(layout, [(rows, own)] if len(own) else []) for own in np.split(steps, cuts)]
    return trainers, gather(layout, [(rows, steps)]), parts


GAMES = {
    "vectors": config_of("Pendulum-v1", rollout__length=4),
    "the winners' returns": config_of(
        named("Nested"),
        learner__returns="vtrace",
        learner__objectives=["impala", "upgo"],
        net__value="hl_gauss",
        net__value_heads={"soon": {"terms": "reward", "gamma": 0.5}},
        net__core="gru",
    ),
    "nested": config_of(named("Nested"), learner__entropy_floor=0.99, learner__average=4),
    "own code": config_of(net__factory=own_code.named("Encoder"), learner__objectives=own_code.named("Pull")),
    "images": config_of(named("Spot"), precision="fp32", net__hidden=[8]),
    "units, lstm": config_of(probe_games.named("Tallest"), net__core="lstm", net__core_size=8),
    "labels": config_of("duel", net__conv=[[4, 4, 4]], net__hidden=[8], net__units=[8], rollout__length=4),
    "roles": config_of(f"{test_roles.__file__}:Errands", rollout__length=4),
}


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.1, 0.9), (0, 0.3, 0.7)], ids=str)
@pytest.mark.parametrize("game", GAMES)
def test_learners_on_parts_of_a_batch_make_the_update_of_one_on_all_of_it(game, shares):
    (alone, *together), whole, parts = trainers_and_batches(GAMES[game], shares)
    grouped(together)
    for _ in range(3):
        expected = alone.update(whole, len(whole.steps))
        figures = in_step(lambda trainer, part: trainer.update(part, len(part.steps)), together, parts)
        assert all(each == figures[0] for each in figures)
        assert figures[0] == pytest.approx(expected, rel=1e-3, abs=1e-5)
    assert len({trainer.checkpoint(0).encode() for trainer in together}) == 1
    assert together[0].steps_trained == alone.steps_trained
    # Adam's step hardly depends on the gradient's size, but its moments do.
    for name, array in alone.checkpoint(0).tensors.items():
        tolerance = 1e-3 * np.abs(array).max() + 1e-7
        np.testing.assert_allclose(
            together[0].checkpoint(0).tensors[name], array, atol=tolerance, err_msg=name
        )


@pytest.mark.filterwarnings("ignore:invalid value")
def test_what_is_not_finite_in_one_part_is_skipped_by_all():
    (_, *together), _, parts = trainers_and_batches(GAMES["vectors"], (0.5, 0.5))
    parts[1].steps["reward"][0] = np.inf
    assert in_step(lambda trainer, part: trainer.update(part, 1), grouped(together), parts) == [None, None]
    assert all(np.isfinite(array).all() for array in together[0].checkpoint(0).tensors.values())


@given(st.lists(st.integers(0, 50), min_size=1, max_size=8), st.integers(1, 400))
def test_a_batch_is_shared_as_equally_as_the_pools_allow(ready, batch):
    shares = allot(ready := np.array(ready), batch := min(batch, sum(ready)))
    assert shares.sum() == batch and (shares <= ready).all()
    assert (shares[shares < ready] >= shares.max() - 1).all()


class Rank:
    def __init__(self, rank, **settings):
        config = config_of(named("Counter"), learner__batch=8, **settings)
        job = job_of(config, make_env(config, 1).spec)
        job.learners, job.rank = 3, rank
        self.pool, self.learner = (
            MemoryPool(job, Meter()),
            LockstepLearner(job, Meter(), BlobStore(), None, HOST),
        )

    def report(self):
        self.pool.describe(report := Report())
        ring = report.ring
        self.learner.describe(report)
        report.ring = ring
        return report

    def send(self, unrolls):
        rows = self.pool.layout.allocate(3)
        columns = self.pool.layout.columns(rows)
        columns["stamp"], columns["reward"] = stamp_of(1, 0), 1
        for number in range(unrolls):
            columns["kind"] = STEP, STEP, (TERMINAL, BOOTSTRAP)[number % 2]
            assert self.pool.offer(Parcel(steps=2, rows=3, payload=rows.tobytes()), 0)

    def train(self):
        wait_until(lambda: self.learner._group or self.learner._meet(), pause_s=0.01)
        while self.learner.step():
            pass
        return self.learner.meter.totals().get("steps_trained", 0)


@pytest.fixture
def ranks():
    ranks = [Rank(number) for number in range(3)]
    for rank in ranks:
        rank.learner.follow(
            Assignment(ring=rank.report().ring, meeting_point=ranks[0].report().meeting_point)
        )
    yield ranks
    in_step(lambda rank: rank.learner.close(), ranks)
    for rank in ranks:
        rank.pool.close()


def test_a_starved_pool_stalls_nobody(ranks):
    ranks[2].send(13)
    assert in_step(Rank.train, ranks) == [0, 0, 24]
    ranks[0].send(3)
    assert in_step(Rank.train, ranks) == [6, 0, 26]
    assert {(rank.report().version, rank.report().steps_trained) for rank in ranks} == {(4, 32)}


def test_weights_that_have_drifted_apart_are_brought_back_to_learner_0s(ranks):
    ranks[1].learner._trainer.roles[""].policy.value.bias.data += 1
    ranks[0].send(4)
    in_step(Rank.train, ranks)
    assert len({rank.learner._trainer.checkpoint(0).encode() for rank in ranks}) == 1
    assert ranks[1].learner.meter.totals()["realignments"] == 1


def test_when_one_hangs_up_the_others_stop_at_once_with_their_state(ranks):
    ranks[0].send(4)
    in_step(Rank.train, ranks)
    # Threads that share a process can leave one of theirs in this, and with it that one's connections.
    DistributedDataParallel._active_ddp_module = None
    ranks[0].learner._hang_up()
    in_step(Rank.train, ranks[1:])
    for rank in ranks[1:]:
        assert rank.report().version == 1 and "imed out" not in rank.report().group_ended != ""


def test_a_learner_gives_up_on_a_meeting_point_that_is_frozen():
    rank = Rank(1, learner__timeout_s=1)
    with socket.create_server((HOST, 0)) as silent, closing(rank.pool), closing(rank.learner):
        rank.learner.follow(Assignment(meeting_point=f"{HOST}:{silent.getsockname()[1]}"))
        wait_until(lambda: rank.learner.step() or rank.report().group_ended)


def test_two_learners_learn_on_loopback_alone_and_balance(launcher, tmp_path):
    run = tmp_path / "run"
    command = launcher.start("train", "CartPole-v1", "--learners", 2, "--run-dir", run)
    wait_until(
        lambda: any((line["return_mean"] or 0) >= 475 and line["learners"] == 2 for line in metrics(run))
    )
    listening = [
        each.laddr.ip
        for process in launcher.survivors()
        for each in process.net_connections()
        if each.status == psutil.CONN_LISTEN
    ]
    assert len(listening) >= 16 and all(address.endswith(HOST) for address in listening)
    command.process.terminate()
    command.wait()
    assert_balanced(metrics(run)[-1])
    assert sparring.load(run).steps_trained == metrics(run)[-1]["steps_trained"]


@pytest.mark.long
def test_members_of_every_role_join_and_drain_without_losing_a_step(launcher, tmp_path):
    address, run = f"unix:{tmp_path / 'socket'}", tmp_path / "run"
    roles = ("learner", "memory-pool", "dispatcher", "ai-server")
    launcher.start("serve", "coordinator", "CartPole-v1", "--run-dir", run, "--listen", address)
    old = [launcher.start("serve", role, "--coordinator", address) for role in roles]
    wait_for_steps(run)
    for role in roles:
        launcher.start("serve", role, "--coordinator", address)
    wait_until(
        lambda: (
            sum(bool(each["version"]) for each in members(run, "learner") + members(run, "ai-server")) == 4
        )
    )
    for command in reversed(old):
        command.process.terminate()
        command.wait()
        wait_for_steps(run, more_than=metrics(run)[-1]["steps_trained"] + 20_000)
    with closing(CoordinatorClient(address, Credentials(""))) as client:
        client.stop("")
    wait_until(lambda: sparring.status(run)["state"] == "stopped")
    assert_balanced(metrics(run)[-1])
    assert (trained := [line["steps_trained"] for line in metrics(run)]) == sorted(trained)


@pytest.mark.long
def test_a_learner_that_stays_frozen_is_left_behind_and_stopping_all_at_once_saves_all(launcher, tmp_path):
    address, run = f"unix:{tmp_path / 'socket'}", tmp_path / "run"
    settings = ("launch.learners=2", "learner.timeout_s=5", "checkpoint.every_s=1000")
    services = [
        launcher.start(
            "serve", "coordinator", "CartPole-v1", *settings, "--run-dir", run, "--listen", address
        )
    ]
    for role in ("learner", "learner", "memory-pool", "memory-pool", "dispatcher", "ai-server"):
        services.append(launcher.start("serve", role, "--coordinator", address))
    wait_for_steps(run)
    frozen = next(member["pid"] for member in members(run, "learner") if member["rank"] == 0)
    os.kill(frozen, signal.SIGSTOP)
    wait_until(lambda: [(each["rank"], each["working"]) for each in members(run, "learner")] == [(0, True)])
    wait_for_steps(run, more_than=metrics(run)[-1]["steps_trained"] + 20_000)
    for stop in (lambda service: service.process.terminate(), lambda service: service.wait()):
        for service in (each for each in services if each.process.pid != frozen):
            stop(service)
    assert (trained := [line["steps_trained"] for line in metrics(run)]) == sorted(trained)
    assert sparring.load(run).steps_trained >= trained[-1]
