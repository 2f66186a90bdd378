import numpy as np
import pytest
import torch

from sparring.acting.actors import PolicyActor
from sparring.data.layout import STEP, Layout
from sparring.data.model_file import decode
from sparring.envs.find import make_env
from sparring.training.adam import Adam
from sparring.training.trainer import Trainer
from tests.games import named
from tests.playing import batch_of, config_of, ratios, record, scramble, shared


def played(config, games=4, ticks=20):
    env = make_env(config, games)
    return env.spec, record(env, ticks, config.rollout.length)[0]


def assert_same(first, second):
    assert first.checkpoint(0).encode() == second.checkpoint(0).encode()


@pytest.mark.parametrize("lam", [0, 0.95, 1])
@pytest.mark.parametrize("length", [1, 2, 3])
def test_values_survive_wherever_the_unroll_is_cut(lam, length):
    config = config_of(
        named("Counter"),
        learner__gamma=0.9,
        learner__target_kl=None,
        learner__gae_lambda=lam,
        rollout__length=length,
    )
    spec, rows = played(config, games=1, ticks=3)
    trainer, batch = Trainer(config, spec), batch_of(spec, rows)
    values = []
    for _ in range(700):
        trainer.update(batch, 3)
        values.append(
            trainer.roles[""].policy.value.mean(
                shared(trainer.roles[""].policy, {"observation": torch.arange(3.0)[:, None]})
            )
        )
    # Averaged, since Adam keeps jittering around the answer.
    assert torch.stack(values[-200:]).mean(0).tolist() == pytest.approx([0.81, 0.9, 1], abs=0.01)


@pytest.mark.parametrize(("ending", "target"), [("truncated", 10), ("terminated", 1), ("both", 1)])
def test_a_time_limit_is_not_death(ending, target):
    config = config_of(named("Counter"), learner__gamma=0.9, game_args={"length": 1, "ending": ending})
    spec, rows = played(config, games=1, ticks=1)
    trainer = Trainer(config, spec)
    trainer.roles[""].policy.value.bias.data.fill_(10)
    trainer.update(batch_of(spec, rows), 1)
    assert trainer.roles[""].policy.value.normalizer.mean.item() == pytest.approx(
        target
    )  # The only target so far.


def test_garbage_outside_the_steps_changes_nothing():
    config = config_of(named("Nested"))
    spec, rows = played(config)
    spoiled = rows.copy()
    columns = Layout(spec).columns(spoiled)
    for name in ("reward", "log_prob", *(leaf.name for leaf in spec.actions)):
        columns[name][columns["kind"] != STEP] = np.nan if columns[name].dtype.kind == "f" else 10**9
    clean, dirty = Trainer(config, spec), Trainer(config, spec)
    for _ in range(3):
        assert clean.update(batch_of(spec, rows), 1) == dirty.update(batch_of(spec, spoiled), 1) is not None
    assert_same(clean, dirty)


@pytest.mark.parametrize("game", ["CartPole-v1", "Pendulum-v1"])
def test_batches_of_one_step_keep_the_weights_finite(game):
    config = config_of(game, rollout__length=4)
    spec, rows = played(config)
    trainer = Trainer(config, spec)
    for _ in range(20):
        assert trainer.update(batch_of(spec, rows, steps=1), 1) is not None
    assert all(np.isfinite(array).all() for array in trainer.checkpoint(0).tensors.values())


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_non_finite_gradient_is_skipped():
    config = config_of(rollout__length=4)
    spec, rows = played(config)
    trainer, batch = Trainer(config, spec), batch_of(spec, rows)
    batch.steps["reward"][3] = np.inf
    assert trainer.update(batch, 1) is None
    assert trainer.version == trainer.steps_trained == 0
    assert all(np.isfinite(array).all() for array in trainer.checkpoint(0).tensors.values())


@pytest.mark.parametrize("game", ["CartPole-v1", "Pendulum-v1", named("Nested"), named("Spot")])
def test_the_ratio_is_one_under_the_weights_that_played(game):
    config = config_of(game, precision="fp32")
    env = make_env(config, 5)
    trainer = Trainer(config, env.spec)
    scramble(trainer.roles[""].policy, size=0.05)
    rows, _ = record(env, 60, actor=PolicyActor({"": trainer.roles[""].policy}, np.random.SeedSequence(0)))
    assert (ratios(trainer.roles[""], batch_of(env.spec, rows)) - 1).abs().max() < 1e-5


def test_reward_clip_applies_to_training():
    config = config_of(named("Cue"), game_args={"reward": 50}, reward__clip=2)
    spec, rows = played(config)
    trainer = Trainer(config, spec)
    batch = batch_of(spec, rows)
    trainer.update(batch, 1)
    assert trainer.roles[""].policy.value.normalizer.mean.item() == pytest.approx(
        batch.steps["reward"].mean() / 25
    )


