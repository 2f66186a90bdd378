"""Estimators, value heads, classification and teachers, in whole runs."""

import shutil

import numpy as np
import pytest
import torch
from torch.distributions import Categorical, Normal, kl_divergence

import sparring
from sparring.acting.actors import PolicyActor, Student
from sparring.acting.play import HOME, Play
from sparring.acting.recorder import Recorder
from sparring.data.batch import gather
from sparring.data.layout import STEP, Layout
from sparring.envs.find import make_env
from sparring.nets.roles import make_policies
from sparring.training.estimates import Estimates
from sparring.training.trainer import Trainer
from tests import probe_games
from tests.deployment.programs import ROOT
from tests.games import named
from tests.playing import batch_of, config_of, record, scramble
from tests.running import metrics
from tests.test_serial_runs import train

RECALL, WAIT = probe_games.named("Recall"), probe_games.named("Wait")


@pytest.mark.parametrize(
    ("value", "head", "expected"),
    [
        ("mse", {"gamma": 0.9}, 3 * 0.81),
        ("hl_gauss", {"gamma": 0.9}, 3 * 0.81),
        ("two_hot", {"gamma": 0.2}, 1),
        ("mse", {"gamma": 0.9, "weight": 0}, 1),
    ],
)
def test_each_value_head_has_its_terms_discount_and_weight(tmp_path, value, head, expected):
    settings = {"net__value": value, "net__value_heads": {"future": {"terms": "later", **head}}}
    policy = sparring.load(train(tmp_path, WAIT, 12_000, learner__gamma=0.1, learner__lr=0.003, **settings))
    assert policy.act(0)[0] == (expected > 1)
    assert policy.value(0) == pytest.approx(expected, abs=0.25)


class TwoGoals(probe_games.Wait):
    """Five steps that each pay 1 `now`. The second and the fourth pay 8 `later` too."""

    def step(self, action):
        self.place += 1
        terms = {"now": 1.0, "later": 8.0 * (self.place in (2, 4))}
        return self.place % 5, sum(terms.values()), self.place == 5, False, {"reward_terms": terms}


@pytest.mark.parametrize(
    ("ends_at", "expected"),
    [([], [5, 10, 4, 8, 0]), ("later", [4, 8, 4, 8, 0]), ("now", [0, 8, 0, 8, 0])],
)
def test_a_heads_return_ends_at_its_event_whatever_follows(ends_at, expected):
    """The head's values are all 2, and must not leak across the event either."""
    config = config_of(
        f"{__file__}:TwoGoals",
        net__value_heads={"next": {"terms": "later", "gamma": 0.5, "ends_at": ends_at}},
        reward__weights={"now": 0},  # An event counts whatever its weight.
        learner__gamma=1,
        learner__gae_lambda=1,
    )
    env = make_env(config, 1)
    trainer = Trainer(config, env.spec).roles[""]
    steps = trainer.to_device(batch_of(env.spec, record(env, 5)[0]), 0)
    after, values = torch.zeros(0, trainer.policy.width), torch.tensor([[0.0], [2]]).expand(2, 5)
    targets = Estimates(trainer.policy.value, values, after, steps.log_probs, steps, config).targets("gae")
    assert targets[1].tolist() == expected


def test_a_value_head_needs_the_games_terms(tmp_path):
    with pytest.raises(sparring.InputError, match=r"gold in net.value_heads.mine names no reward term"):
        train(tmp_path / "run", net__value_heads={"mine": {"terms": ["gold"]}})


@pytest.mark.parametrize(
    "settings",
    [
        {"learner__returns": "vtrace"},
        {"learner__returns": "upgo"},
        {"learner__objectives": {"ppo": 0, "impala": 1}},
        {"learner__objectives": {"ppo": 0, "upgo": 1}, "learner__returns": "td_lambda"},
    ],
    ids=str,
)
def test_each_estimator_and_objective_learns(tmp_path, settings):
    assert train(tmp_path, WAIT, 8000, learner__lr=0.003, **settings).return_mean > 2.7


