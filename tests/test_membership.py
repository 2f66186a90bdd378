"""How the coordinator's core wires members together as they come, fail and go."""

import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sparring.services.coordinator.weight_tree import FANOUT, ROOT, plan_tree

from sparring.runs.progress import State
from sparring.transport.wire.coordinator_pb2 import Report
from tests.cluster import Cluster


def depth_of(server, parents):
    return 0 if server == ROOT else 1 + depth_of(parents[server], parents)


@given(st.lists(st.integers(1, 70), max_size=40), st.integers(0, 9))
def test_the_tree_is_shallow_enters_each_host_once_and_trusts_no_suspect(sizes, suspect_count):
    hosts = [[f"{host}/{number}" for number in range(size)] for host, size in enumerate(sizes)]
    suspects = [f"suspect/{number}" for number in range(suspect_count)]
    parents = plan_tree(hosts, suspects)
    assert len(parents) == sum(sizes) + suspect_count
    assert max(Counter(parents.values()).values(), default=0) <= FANOUT
    assert all(depth_of(server, parents) <= 2 * math.log(len(parents), FANOUT) + 2 for server in parents)
    for host in hosts:
        entries = [parents[server] for server in host if parents[server] not in host]
        assert len(entries) == 1 or set(entries) == {ROOT}
        assert not set(entries) & set(suspects)


def test_18000_servers_are_within_ten_hops():
    parents = plan_tree([[f"{host}/{core}" for core in range(60)] for host in range(300)], [])
    assert max(depth_of(server, parents) for server in parents) <= 10


def fleet(tmp_path, servers=6, dispatchers=2):
    cluster = Cluster(tmp_path, rollout__envs=8)
    for role, count in (("learner", 1), ("dispatcher", dispatchers), ("ai-server", servers)):
        for number in range(count):
            cluster.join(role, f"{role}-{number}")
    cluster.run(1)
    return cluster


def receivers(cluster, role):
    assignments = cluster.assignments.items()
    return [[peer.id for peer in each.send_to] for name, each in assignments if name.startswith(role)]


def parents(cluster):
    return {name: each.weights_from.id for name, each in cluster.assignments.items() if each.weights_from.id}


def test_a_relay_that_is_complained_of_becomes_a_leaf_for_a_while(tmp_path):
    cluster = fleet(tmp_path)
    before = parents(cluster)
    cluster.reports["ai-server-5"].complaints.append(relay := before["ai-server-5"])
    cluster.run(0.3)
    assert relay.startswith("ai-server") and relay not in parents(cluster).values()
    cluster.run(61)
    assert parents(cluster) == before


def test_a_server_that_cannot_reach_the_learner_gets_its_weights_from_another(tmp_path):
    cluster = fleet(tmp_path, servers=2)
    cluster.reports["ai-server-0"].complaints.append("learner-0")
    cluster.run(0.3)
    assert parents(cluster) == {"ai-server-0": "ai-server-1", "ai-server-1": "learner-0"}


def test_servers_spread_over_dispatchers_and_few_move(tmp_path):
    cluster = fleet(tmp_path)
    before = receivers(cluster, "ai-server")
    cluster.join("dispatcher", "dispatcher-2")
    after = receivers(cluster, "ai-server")
    assert set(Counter(name for (name,) in after).values()) == {2}
    assert sum(old != new for old, new in zip(before, after, strict=True)) == 2


def test_servers_leave_a_dead_dispatcher_long_before_it_is_evicted(tmp_path):
    cluster = fleet(tmp_path)
    del cluster.reports["dispatcher-0"]
    cluster.reports["ai-server-0"].complaints.append("dispatcher-0")
    cluster.run(0.1)
    assert receivers(cluster, "ai-server") == [["dispatcher-1"]] * 6


def test_a_draining_dispatcher_is_released_once_nobody_sends_to_it(tmp_path):
    cluster = fleet(tmp_path)
    cluster.reports["dispatcher-0"].draining = True
    cluster.run(0.1)
    assert not cluster.assignments["dispatcher-0"].unneeded
    cluster.run(0.1)
    assert cluster.assignments["dispatcher-0"].unneeded and cluster.assignments["dispatcher-0"].HasField(
        "job"
    )


@pytest.mark.parametrize(
    ("dispatchers", "links"), [(1, [[0, 1, 2]]), (2, [[0, 2], [1]]), (4, [[0], [1], [2], [0]])]
)
def test_each_learner_reads_the_pool_on_its_host_and_every_pool_is_fed(tmp_path, dispatchers, links):
    cluster = fleet(tmp_path, servers=0, dispatchers=dispatchers)
    cluster.reports["learner-0"].host = "0"
    for host in "12":
        cluster.join("learner", f"learner-{host}", host=host)
    for host in "210":
        cluster.join("memory-pool", f"pool-{host}", host=host, ring=f"ring-{host}")
    cluster.run(2)
    assert [cluster.assignments[f"learner-{host}"].ring for host in "012"] == ["ring-0", "ring-1", "ring-2"]
    assert receivers(cluster, "dispatcher") == [[f"pool-{number}" for number in each] for each in links]


def test_a_learner_that_cannot_open_a_ring_is_given_another(tmp_path):
    cluster = fleet(tmp_path, servers=0)
    for name in "ab":
        cluster.join("memory-pool", name, host=name, ring=name)
    cluster.reports["learner-0"].complaints.append(cluster.assignments["learner-0"].ring)
    cluster.run(0.1)
    assert cluster.assignments["learner-0"].ring == "b"


