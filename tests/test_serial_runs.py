"""Whole runs through the Python interface. Serial mode makes them quick and repeatable."""

import json
import shutil

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import sparring
from tests.games import Aim, Nested, named
from tests.running import assert_balanced, metrics, snapshot


def train(folder, game="CartPole-v1", steps=4096, **settings):
    settings = {"learner.batch": 128, "learner.device": "cpu"} | {
        k.replace("__", "."): v for k, v in settings.items()
    }
    return sparring.train(game, run_dir=folder, steps=steps, settings=settings, serial=True, quiet=True)


@pytest.mark.parametrize(
    "game_args",
    [
        {"reward": 1000},
        {"reward": 0.001},
        {"offset": 1000},
        {"spread": 1e-9},
        {"offset": 1e10, "dtype": "float64"},
        {"offset": 100, "dtype": "uint8"},
    ],
    ids=str,
)
@pytest.mark.long
def test_defaults_learn_at_any_scale(tmp_path, game_args):
    run = sparring.train(
        named("Cue"), run_dir=tmp_path, steps=150_000, settings={"game_args": game_args}, serial=True
    )
    reward, offset, spread = (game_args.get(*each) for each in (("reward", 1), ("offset", 0), ("spread", 1)))
    assert run.return_mean > 0.8 * reward
    policy = sparring.load(run)
    assert [policy.act([offset + sign * spread])[0] for sign in (-1, 1)] == [-1, 0]
    assert policy.value([offset + spread]) == pytest.approx(reward, rel=0.25)
    assert sparring.evaluate(run, 50, greedy=True)["return_mean"] == pytest.approx(reward)


def test_continuous_actions_learn_inside_their_box(tmp_path):
    action, _ = sparring.load(train(tmp_path, named("Aim"), 40_000, learner__batch=32)).act(np.zeros(1))
    assert Aim.action_space.contains(action)
    assert (np.abs(action - Aim.target) < [0.4, 0.0004]).all()


def test_nested_spaces_learn_and_take_masks(tmp_path):
    policy, game = sparring.load(train(tmp_path, named("Nested"), 15_000)), Nested()
    for seed in range(10):
        observation, _ = game.reset(seed=seed)
        assert game.step(policy.act(dict(reversed(observation.items())))[0])[1] == 1
    mask = {"buttons": ([0, 1, 0], [0, 0, 0, 0, 1]), "rest": (None, None, [1, 0])}
    action, _ = policy.act(observation, mask=mask, greedy=False)
    assert (action["buttons"].tolist(), action["rest"][2]) == ([6, 2], 0)
    with pytest.raises(sparring.InputError, match="no legal action"):
        policy.act(observation, mask=mask | {"rest": (None, None, [0, 0])})


@pytest.mark.parametrize(("dtype", "precision"), [("uint8", "bf16"), ("float32", "fp32")])
def test_images_learn(tmp_path, dtype, precision):
    run = train(
        tmp_path, named("Spot"), 2000, learner__batch=32, precision=precision, game_args={"dtype": dtype}
    )
    assert sparring.evaluate(run, 20, greedy=True)["return_mean"] == 1


