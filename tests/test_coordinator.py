"""The coordinator's core."""

import json
from collections import Counter

import pytest

import sparring
from sparring.runs.progress import State
from tests.cluster import Cluster


def test_weights_form_a_tree_that_mends_itself(tmp_path):
    cluster = Cluster(tmp_path, rollout__envs=8)
    cluster.join("learner", "learner")
    for number in range(20):
        cluster.join("ai-server", f"server-{number}")
    del cluster.reports["server-1"]
    cluster.run(5)
    parents = {
        name: cluster.assignments[name].weights_from.id for name in cluster.reports if name != "learner"
    }
    assert max(Counter(parents.values()).values()) == 3
    for name in parents:
        for _ in range(3):
            name = parents.get(name, name)
        assert name == "learner"


def test_seats_stay_within_the_lag_budget_and_the_advice_works(tmp_path):
    cluster = Cluster(
        tmp_path, rollout__envs=100, pool__max_lag=16
    )  # Room for 16 * 1024 / 2 / 32 = 256 seats.
    servers = [cluster.join("ai-server", name) for name in "abc"]
    assert [server.job.envs for server in servers] == [50] * 3
    assert (
        "only 150 of 300 games" in (notice := cluster.core.notices()[0]) and "pool.max_lag=19 would" in notice
    )
    cluster.core.close()
    cluster.open(pool__max_lag=19)
    cluster.run(1)
    assert [server.job.envs for server in servers] == [100] * 3 and not cluster.core.notices()


def test_a_restarted_coordinator_adopts_its_members(tmp_path):
    cluster = Cluster(tmp_path)
    learner, server = cluster.join("learner", "learner"), cluster.join("ai-server", "server")
    learner.version, learner.steps_trained, server.counters["episodes"] = 5, 50, 0
    server.counters["steps_generated"] = 70
    cluster.run(2)
    serials = learner.job.serial, server.job.serial
    cluster.core.close()
    cluster.open()
    cluster.run(6)
    assert (learner.job.serial, server.job.serial) == serials
    assert cluster.core.progress.totals["ai-server"]["steps_generated"] == 70
    assert (cluster.core.line["steps_trained"], cluster.core.line["steps_lost"]) == (50, 0)
    assert cluster.join("ai-server", "new").job.serial > max(serials)


def test_a_new_learner_starts_from_the_checkpoint_and_the_old_one_is_refused(tmp_path):
    cluster = Cluster(tmp_path)
    old = cluster.join("learner", "old")
    name = cluster.save(version=3, steps=30)
    old.version, old.steps_trained = 5, 50
    cluster.run(1)
    del cluster.reports["old"]
    spare = cluster.join("learner", "spare")
    cluster.run(7)
    assert spare.job.checkpoint == name and spare.job.serial > old.job.serial
    old.checkpoint, old.checkpoint_version = "stale", 5
    assert not cluster.core.heartbeat(old).HasField("job") and cluster.core.checkpoint_on_offer() is None
    assert (cluster.core.line["steps_trained"], cluster.core.line["steps_lost"]) == (30, 20)


def test_a_member_that_was_only_silent_loses_nothing(tmp_path):
    cluster = Cluster(tmp_path)
    server = cluster.join("ai-server", "server")
    server.counters["steps_generated"] = 70
    cluster.run(1)
    cluster.reports.clear()
    cluster.run(7)
    assert cluster.core.line["steps_lost"] == 70
    cluster.reports["server"] = server
    cluster.run(2)
    assert (cluster.core.line["steps_lost"], cluster.core.line["steps_in_flight"]) == (0, 70)


def test_the_ledger_shows_steps_that_nobody_accounts_for(tmp_path):
    cluster = Cluster(tmp_path)
    cluster.join("ai-server", "server").counters.update(
        steps_generated=70, steps_sent=60, steps_dropped_shutdown=10
    )
    cluster.core.stop(State.STOPPED)
    cluster.run(1)
    assert (cluster.core.progress.state, cluster.core.line["steps_lost"]) == (State.STOPPED, 60)


