"""Recurrent states, from the actor through rows and batches to the learner."""

import numpy as np
import pytest
import torch

import sparring
from sparring.acting.actors import PolicyActor
from sparring.data.flow import plan_flow
from sparring.data.layout import STATE, STEP, Layout
from sparring.envs.find import make_env
from sparring.errors import InputError
from sparring.nets.policy import Policy
from sparring.training.trainer import Trainer
from tests.games import named
from tests.playing import batch_of, config_of, ratios, record, scramble
from tests.probe_games import named as probe


def played(game, core, ticks=40, games=3, actor=PolicyActor, **settings):
    config = config_of(game, precision="fp32", net__core=core, net__core_size=24, **settings)
    env = make_env(config, games)
    trainer = Trainer(config, env.spec)
    policies = {role: scramble(part.policy, size=0.1) for role, part in trainer.roles.items()}
    actor = actor(policies, np.random.SeedSequence(0), temperature=config.rollout.temperature)
    rows, _ = record(env, ticks, length=5, actor=actor)
    return trainer, batch_of(env.spec, rows, state_width=config.net.state_width), rows, actor


@pytest.mark.parametrize("core", ["lstm", "gru"])
@pytest.mark.parametrize(
    "game",
    ["CartPole-v1", named("Nested"), "classic/tictactoe-v3", "tests/test_roles.py:Errands", "geese", "duel"],
)
def test_the_ratio_is_one_across_unrolls_resets_seats_and_roles(game, core):
    trainer, batch, _, _ = played(game, core, rollout__temperature=0.7)
    for number, role in enumerate(trainer.roles.values()):
        assert (ratios(role, batch.of_role(number), 0.7) - 1).abs().max() < 1e-5


def test_that_ratio_does_depend_on_the_stored_states():
    trainer, batch, _, _ = played("CartPole-v1", "lstm")
    batch.states[:] = np.roll(batch.states, 1, axis=0)
    assert (ratios(trainer.roles[""], batch) - 1).abs().max() > 1e-3


class Valuing(PolicyActor):
    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.seen = {}

    def decide(self, turn):
        why = self.explain(turn)
        self.seen |= dict(zip(map(bytes, turn.observations["observation"]), why.values, strict=True))
        return why.decision


@pytest.mark.parametrize("core", ["lstm", "gru"])
def test_an_unrolls_edge_gets_the_value_that_the_actor_found_next(core):
    trainer, batch, _, actor = played("CartPole-v1", core, actor=Valuing)
    policy, steps = trainer.roles[""].policy, trainer.roles[""].to_device(batch, 0)
    _, after = policy.unroll(steps.observations, steps.following, steps.timeline)
    expected = [actor.seen[bytes(seen)] for seen in batch.following["observation"]]
    assert batch.terminated.any() and len(expected) > 10
    assert policy.value.mean(after).tolist() == pytest.approx(expected, abs=1e-5)


def test_every_episode_starts_from_zeros():
    _, batch, _, _ = played(named("Counter"), "gru", game_args={"length": 8})
    first_observations = batch.steps["observation"][np.roll(batch.ends, 1), 0]
    assert ((batch.states == 0).all(axis=1) == (first_observations == 0)).all()
    assert 0 < (first_observations == 0).mean() < 1


def test_rows_are_cut_and_dropped_only_between_unrolls_whatever_the_states_hold():
    trainer, _, rows, _ = played("CartPole-v1", "lstm")
    layout = Layout(trainer.roles[""].policy.spec, 48)
    columns = layout.columns(rows)
    firsts = np.flatnonzero((columns["kind"] == STEP) & (np.roll(columns["kind"], 1) == STATE))
    states = np.random.default_rng(0).integers(256, size=(len(firsts), 192), dtype=np.uint8)
    layout.write_states(rows, firsts, states.view(np.float32))
    assert layout.state_rows > 1 and layout.drop_non_finite(rows)[1] is None
    assert {layout.columns(piece)["kind"][0] for piece in layout.split(rows, 40)} == {STATE}

    columns["observation"][firsts[1]] = np.nan
    kept = batch_of(trainer.roles[""].policy.spec, layout.drop_non_finite(rows)[0], state_width=48)
    assert kept.states.tobytes() == np.delete(states, 1, axis=0).tobytes()


@pytest.mark.parametrize("core", ["lstm", "gru"])
def test_bf16_stays_close_to_fp32_at_sizes_that_are_padded(core):
    trainer, batch, _, _ = played("duel", core, games=9)
    role = trainer.roles[""]
    role.policy.dtype = torch.bfloat16
    assert 0 < (ratios(role, batch) - 1).abs().mean() < 0.02
    assert trainer.update(batch, 1) is not None
    assert all(parameter.grad.abs().sum() > 0 for parameter in role.policy.core.parameters())


@pytest.mark.parametrize("core", ["lstm", "gru"])
def test_a_slow_memory_keeps_fading_under_bf16(core):
    config = config_of(net__core=core, net__core_size=1)
    policy = Policy(make_env(config, 1).spec, config.net)
    with torch.no_grad():
        for parameter in policy.core.parameters():
            parameter.zero_()
        policy.core.cell.bias_hh_l0[1] = np.log(999)  # It keeps 0.999 a step.
    policy.freeze_in(torch.bfloat16)
    states = torch.ones(1, config.net.state_width)
    for _ in range(100):
        states = policy({"observation": torch.zeros(1, 4)}, states)[1]
    assert states[0, -1].item() == pytest.approx(0.999**100, rel=1e-4)


def test_open_unrolls_leave_room_for_batches_that_are_half_full():
    config = config_of(net__core="gru", rollout__length=260, learner__batch=512, pool__max_lag=256)
    assert plan_flow(config, Layout(make_env(config, 1).spec, config.net.state_width)).max_seats == 128


def test_a_loaded_policy_keeps_no_state_of_its_own(tmp_path):
    settings = {"net.core": "lstm", "learner.batch": 64, "rollout.envs": 8}
    run = sparring.train(
        probe("Recall"), run_dir=tmp_path, steps=500, settings=settings, serial=True, quiet=True
    )
    policy, blank = sparring.load(run), [0, 0]
    plus, minus = (policy.act([cue, 0])[1] for cue in (1, -1))
    values = [policy.value(blank, state) for state in (plus, minus, None, plus, minus, None)]
    assert values[:3] == values[3:] and len(set(values)) == 3
    with pytest.raises(InputError, match="state must be None, or what"):
        policy.act(blank, plus[:5])
