import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.config.file import read_file
from sparring.config.layers import merge, resume
from sparring.config.request import given_settings
from sparring.config.sources import parse_arguments, to_arguments, to_yaml
from sparring.envs.machine import usable_cores
from sparring.errors import InputError
from sparring.launch.training import default_run_dir

FILE = "game: CartPole-v1 # café\nlearner:\n  lr: 3e-4\n  batch: 1e3\nrollout.envs: 7\ngame_args: {g: 1E1}\n"


def from_arguments(*arguments):
    return merge(given_settings("CartPole-v1", parse_arguments(arguments)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_as_users_save_them(tmp_path, encoding, newline):
    (path := tmp_path / "run.yaml").write_text(FILE, encoding, newline=newline)
    config = merge(given_settings(str(path), {}))
    assert (config.learner.lr, config.learner.batch, config.rollout.envs) == (3e-4, 1000, 7)
    assert config.game_args == {"g": 10.0}


def test_precedence(tmp_path):
    (path := tmp_path / "run.yaml").write_text(FILE)
    preset = {"rollout.envs": 1, "learner.lr": 1, "rollout.length": 5}
    config = merge(preset, given_settings(str(path), {"learner.lr": 0.5, "game_args.h.i": 2}))
    assert (config.learner.gamma, config.rollout.length, config.rollout.envs, config.learner.lr) == (
        0.99,
        5,
        7,
        0.5,
    )
    assert config.game_args == {"g": 10.0, "h": {"i": 2}}


def test_a_files_game_is_relative_to_it(tmp_path):
    (path := tmp_path / "run.yaml").write_text("game: game.py:make")
    assert given_settings(str(path), {})["game"] == f"{tmp_path.resolve() / 'game.py'}:make"


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("learner.batch_size=4", "unknown setting learner.batch_size; the nearest is learner.batch"),
        ("lr=1", "the nearest is learner.lr"),
        ("learner=3", "learner is a group"),
        ("learner.lr=fast", "learner.lr='fast' is not valid"),
        ("learner.lr=.nan", "finite"),
        ("learner.lr=[[0,1e-3],[9,-1]]", "from 0 to 1"),
        ("learner.entropy=[[0,2],[9,-1]]", "0 or more"),
        ("learner.batch=yes", "should be a number"),
        ("learner.batch=2.5", "integer"),
        ("learner.dual_clip=1", "greater than 1"),
        ("pool.when_full=drop", "'wait' or 'overwrite'"),
        ("net.hidden=[64,0]", "net.hidden=0"),
        ("net.hidden=[64,", "net.hidden="),
        ("learner.lr", "expected KEY=VALUE"),
    ],
)
def test_wrong_arguments_are_named(argument, message):
    with pytest.raises(InputError) as error:
        from_arguments(argument)
    assert message in str(error.value) and "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "with a `game:`"),
        ("game: a\nlearner: {lr: 1}\nlearner: {batch: 2}", "line 3: learner is given twice"),
        ("game: a\nlearner:\n\tlr: 1", "line 3"),
        ("game: !!python/object/apply:os.getcwd []", "line 1"),
        ("game: a\ngame_args: &self {x: *self}", "nested more than"),
        ("game: a\nx: " + "[" * 2000, "not readable"),
        (
            "game: a\nl0: &l0 [1]\n" + "".join(f"l{i + 1}: &l{i + 1} [{f'*l{i},' * 9}]\n" for i in range(9)),
            "values",
        ),
        ("game: a\n" + "#" * 2**20, "larger than"),
        ("game: a\r\nlearner:\r\n  gama: 1", r"run.yaml, line 3: unknown setting learner.gama"),
        ("\ufeffgame: a\n\nlearner.lr: 3,0e-4", r"run.yaml, line 3: learner.lr='3,0e-4' is not valid"),
        ("game: a\nnet:\n  hidden:\n    - 0", r"run.yaml, line 3: net.hidden=0 is not valid"),
        ("game: a\nlearner:\n  lr: 1\nlearner.lr: 0", "line 4: learner.lr is given twice, first in line 3"),
        (
            "game: a\npool.max_lag: 8\nlearner.publish_every: 9",
            "line 3: learner.publish_every may be at most",
        ),
        ("game: a\nlearner: 3", "line 2: learner is a group"),
        ("game: a\n# caf\udce9\nseed: 1", "line 2: .* must be plain text in UTF-8"),
        ("gaem: a", "line 1: unknown setting gaem; the nearest is game"),
        ("seed: 1", "needs a line that says `game: NAME`"),
    ],
    ids=range(17),
)
def test_wrong_files_are_named(tmp_path, text, message):
    (path := tmp_path / "run.yaml").write_bytes(text.encode(errors="surrogateescape"))
    with pytest.raises(InputError, match=message):
        read_file(path)


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | st.sampled_from(["3e-4", "no"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc."), inner, max_size=3),
    max_leaves=6,
)


@given(values)
def test_values_reach_the_services_and_the_folder_unchanged(tmp_path_factory, value):
    settings = {"game_args.x": value}
    assert parse_arguments(to_arguments(settings)) == settings
    config = merge({"game": "a"}, settings)
    assert config.model_validate_json(config.model_dump_json()).game_args == {"x": value}
    (path := tmp_path_factory.mktemp("run") / "config.yaml").write_bytes(
        to_yaml(config.model_dump()).encode()
    )
    assert merge(read_file(path)) == config


def test_resume_keeps_settings_and_replaces_the_budget():
    config = resume(from_arguments("learner.lr=0.5", "budget.minutes=1"), {"budget.steps": 9})
    assert (config.learner.lr, config.budget.steps, config.budget.minutes) == (0.5, 9, None)


def test_a_loose_game_may_move_but_a_namesake_is_another_game(tmp_path):
    for name, code in (("old", "same"), ("copy", "same"), ("other", "different")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "game.py").write_text(code)
    gone, old, copy, other = (
        {"game": f"{tmp_path / name}/game.py:make"} for name in ("gone", "old", "copy", "other")
    )
    assert resume(merge(gone), copy).game == resume(merge(old), copy).game == copy["game"]
    with pytest.raises(InputError, match="cannot change"):
        resume(merge(old), other)


def test_a_leading_zero_is_not_octal():
    assert from_arguments("seed=010").seed == 10


@pytest.mark.parametrize(
    ("game", "name"),
    [
        ("ALE/Pong-v5", "ALE-Pong-v5"),
        ("./a/my.py:make", "a-my-make"),
        ("b/fast.yaml", "b-fast"),
        ("a.b:make", "a.b-make"),
    ],
)
def test_default_run_folders(game, name):
    assert default_run_dir(game).parts == ("runs", name)


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
    ],
)
def test_a_containers_cpu_limit_counts(tmp_path, monkeypatch, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr("sparring.envs.machine._GROUP", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    assert usable_cores() == cores