def group(tmp_path, names="abc"):
    cluster = Cluster(tmp_path, launch__learners=len(names))
    return cluster, [cluster.join("learner", name) for name in names]


def test_the_planned_learners_start_as_one_group_and_meet_once_all_are_ready(tmp_path):
    cluster, learners = group(tmp_path)
    assert [(each.job.serial, each.job.rank, each.job.learners) for each in learners] == [
        (1, n, 3) for n in range(3)
    ]
    learners[0].meeting_point = "there:1"
    for learner in learners:
        assert not cluster.assignments["b"].meeting_point
        learner.version = 0
        cluster.run(0.2)
    assert cluster.assignments["b"].meeting_point == "there:1"


def test_when_learner_0_dies_the_next_group_starts_from_the_newest_state_that_survives(tmp_path):
    cluster, (_, second, third) = group(tmp_path)
    cluster.save(version=3, steps=30)
    del cluster.reports["a"]
    for learner, version in ((second, 7), (third, 8)):
        learner.version, learner.steps_trained, learner.group_ended = version, 10 * version, "reset"
        learner.checkpoint, learner.checkpoint_version = f"state {version}", version
        assignment = cluster.core.heartbeat(learner)
        assert not assignment.HasField("job") and not assignment.checkpoint_committed
    assert cluster.core.checkpoint_on_offer() == ("c:1", "state 8")
    name = cluster.save(version=8, steps=80)
    assert cluster.core.heartbeat(second).checkpoint_committed == "state 7"
    for learner in (second, third):
        learner.CopyFrom(Report(id=learner.id, role="learner"))
    cluster.run(6)
    assert [(each.job.rank, each.job.learners, each.job.checkpoint) for each in (second, third)] == [
        (0, 2, name),
        (1, 2, name),
    ]
    assert (cluster.core.line["steps_trained"], cluster.core.line["steps_lost"]) == (80, 0)


def test_learners_that_never_manage_to_train_together_fail_the_run(tmp_path):
    cluster, learners = group(tmp_path, "ab")
    learners[1].group_ended = "no route to host"
    cluster.run(5)
    assert cluster.core.progress.state is State.FAILED and "no route to host" in cluster.core.progress.failure


def test_a_coordinator_that_was_frozen_evicts_nobody(tmp_path):
    cluster, learners = group(tmp_path)
    cluster.now += 60
    cluster.core.step()
    cluster.run(2)
    assert [learner.job.serial for learner in learners] == [1] * 3


def test_a_report_that_was_held_up_is_ignored(tmp_path):
    cluster = Cluster(tmp_path)
    server = cluster.join("ai-server", "server", number=5, counters={"steps_generated": 70})
    cluster.core.heartbeat(Report(id=server.id, role=server.role, number=4, counters={"steps_generated": 9}))
    assert cluster.core.progress.totals["ai-server"]["steps_generated"] == 70


def test_a_worker_from_another_run_brings_neither_its_job_nor_its_counts(tmp_path):
    cluster = Cluster(tmp_path)
    server = cluster.join(
        "ai-server", "server", run_id="old", job={"run_id": "old"}, counters={"episodes": 9}
    )
    cluster.run(2)
    assert server.job.run_id == cluster.core.progress.run_id
    assert (cluster.core.line["episodes"], cluster.core.line["refused_by_reason"]) == (0, {"other_run": 1})


@pytest.mark.parametrize("role", ["learner", "ai-server"])
def test_a_job_that_its_member_has_finished_is_replaced(tmp_path, role):
    cluster = Cluster(tmp_path)
    member = cluster.join(role, "member")
    member.run_id, member.finished = member.job.run_id, member.job.serial
    cluster.run(1)
    assert member.job.serial > member.finished


def test_a_restarted_coordinator_leaves_a_limited_fleet_its_games(tmp_path):
    cluster = Cluster(tmp_path, rollout__envs=100, pool__max_lag=16)
    servers = [cluster.join("ai-server", name) for name in "abc"]
    before = [(server.job.serial, server.job.envs) for server in servers]
    cluster.core.close()
    cluster.open()
    cluster.run(6)
    assert [(server.job.serial, server.job.envs) for server in servers] == before


def test_a_slow_games_stale_unrolls_after_a_change_of_learners_fail_nothing(tmp_path):
    cluster, (first,) = group(tmp_path, "a")
    cluster.save(version=3, steps=30)
    cluster.join("learner", "b")
    cluster.run(2)
    for _ in range(30):
        first.counters["steps_dropped_stale"] += 100
        first.counters["steps_received"] += 100
        cluster.run(1)
    assert first.job.learners == 2 and cluster.core.progress.state is State.RUNNING


@pytest.mark.parametrize(("batch", "rows"), [(1024, 256 * 1024 // 32 // 4), (1 << 16, (3 << 20) // 40)])
def test_servers_share_a_32nd_of_the_lag_window_in_parcels_of_up_to_3_mib(tmp_path, batch, rows):
    cluster = Cluster(tmp_path, learner__batch=batch)
    for name in "abcd":
        cluster.join("ai-server", name)
    assert cluster.assignments["a"].parcel_rows == rows