def test_a_serial_run_repeats_exactly(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(tmp_path / name, "Pendulum-v1", seed=seed, checkpoint__every_s=0.1)
    a, b, c = (sparring.load(tmp_path / name).networks[""].trunk[0].weight for name in "abc")
    assert torch.equal(a, b) and not torch.equal(a, c)


@pytest.mark.parametrize(
    "settings", [{}, {"pool__reuse": 2.5}, {"pool__max_lag": 1}, {"pool__when_full": "overwrite"}], ids=str
)
def test_the_ledger_balances(tmp_path, settings):
    run = train(tmp_path, steps=12_800, **settings)
    assert_balanced(run.status)
    assert 12_800 <= run.steps_trained < 12_800 + 128
    assert run.status["version"] / 100 == pytest.approx(settings.get("pool__reuse", 1), rel=0.05)


def test_a_nan_now_and_then_is_dropped_counted_and_logged(tmp_path, caplog):
    run = train(tmp_path, named("Cue"), 20_000, game_args={"nan_share": 0.1})
    assert run.status["dropped_by_reason"]["non_finite"] == pytest.approx(
        0.1 * run.status["steps_generated"], rel=0.1
    )
    assert run.return_mean > 0.8 and "NaN or infinity in reward" in caplog.text
    assert_balanced(run.status)


def test_a_game_that_gives_only_nan_fails_the_run(tmp_path):
    with pytest.raises(sparring.RunError, match="NaN or infinity in every unroll"):
        train(tmp_path, named("Cue"), game_args={"nan_share": 1})
    assert sparring.status(tmp_path)["state"] == "failed"


def test_counters_go_on_and_a_new_learning_rate_takes_effect(tmp_path):
    first = train(tmp_path)
    before = sparring.load(tmp_path).networks[""]
    second = train(tmp_path, steps=8192, learner__lr=0)
    assert (first.status["version"], second.status["version"]) == (32, 64)
    for name in ("elapsed_s", "steps_generated", "steps_trained", "steps_dropped", "episodes"):
        assert (np.diff([line[name] for line in metrics(tmp_path)]) >= 0).all()
    assert_balanced(second.status)
    assert torch.equal(sparring.load(tmp_path).networks[""].trunk[0].weight, before.trunk[0].weight)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("return_mean")
    assert (events[-1].step, events[-1].value) == (8192, pytest.approx(second.return_mean))


def test_only_a_raised_budget_reopens_a_finished_run(tmp_path):
    train(tmp_path)
    saved = snapshot(tmp_path / "checkpoints")
    run = sparring.train("CartPole-v1", run_dir=tmp_path, serial=True)
    assert (run.state, run.steps_trained) == ("finished", 4096)
    assert snapshot(tmp_path / "checkpoints") == saved


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"net__hidden": [8]}, "net.hidden is .* cannot change"),
        ({"game": "CartPole-v1"}, "game is .* cannot change"),
        ({"game_args": {"size": 2}}, r"spaces have changed: observation was .*\(1,\).* now .*\(2,\)"),
        ({"game_args": {"colour": 2}}, "does not take these game_args.*colour"),
        ({"learner__lrr": 1}, "the nearest is learner.lr"),
        ({"learner__lr": -1}, "learner.lr=-1 is not valid"),
    ],
)
def test_a_refused_resume_harms_nothing(tmp_path, change, message):
    train(tmp_path, named("Counter"), 128)
    before = snapshot(tmp_path)
    with pytest.raises(sparring.InputError, match=message):
        train(tmp_path, **{"game": named("Counter"), **change})
    assert snapshot(tmp_path) == before


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-9] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("damage", [flip_a_bit, lambda path: path.write_bytes(path.read_bytes()[:999])])
def test_damaged_checkpoints(tmp_path, damage):
    train(tmp_path, steps=128)
    train(tmp_path, steps=256)
    damage(max(tmp_path.glob("checkpoints/*")))
    run = train(tmp_path, steps=384)
    assert "is damaged" in run.status["notices"][0] and "older checkpoint" in run.status["notices"][0]
    assert (run.steps_trained, run.status["steps_lost"]) == (384, 128)

    for path in tmp_path.rglob("*.safetensors"):
        damage(path)
    before = snapshot(tmp_path)
    with pytest.raises(sparring.InputError, match=r"is damaged.*No sound checkpoint is left"):
        train(tmp_path, steps=512)
    with pytest.raises(sparring.InputError, match=r"policy\.safetensors is damaged"):
        sparring.load(tmp_path)
    assert snapshot(tmp_path) == before