def taught_batch(config, teacher_config, games=4):
    env, seeds = make_env(config, games), np.random.SeedSequence(0)
    trainer, teachers = Trainer(config, env.spec), make_policies(env.spec, teacher_config, "fp32")
    policies = {"": scramble(trainer.roles[""].policy, size=0.1)}
    policies[""].observe = lambda *_: None  # The statistics would move before the loss is taken.
    scramble(teachers[""], seed=1, size=0.1)
    env.reset(seeds)
    recorder, layout = Recorder(env.spec, games, 4, config.net.state_width, True), Layout.of(config, env.spec)
    play = Play(env, {HOME: Student(PolicyActor(policies, seeds), PolicyActor(teachers, seeds))}, recorder)
    for _ in range(9):
        play.step()
    rows = np.concatenate(recorder.take_complete())
    return (
        trainer,
        teachers[""],
        gather(layout, [(rows, np.flatnonzero(layout.columns(rows)["kind"] == STEP))]),
    )


@pytest.mark.parametrize("game", [named("Nested"), f"{ROOT}/examples/skirmish.py:Skirmish"])
def test_the_teachers_term_is_torchs_kl_among_the_legal_actions(game):
    config = config_of(game, learner__teacher="any")
    trainer, teacher, batch = taught_batch(config, config_of(game, net__hidden=[8]))
    role, expected = trainer.roles[""], 0
    steps = role.to_device(batch, 0)
    odds = [each.heads(each(steps.observations)[0], 1) for each in (teacher, role.policy)]
    for leaf in teacher.spec.actions:
        own = [each[leaf.name] for each in odds]
        if leaf.discrete:
            legal = steps.masks.get(leaf.name, torch.tensor(True))
            pair = [Categorical(logits=each.permute(2, 0, 1).where(legal, -1e30)) for each in own]
        else:
            pair = [Normal(each[:, 1:].T, each[:, 0].exp()) for each in own]
        expected += (kl_divergence(*pair).sum(1) * steps.used.get(leaf.name, 1)).mean().item()
    assert expected > 1e-3
    assert trainer.update(batch, 1)["objective/teacher"] == pytest.approx(expected, rel=5e-3)


def test_impalas_gradient_is_weighted_by_the_cut_ratio():
    """Halving every step's ratio from 1 halves it. Doubling changes nothing."""
    norms = []
    for ratio in (1, 0.5, 2):
        settings = {
            "learner__objectives": {"ppo": 0, "impala": 1},
            "learner__gamma": 0,
            "learner__teacher": "any",
        }
        config = config_of(learner__teacher_weight=0, learner__entropy=0, learner__value_weight=0, **settings)
        trainer, _, batch = taught_batch(config, config)
        batch.steps["log_prob"] -= np.log(ratio)
        norms.append(trainer.update(batch, 1)["grad_norm"])
    assert norms[1:] == pytest.approx([norms[0] / 2, norms[0]], rel=1e-3)


def test_a_teacher_with_a_memory_teaches_another_network_and_outlives_its_file(launcher, tmp_path):
    settings = {"learner__lr": 0.003, "rollout__length": 8}
    teacher = train(tmp_path / "teacher", RECALL, 20_000, net__core="lstm", net__hidden=[16], **settings)
    assert sparring.evaluate(teacher, 50, greedy=True)["return_mean"] == 1
    given = {"net__core": "gru", "learner__teacher": str(teacher.dir), "reward__weights__reward": 0}
    train(tmp_path / "run", RECALL, 512, learner__teacher_weight=5, **settings, **given)
    shutil.rmtree(teacher.dir)
    launcher.start("train", RECALL, "--run-dir", "run", "--steps", 20_000).wait()
    assert sparring.evaluate(tmp_path / "run", 50, greedy=True)["return_mean"] == 1
    assert any("teacher" in str(line) for line in metrics(tmp_path / "run"))


@pytest.mark.long
def test_a_teacher_teaches_two_learners(tmp_path):
    settings = {"learner.lr": 0.003, "rollout.length": 8, "learner.batch": 128, "net.core": "gru"}
    teacher = train(
        tmp_path / "teacher", RECALL, 20_000, **settings | {"net.core": "lstm", "net.hidden": [16]}
    )
    settings |= {"learner.teacher": str(teacher.dir), "learner.teacher_weight": 5, "reward.weights.reward": 0}
    run = sparring.train(
        RECALL, run_dir=tmp_path / "run", steps=20_000, learners=2, settings=settings, quiet=True
    )
    assert sparring.evaluate(run, 50, greedy=True)["return_mean"] == 1
    assert max(line["learners"] for line in metrics(run.dir)) == 2


def test_a_teacher_of_another_game_is_refused(tmp_path):
    teacher = train(tmp_path / "teacher", steps=128)
    with pytest.raises(sparring.InputError, match="other spaces"):
        train(tmp_path / "run", "Pendulum-v1", learner__teacher=str(teacher.dir))
    assert not (tmp_path / "run").exists()
