"""`sparring set`."""

import json

import pytest
from sparring.services.coordinator.core import Coordinator
from sparring.services.coordinator.settings_file import SettingsFile

import sparring
from sparring.runs.folder import RunFolder
from sparring.runs.progress import State
from sparring.transport.blobs import BlobStore
from tests.cluster import Cluster
from tests.running import assert_balanced, metrics, wait_for_steps, wait_until


def working(folder, **given):
    cluster = Cluster(folder, **given)
    for role in ("learner", "ai-server", "dispatcher"):
        cluster.join(role, role)
    cluster.run(2)
    return cluster


def serials(cluster):
    return {name: assignment.job.serial for name, assignment in cluster.assignments.items()}


def test_only_those_that_read_a_setting_get_a_new_job(tmp_path):
    cluster = working(tmp_path, game="geese")
    for asked, renewed in (({"learner.lr": 0.5}, 1), ({"league": {"latest": 0}}, 3)):
        before = serials(cluster)
        assert len(cluster.core.change(asked)) == 1 and cluster.core.change(asked) == []
        cluster.run(2)
        assert [serials(cluster)[name] > before[name] for name in before] == [True] * renewed + [False] * (
            3 - renewed
        )
    assert json.loads(cluster.assignments["learner"].job.config_json)["learner"]["lr"] == 0.5
    assert [change["settings"] for change in cluster.core.status()["changes"]] == [
        ["learner.lr=0.5"],
        ["league.latest=0.0"],
    ]


def test_new_opponents_get_the_matches(tmp_path):
    cluster = working(tmp_path, game="geese", league__rating_share=0)
    cluster.core.change({"league.opponents": "random"})
    cluster.run(1)
    assert {match.away.bot for match in cluster.assignments["ai-server"].matches} == {"random"}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"learner.batch": 64}, "learner.batch cannot change during a run"),
        ({"learner.lrr": 1}, "the nearest is learner.lr"),
        ({"learner.gamma": 2}, "not valid"),
        ({"reward.weights.gold": 1}, "names no reward term"),
        ({"league.opponents": ["gredy"]}, "did you mean greedy"),
        ({"learner.objectives": "loss:Mine"}, "only the weights"),
    ],
)
def test_a_refused_change_changes_nothing(tmp_path, asked, message):
    cluster = Cluster(tmp_path, game="geese")
    before = cluster.core.config
    with pytest.raises(sparring.InputError, match=message):
        cluster.core.change({"learner.lr": 0.5, **asked})
    assert (
        cluster.core.config == before == RunFolder(tmp_path).read_config()
        and not cluster.core.progress.changes
    )


def test_a_change_outlives_restarts_but_yields_to_an_edit_or_a_new_command(tmp_path):
    def reopened(**given):
        cluster.core.close()
        cluster.open(**given)
        return cluster.core.config.learner.lr, *cluster.core.config.budget.model_dump().values()

    cluster = Cluster(tmp_path, **(given := {"learner__lr": 0.1, "budget__steps": 1000}))
    cluster.core.change({"learner.lr": 0.2, "budget.minutes": 5})
    assert reopened(**given) == reopened(**given) == (0.2, None, 5)
    assert reopened(**given | {"learner__lr": 0.3}) == (0.3, None, 5)
    assert reopened(**given) == (0.1, None, 5)
    assert reopened(new_launch=True, **given) == (0.1, 1000, None)


def test_a_change_outlives_a_refused_edit_of_the_settings_file(tmp_path):
    cluster = Cluster(tmp_path, learner__lr=0.1)
    cluster.core.change({"learner.lr": 0.2})
    cluster.core.close()
    for more in ({"learner.gamma": 2}, {}):
        run = SettingsFile(lambda more=more: {"game": "CartPole-v1", "learner.lr": 0.1, **more}).open(
            tmp_path
        )
        Coordinator(run, BlobStore(), new_launch=False).close()
        assert run.config.learner.lr == 0.2


def test_leaving_ppo_out_does_not_switch_it_back_on(tmp_path):
    cluster = Cluster(tmp_path, learner__objectives={"ppo": 0, "loss:Mine": 1})
    with pytest.raises(sparring.InputError, match="name them all"):
        cluster.core.change({"learner.objectives": {"loss:Mine": 2}})
    assert cluster.core.change({"learner.objectives": {"loss:Mine": 2, "ppo": 0}})


def test_a_raised_budget_reopens_a_finished_run(tmp_path):
    cluster = Cluster(tmp_path, budget__minutes=0.01)
    cluster.run(1)
    cluster.core.change({"learner.lr": 0.5})
    assert cluster.core.progress.state is State.FINISHED
    cluster.core.change({"budget.minutes": 1})
    cluster.run(1)
    assert cluster.core.progress.state is State.RUNNING


def test_a_live_run_follows_and_loses_nothing(launcher, tmp_path):
    run = tmp_path / "mon entraînement"
    training = launcher.start("train", "CartPole-v1", "learner.target_kl=null", "--run-dir", run)
    wait_for_steps(run)
    refused = launcher.start("set", run, "net.hidden=[8]").wait(2)
    assert "net.hidden" in refused.err and "Traceback" not in refused.err
    assert sparring.set_settings(run, {"learner.lr": 1e-5}) == ["learner.lr=1.0e-05"]
    wait_until(lambda: metrics(run)[-1]["lr"] < 0.9e-3)
    assert launcher.start("set", run, "budget.steps=1").wait().out == "changed budget.steps=1\n"
    assert "changed at" in training.wait().out
    assert_balanced(metrics(run)[-1])
    assert sparring.load(run).config.learner.lr == 1e-5
    with pytest.raises(sparring.InputError, match="is not live"):
        sparring.set_settings(run, {"learner.lr": 1e-4})