def test_disk_does_not_grow_with_versions(tmp_path):
    for part in range(1, 6):
        run = train(tmp_path, steps=3200 * part, learner__batch=16)
    assert run.status["version"] == 1000
    assert len(list(tmp_path.glob("checkpoints/*"))) == 3


def test_a_folder_of_someone_elses_files_is_left_alone(tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(sparring.InputError, match=r"holds config\.yaml"):
        train(tmp_path)
    assert snapshot(tmp_path) == {tmp_path / "config.yaml": b"mine"}


def test_a_later_format_is_refused_by_name(tmp_path):
    train(tmp_path, steps=128)
    (tmp_path / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(sparring.InputError, match=r"format 99.*upgrade"):
        train(tmp_path)


def test_a_policy_file_alone_runs_no_code_that_it_names(tmp_path):
    train(tmp_path / "run", named("Counter"), 128)
    file = shutil.copy(tmp_path / "run" / "policy.safetensors", tmp_path)
    with pytest.raises(sparring.InputError, match="name it with --game"):
        sparring.evaluate(file)
    assert sparring.evaluate(file, 3, game=named("Counter"))["return_mean"] == 1
    with pytest.raises(sparring.InputError, match="other spaces"):
        sparring.evaluate(file, game="CartPole-v1")


def test_the_interval_is_about_two_standard_errors():
    result = sparring.evaluate("random", 400, game=named("Cue"))
    low, high = result["return_ci95"]
    assert low < result["return_mean"] < high
    assert (high - low) / 2 == pytest.approx(1.96 / 20, rel=0.15)


def test_a_games_own_error_keeps_its_traceback_and_saves(tmp_path, shm):
    with pytest.raises(ZeroDivisionError):
        train(tmp_path, named("Trouble"), 10**6, game_args={"kind": "raise"})
    assert sparring.load(tmp_path).steps_trained > 0
    assert_balanced(sparring.status(tmp_path))
    assert not list(shm.iterdir())


@pytest.mark.parametrize("last", [None, "nan"])
def test_a_careless_game_keeps_its_rewards_and_repeats(tmp_path, last):
    runs = [train(tmp_path / name, named("Careless"), game_args={"last": last}) for name in "ab"]
    assert list(runs[0].status["dropped_by_reason"]) == ["shutdown"]
    first, second = (sparring.load(run).value([3]) for run in runs)
    assert first == second == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (named("OldStep"), "step must return"),
        (named("OldReset"), "reset must return"),
        (named("Trouble"), "missing 1 required positional argument: 'kind'"),
        ("HalfCheetah-v3", "cannot run"),
    ],
    ids=range(4),
)
def test_a_games_broken_convention_is_named(tmp_path, game, message):
    with pytest.raises(sparring.InputError, match=message):
        train(tmp_path, game)


def test_a_setting_that_only_a_worker_can_refuse_is_not_kept(tmp_path):
    for steps in (128, 256):  # In a new run, then on resume.
        before = snapshot(tmp_path / "checkpoints")
        with pytest.raises(sparring.InputError, match="cuda:99"):
            train(tmp_path, steps=steps, learner__device="cuda:99")
        assert snapshot(tmp_path / "checkpoints") == before
        assert sparring.status(tmp_path)["state"] == ("finished" if before else "failed")
        run = sparring.train(
            "CartPole-v1", run_dir=tmp_path, steps=steps, settings={"learner.batch": 128}, serial=True
        )
        assert run.steps_trained == steps
    assert run.status["notices"] == ["resumed at 128 steps, with budget.steps=256"]
    assert "steps: 256" in (tmp_path / "config.yaml").read_text()


def test_a_damaged_policy_file_is_rewritten_from_the_checkpoint(tmp_path):
    train(tmp_path, steps=128)
    flip_a_bit(tmp_path / "policy.safetensors")
    policy = sparring.load(train(tmp_path, steps=128))
    with pytest.raises(sparring.InputError, match="observation holds NaN"):
        policy.act([0, np.nan, 0, 0])
