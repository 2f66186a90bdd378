"""Edits of a cluster run's ConfigMap."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from sparring.services.coordinator.settings_file import SettingsFile

from sparring.config.request import given_settings
from sparring.errors import InputError
from sparring.runs.progress import State
from tests.cluster import Cluster

FIRST = "game: geese\nbudget.steps: 1e5\nlearner.lr: 1e-3"


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "run.yaml").write_text(FIRST)
    return path


def follow(path):
    return SettingsFile(lambda: given_settings(str(path), {}))


@pytest.mark.parametrize(
    ("edited", "news", "remark"),
    [
        ("game: geese\nbudget: {steps: 100000}  # Reworded.\nlearner.lr: 1e-3", False, ""),
        (FIRST.replace("1e5", "2e5"), True, ""),
        (FIRST + "\neval.against: [greedy]", True, ""),
        ("game: geese\nbudget.steps: 1e5", False, "settings that are removed keep their values: learner.lr"),
    ],
)
def test_only_an_edit_that_means_something_is_news(path, edited, news, remark):
    file = follow(path)
    path.write_text(edited)
    assert (file.has_news(), file.remark) == (news, remark)


@pytest.mark.parametrize(
    ("edited", "cause"),
    [
        ("game: [", "line 1"),
        ("game: duel", "game is geese in this run"),
        (FIRST + "\nbudget.step: 2e3", "the nearest is budget.steps"),
        (FIRST + "\neval.against: gredy", "did you mean greedy"),
        (FIRST + "\ngame_args.veiw: board", "veiw"),
        (FIRST + "\nreward.weights.typo: 1", "typo"),
    ],
)
def test_a_wrong_edit_leaves_the_run_as_it_was_until_it_is_mended(path, tmp_path, edited, cause):
    folder = shutil.copytree(Path(__file__).parent / "formats" / "1" / "geese", tmp_path / "run")
    path.write_text(edited)
    run = (file := follow(path)).open(folder)
    with closing(run.folder):
        assert (run.config, run.changes) == (run.folder.read_config(), [])
    assert cause in file.refusal and not file.has_news()
    path.write_text(FIRST)
    assert file.has_news()


def test_a_new_run_has_nothing_to_fall_back_on(path, tmp_path):
    path.write_text("game: gease")
    with pytest.raises(InputError, match="did you mean geese"):
        follow(path).open(tmp_path / "run")


@pytest.mark.parametrize(("edited", "state"), [(False, State.FAILED), (True, State.RUNNING)])
def test_undoing_the_edit_that_failed_a_run_retries_it(tmp_path, edited, state):
    cluster = Cluster(tmp_path)
    cluster.save(version=1, steps=512)
    cluster.core.stop(State.FAILED, "an edit that was never saved")
    cluster.run(0.2)
    cluster.core.close()
    cluster.open(edited=edited)
    assert cluster.core.progress.state is state