def test_a_run_is_not_finished_without_its_last_checkpoint(tmp_path):
    cluster = Cluster(tmp_path, budget__steps=50)
    learner = cluster.join("learner", "learner")
    learner.version, learner.steps_trained, learner.budget_spent = 5, 50, True
    cluster.core.heartbeat(learner)
    cluster.reports.clear()
    cluster.run(6)
    assert cluster.core.progress.state is State.FAILED and cluster.core.line["steps_trained"] == 0


@pytest.mark.parametrize("some_get_through", [False, True])
def test_sustained_total_dropping_is_a_named_error(tmp_path, some_get_through):
    cluster = Cluster(tmp_path)
    counters = cluster.join("learner", "learner").counters
    for _ in range(15):
        counters["steps_dropped_stale"] += 100
        counters["steps_received"] += 100 + some_get_through
        cluster.run(1)
    assert ("older than pool.max_lag" in cluster.core.progress.failure) != some_get_through


def test_the_mean_return_covers_the_latest_100_episodes(tmp_path):
    cluster = Cluster(tmp_path)
    counters = cluster.join("ai-server", "server").counters
    for episode_return in (1000, 1, 3):
        counters["episodes"] += 60
        counters["return_sum"] += 60 * episode_return
        counters["episode_steps"] += 600
        cluster.run(2)
    assert (cluster.core.line["return_mean"], cluster.core.line["episode_length_mean"]) == (2, 10)


def test_half_a_line_of_metrics_is_removed(tmp_path):
    cluster = Cluster(tmp_path)
    cluster.core.close()
    with (tmp_path / "metrics.jsonl").open("a") as file:
        file.write('{"elapsed_s": 1')
    cluster.open()
    assert len([json.loads(line) for line in (tmp_path / "metrics.jsonl").read_text().splitlines()]) == 2


def test_a_new_launch_after_a_crash_starts_at_once_with_balanced_books(tmp_path):
    cluster = Cluster(tmp_path)
    learner = cluster.join("learner", "learner")
    cluster.join("ai-server", "server").counters.update(steps_generated=70, steps_sent=50)
    cluster.save(version=3, steps=30)
    learner.version, learner.steps_trained = 5, 50
    cluster.run(2)
    cluster.core.close()
    cluster.reports.clear()
    cluster.open(new_launch=True)
    line = cluster.core.line
    assert (line["steps_generated"], line["steps_trained"], line["steps_lost"]) == (70, 30, 40)
    assert cluster.join("learner", "next").job.checkpoint


def test_a_checkpoint_that_cannot_be_written_fails_the_run_and_keeps_the_last(tmp_path):
    cluster = Cluster(tmp_path)
    cluster.save(version=3, steps=30)
    (tmp_path / "checkpoints" / "00000001-000000000005.safetensors").mkdir()
    cluster.save(version=5, steps=50)
    cluster.run(1)
    assert cluster.core.progress.state is State.FAILED
    assert "cannot write a checkpoint" in cluster.core.progress.failure
    assert sparring.load(tmp_path).version == 3


def test_the_idle_members_of_a_stopped_run_do_not_count_as_a_fault(tmp_path):
    cluster = Cluster(tmp_path)
    cluster.join("ai-server", "server")
    cluster.core.stop(State.STOPPED)
    cluster.run(1)
    cluster.core.close()
    cluster.reports.clear()
    cluster.open(new_launch=True)
    cluster.run(5)
    assert not cluster.core.progress.faulted


def test_steps_generated_is_never_ahead_of_the_truth(tmp_path):
    cluster = Cluster(tmp_path)
    cluster.join("ai-server", "server").counters.update(steps_generated=100)
    # The same steps, a moment later.
    cluster.join("dispatcher", "dispatcher").counters.update(steps_received=100)
    cluster.run(2)
    assert cluster.core.line["steps_generated"] == cluster.core.line["steps_in_flight"] == 100


def test_a_stopping_coordinator_waits_for_a_learner_that_was_stopped_just_before(tmp_path):
    cluster = Cluster(tmp_path)
    learner = cluster.join("learner", "learner")
    cluster.run(2)
    learner.version, learner.steps_trained, learner.draining = 5, 500, True
    cluster.run(0.1)
    assert not cluster.assignments["learner"].HasField("job") and cluster.core.request_checkpoint()
