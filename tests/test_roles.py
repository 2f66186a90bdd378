"""Games whose seats have different roles: in rows, in the trainer, in a run and after `load`."""

import numpy as np
import pytest
from gymnasium import spaces

import sparring
from sparring.acting.actors import PolicyActor
from sparring.data.layout import STEP, Layout
from sparring.data.model_file import decode
from sparring.envs.find import make_env
from sparring.training.trainer import Trainer
from tests.playing import batch_of, config_of, ratios, record, scramble
from tests.running import assert_balanced
from tests.seat_games import Together

WIDE = spaces.Box(0, 255, (12,), np.uint8)


class Errands(Together):
    """The walker is paid for an action near 0.5, the picker for (1, 2), and its twin for (0, 0)."""

    possible_agents = ("walker", "picker", "twin")

    def observation_space(self, agent):
        return super().observation_space(agent) if agent == "walker" else WIDE

    def action_space(self, agent):
        return spaces.Box(-1, 1, (1,)) if agent == "walker" else spaces.MultiDiscrete([2, 3])

    def each(self, value):
        each = super().each(value)
        if value is self.count:  # Bytes that would be NaN if they were read as the walker's floats.
            each |= {agent: np.full(12, 255, np.uint8) for agent in ("picker", "twin")}
        return each

    def outcome(self, actions):
        rewards = {
            "walker": -abs(actions["walker"][0] - 0.5),
            "picker": float((actions["picker"] == (1, 2)).sum()),
            "twin": float((actions["twin"] == 0).sum()),
        }
        return rewards, self.each(False), self.each(self.count[0] == 3)


ERRANDS = f"{__file__}:Errands"


def test_each_role_has_its_own_rows_and_a_ratio_of_one():
    config = config_of(ERRANDS, precision="fp32")
    env = make_env(config, 3)
    trainer, layout = Trainer(config, env.spec), Layout(env.spec)
    policies = {role: scramble(part.policy, size=0.05) for role, part in trainer.roles.items()}
    rows, _ = record(env, 12, length=2, actor=PolicyActor(policies, np.random.SeedSequence(0)))
    assert layout.drop_non_finite(rows)[1] is None
    assert layout.row_bytes == max(Layout(part).row_bytes for part in env.spec.by_role().values())
    for number, part in enumerate(trainer.roles.values()):
        own = batch_of(env.spec, rows).of_role(number)
        assert len(own.steps) == 36 and len(own.following) == own.ends.sum()
        assert (ratios(part, own) - 1).abs().max() < 1e-5


def test_one_roles_rewards_never_reach_anothers_weights_and_all_resume():
    config = config_of(ERRANDS)
    env = make_env(config, 3)
    rows, _ = record(env, 12)
    spoiled = rows.copy()
    columns = Layout(env.spec).columns(spoiled)
    columns["reward"][(columns["role"] == 1) & (columns["kind"] == STEP)] *= -3
    plain, other = Trainer(config, env.spec), Trainer(config, env.spec)
    for _ in range(3):
        plain.update(batch_of(env.spec, rows), 1)
        other.update(batch_of(env.spec, spoiled), 1)
        other = Trainer(config, env.spec, decode(other.checkpoint(0).encode(), "checkpoint"))
    ours, theirs = plain.checkpoint(0).tensors, other.checkpoint(0).tensors
    differing = [name for name in ours if not np.array_equal(ours[name], theirs[name])]
    assert differing and all(name.endswith("'picker'") for name in differing)


@pytest.mark.parametrize("teams", [[0, 0, 0], [0, 1, 2]], ids=["cooperative", "opposed"])
def test_every_role_learns_its_own_task(tmp_path, teams):
    settings = {"seats.teams": teams, "net.hidden": [16], "learner.lr": 5e-3, "learner.entropy": 0}
    settings |= {"rollout.envs": 32, "eval.every_s": 1, "eval.episodes": 6}
    run = sparring.train(ERRANDS, run_dir=tmp_path, steps=50_000, settings=settings, serial=True, quiet=True)
    assert_balanced(run.status)
    policy, wide = sparring.load(run), np.full(12, 255, np.uint8)
    assert policy.act([1.0])[0] == pytest.approx([0.5], abs=0.15)
    assert [policy.act(wide, role=role)[0].tolist() for role in ("picker", "twin")] == [[1, 2], [0, 0]]
    with pytest.raises(sparring.InputError, match="picker and twin see the same spaces"):
        policy.act(wide)
    assert sparring.evaluate(run, 10, greedy=True)["by_role"]["twin"]["return_mean"] == 6
    assert (tmp_path / "league.sqlite").exists() == ("elo" in run.status) == (teams != [0, 0, 0])
    if "elo" in run.status:
        assert run.status["eval"]["random"]["return_by_role"].keys() == set(Errands.possible_agents)