@pytest.mark.parametrize(
    ("game", "optimizer", "rounds"),
    [("Pendulum-v1", "adam", 1), (named("Spot"), "adam", 1), ("Pendulum-v1", "soap", 5)],
)
def test_a_resume_halfway_changes_no_update(game, optimizer, rounds):
    config = config_of(game, rollout__length=4, learner__entropy_floor=0.9999, learner__optimizer=optimizer)
    spec, rows = played(config)
    batches = [batch_of(spec, rows, steps) for steps in range(20, 30)] * rounds
    straight, halted = Trainer(config, spec), Trainer(config, spec)
    for number, batch in enumerate(batches):
        if number == 5 * rounds:
            halted = Trainer(config, spec, decode(halted.checkpoint(0).encode(), "checkpoint"))
        straight.update(batch, 7)
        halted.update(batch, 7)
    assert (halted.version, halted.steps_trained) == (10 * rounds, 70 * rounds)
    assert_same(straight, halted)


def test_adam_matches_torchs():
    def model():
        layers = torch.nn.Sequential(torch.nn.Conv2d(3, 5, 2), torch.nn.Flatten(), torch.nn.Linear(20, 1))
        return scramble(layers).to(memory_format=torch.channels_last)

    ours, theirs, inputs = (
        model(),
        model(),
        torch.randn(4, 3, 3, 3, generator=torch.Generator().manual_seed(0)),
    )
    adam, oracle = (
        Adam(dict(ours.named_parameters()), max_grad_norm=0.5),
        torch.optim.Adam(theirs.parameters(), 0.01, eps=1e-6),
    )
    for _ in range(10):
        norm = adam.differentiate(ours(inputs).square().mean())
        adam.step(0.01)
        oracle.zero_grad()
        theirs(inputs).square().mean().backward()
        assert norm.item() == pytest.approx(
            torch.nn.utils.clip_grad_norm_(theirs.parameters(), 0.5).item(), rel=1e-3
        )
        oracle.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-4, rtol=0)


@pytest.mark.parametrize(("key", "figure"), [("learner__lr", "lr"), ("learner__entropy", "entropy_weight")])
def test_a_setting_follows_its_schedule(key, figure):
    config = config_of(rollout__length=4, learner__target_kl=None, **{key: [[10, 1e-3], [30, 0]]})
    spec, rows = played(config)
    trainer, batch = Trainer(config, spec), batch_of(spec, rows)
    assert [trainer.update(batch, 10)[figure] for _ in range(5)] == pytest.approx([1e-3, 1e-3, 5e-4, 0, 0])


@pytest.mark.parametrize(("target_kl", "lr"), [(1e-9, 1e-4), (1e9, 1e-3), (None, 1e-3)])
def test_the_learning_rate_sinks_only_above_the_target_kl_and_survives_a_resume(target_kl, lr):
    config = config_of(rollout__length=4, learner__target_kl=target_kl)
    spec, rows = played(config)
    trainer, batch = Trainer(config, spec), batch_of(spec, rows)
    for _ in range(800):
        trainer.update(batch, 1)
    resumed = Trainer(config, spec, decode(trainer.checkpoint(0).encode(), "checkpoint"))
    assert resumed.update(batch, 1)["lr"] == pytest.approx(lr)


def test_the_saved_policy_is_the_moving_average_and_training_goes_on_from_the_live_weights():
    config = config_of(rollout__length=4, learner__average=4)
    spec, rows = played(config)
    averaging, plain = Trainer(config, spec), Trainer(config_of(rollout__length=4), spec)
    batch, expected = batch_of(spec, rows), 0
    for version in range(120):
        if version == 100:
            averaging = Trainer(config, spec, decode(averaging.checkpoint(0).encode(), "checkpoint"))
        averaging.update(batch, 1)
        plain.update(batch, 1)
        expected += (plain.weights()["heads.0.weight"] - expected) / np.clip(version / 20, 1, 4)
    saved = averaging.checkpoint(0).policy_only().tensors
    np.testing.assert_allclose(saved["heads.0.weight"], expected, atol=1e-6)
    assert not np.allclose(expected, plain.weights()["heads.0.weight"], atol=1e-5)
    np.testing.assert_equal(averaging.weights(), plain.weights())
    assert saved.keys() == plain.weights().keys()


@pytest.mark.parametrize(("floor", "weight"), [(0, 0.01), (0.001, 0.01), (0.99, 0.26)])
def test_the_entropy_weight_rises_only_below_the_floor(floor, weight):
    config = config_of("Taxi-v4", rollout__length=4, learner__entropy_floor=floor, learner__lr=0)
    spec, rows = played(config)
    trainer, batch = Trainer(config, spec), batch_of(spec, rows)
    uniform = trainer.update(batch, 1)
    assert uniform["entropy"] < np.log(6) * 0.9  # The masks count: this is uniform legal play.
    assert trainer.update(batch, 1)["entropy_weight"] == 0.01
    trainer.roles[""].policy.heads[0].bias.data[:] = 3 * torch.arange(6)
    weights = [figures["entropy_weight"] for _ in range(80) if (figures := trainer.update(batch, 1))]
    assert weights[-1] == pytest.approx(weight)
