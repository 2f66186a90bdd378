"""Unit lists, attention, labels and reward weights, against literal versions and values worked by hand."""

import numpy as np
import pytest
import torch
from gymnasium import spaces

import sparring
from sparring import Label, Pointer, Units
from sparring.acting.actors import PolicyActor, RandomActor
from sparring.config.net import Net
from sparring.config.schedule import value_at
from sparring.data.fit import check_settings
from sparring.data.layout import mask_column, used_column
from sparring.data.spaces import describe
from sparring.data.turn import Turn
from sparring.envs.find import make_env
from sparring.envs.masks import check_masks
from sparring.errors import InputError
from sparring.nets.policy import Policy
from sparring.rl.part import WHOLE
from sparring.rl.ppo import dual_clip_objective, label_log_ratios
from sparring.training.trainer import Trainer
from tests.playing import batch_of, config_of, record, scramble, shared
from tests.probe_games import named as probe
from tests.running import metrics

SKIRMISH = "examples/skirmish.py:Skirmish"
SEEDS = np.random.SeedSequence(0)
CROWDS = spaces.Dict(few=Units(2, 4), many=Units(5, 3))
FEW, MANY, BUTTON, TARGET = (
    "observation['few']",
    "observation['many']",
    "action['button']",
    "action['target']",
)


def crowds(count=32):
    random = np.random.default_rng(0)
    seen = {FEW: random.normal(size=(count, 2, 4)), MANY: random.normal(size=(count, 5, 3))}
    for units in seen.values():
        units[:, :, 0] = random.random(units.shape[:2]) < 0.6
    seen[FEW][:, 0, 0] = 1
    seen[MANY][0, :, 0] = 0
    seen[MANY][1, 1:3] = 1  # Twins, which tie in the pooling.
    return {name: units.astype(np.float32) for name, units in seen.items()}


def turn_of(seen, masks=None):
    count = len(seen[FEW])
    return Turn("", np.arange(count), np.ones(count, bool), seen, masks or {})


def test_the_unit_encoder_and_its_gradient_match_a_loop_over_the_filled_slots():
    encoder = scramble(Policy(describe(CROWDS, spaces.Discrete(2)), Net(units=[6, 8])).encoders[1])
    units = torch.from_numpy(crowds()[MANY])
    encoder.observe(units, WHOLE)
    filled = units[units[:, :, 0] != 0]
    torch.testing.assert_close(encoder.normalizer.mean.float(), filled.mean(0))

    def literal(row):
        present = (row[row[:, 0] != 0] - filled.mean(0)) / encoder.normalizer.deviation
        each = encoder.representation(encoder.layers(present)).relu()
        return each.amax(0) if len(each) else torch.zeros(8)

    ours, theirs = encoder(units, torch.float32)[0], torch.stack([literal(row) for row in units])
    torch.testing.assert_close(ours, theirs)
    gradients = (torch.autograd.grad(each.square().sum(), [*encoder.parameters()]) for each in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_attention_follows_the_units_when_they_are_shuffled():
    policy = scramble(Policy(describe(CROWDS, Pointer(7, at=["many", "few"])), Net()))
    actor, seen, order = PolicyActor({"": policy}, SEEDS), crowds(), [3, 0, 4, 2, 1]
    before = actor.explain(turn_of(seen)).probabilities["action"][:, 0]
    after = actor.explain(turn_of(seen | {MANY: seen[MANY][:, order]})).probabilities["action"][:, 0]
    np.testing.assert_allclose(after, before[:, [*order, 5, 6]], atol=1e-6)
    assert ((before > 0) == np.hstack([seen[MANY][..., 0], seen[FEW][..., 0]])).all()
    assert before[before > 0].std() > 0.1


def test_the_conv_encoder_is_a_plain_convolution_of_standardised_channels():
    spec = describe(spaces.Box(0, 255, (9, 7, 2), np.uint8), spaces.Discrete(2))
    policy = scramble(Policy(spec, Net(conv=[[4, 3, 2]], hidden=[])))
    maps = (
        torch.rand(6, 9, 7, 2, generator=torch.Generator().manual_seed(0)) * torch.tensor([9, 250])
    ).byte()
    policy.observe({"observation": maps})
    standard = (maps - maps.float().mean((0, 1, 2))) / maps.float().std((0, 1, 2), correction=0)
    expected = policy.encoders[0].convolutions(standard.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
    torch.testing.assert_close(shared(policy, {"observation": maps}), expected.flatten(1))


def labelled_actor(kind, **net):
    target = Label(Pointer(5, at="many"), button="button", used_by=[1, 2], mask_by_button=True)
    spec = describe(CROWDS, spaces.Dict(button=spaces.Discrete(3), target=target))
    return (
        RandomActor(spec, SEEDS) if kind == "random" else PolicyActor({"": Policy(spec, Net(**net))}, SEEDS)
    )


def labelled_turn(count=3000):
    """Button 1 may point at slots 0 and 1, and button 2 at slots 2 and 3. Slot 3 is empty."""
    seen = crowds(count)
    seen[MANY][:, :, 0] = 1, 1, 1, 0, 1
    by_button = np.array([[0, 0, 0, 0, 0], [1, 1, 0, 0, 0], [0, 0, 1, 1, 0]], bool)
    return turn_of(seen, {TARGET: np.tile(by_button[:, None], (count, 1, 1, 1))})


@pytest.mark.parametrize("kind", ["random", "policy"])
def test_what_is_legal_depends_on_the_button_drawn(kind):
    decision = labelled_actor(kind).decide(labelled_turn())
    buttons, targets = decision.actions[BUTTON][:, 0], decision.actions[TARGET][:, 0]
    odds = np.exp(decision.log_probs[:, 1]).round(5)
    assert set(zip(buttons, targets, odds, strict=True)) == {(0, 0, 1), (1, 0, 0.5), (1, 1, 0.5), (2, 2, 1)}
    assert (decision.used[TARGET] == (buttons > 0)).all()


def test_without_masks_every_filled_slot_is_drawn_and_every_label_counts():
    decision = labelled_actor("policy", masks=False).decide(labelled_turn())
    assert set(decision.actions[TARGET][decision.actions[BUTTON] == 1]) == {0, 1, 2, 4}
    assert np.exp(decision.log_probs[:, 1]) == pytest.approx(0.25) and not decision.used


def test_without_masks_an_empty_list_is_no_error():
    turn = labelled_turn()
    turn.observations[MANY][:, :, 0] = 0
    assert np.exp(labelled_actor("policy", masks=False).decide(turn).log_probs[:, 1]) == pytest.approx(0.2)


def test_a_labels_plain_mask_may_be_empty_only_while_its_button_is_illegal():
    target = Label(spaces.Discrete(5), button="button", used_by=[1])
    spec = describe(CROWDS, spaces.Dict(button=spaces.Discrete(2), target=target))
    masks = {BUTTON: np.tile([True, False], (50, 1, 1)), TARGET: np.zeros((50, 1, 5), bool)}
    actor = PolicyActor({"": Policy(spec, Net())}, SEEDS)
    check_masks(spec, masks)
    assert not actor.decide(turn_of(crowds(50), masks)).log_probs.any()
    masks[BUTTON][:] = True
    with pytest.raises(InputError, match="mask that button"):
        actor.decide(turn_of(crowds(50), masks))


def test_net_conv_refuses_an_image_with_its_channels_first():
    spec = describe(spaces.Box(0, 255, (4, 84, 84), np.uint8), spaces.Discrete(2))
    with pytest.raises(InputError, match="move its channels last"):
        check_settings(config_of(net__conv=[[16, 4, 2]]), spec)


@pytest.mark.parametrize("kind", ["random", "policy"])
def test_a_legal_button_with_nothing_to_point_at_is_named(kind):
    turn = labelled_turn()
    turn.observations[MANY][:, 2, 0] = 0
    with pytest.raises(InputError, match=r"action\['button'\]=2 is legal and uses action\['target'\]"):
        labelled_actor(kind).decide(turn)


@pytest.mark.parametrize("ratio", ["per_head", "joint"])
@pytest.mark.parametrize("game", [probe("Labels"), SKIRMISH])
def test_garbage_in_unused_labels_changes_nothing(game, ratio):
    config = config_of(game, learner__ratio=ratio, learner__entropy_floor=0.9)
    rows, _ = record(env := make_env(config, 8), ticks=8)
    clean, dirty, head = batch_of(env.spec, rows), batch_of(env.spec, rows), 0
    for leaf in env.spec.actions:
        if leaf.button:
            unused = ~dirty.steps[used_column(leaf)]
            assert unused.any()
            dirty.steps[leaf.name][unused] = 10**9 if leaf.discrete else np.nan
            dirty.steps["log_prob"][unused, head] = np.nan
            if leaf.restricted:
                dirty.steps[mask_column(leaf)][unused] ^= True
        head += leaf.heads
    first, second = Trainer(config, env.spec), Trainer(config, env.spec)
    for _ in range(3):
        assert first.update(clean, 1) == second.update(dirty, 1) is not None
    assert first.checkpoint(0).encode() == second.checkpoint(0).encode()


@pytest.mark.parametrize(
    ("joint", "objective", "gradients"), [(False, 2.3, [0, 1.1, 0]), (True, 1.2, [0, 0, 0])]
)
def test_one_clipped_label_stops_the_others_only_under_the_joint_ratio(joint, objective, gradients):
    log_probs = torch.tensor([[1.5], [1.1], [0.1]]).log().requires_grad_()
    used = torch.tensor([[True], [True], [False]])
    log_ratio, counted = label_log_ratios(log_probs, torch.zeros(3, 1), used, joint)
    each = dual_clip_objective(log_ratio.exp(), torch.ones(1), 0.2, 3)
    (total := each.sum() if counted is None else each[counted].sum()).backward()
    assert total.item() == pytest.approx(objective)
    assert log_probs.grad[:, 0].tolist() == pytest.approx(gradients)


def test_without_the_dual_clip_a_huge_ratio_is_unbounded():
    assert dual_clip_objective(torch.tensor([[10.0, 10]]), torch.tensor([-1.0, 1]), 0.2, None).tolist() == [
        pytest.approx([-10, 1.2])
    ]


def test_a_schedule_joins_its_points_and_holds_its_ends():
    steps = (0, 100, 150, 200, 300, 400, 10**9)
    assert [value_at([[100, 1], [200, 3], [400, 0]], each) for each in steps] == [1, 1, 2, 3, 1.5, 0, 0]
    assert value_at(0.5, 7) == value_at([[100, 0.5]], 7) == 0.5


def test_the_learner_weighs_the_terms_as_of_its_step_count():
    config = config_of(SKIRMISH, reward__weights={"kills": [[0, 4], [100, 0]], "effort": -1})
    rows, _ = record(env := make_env(config, 8), ticks=8)
    batch, role = batch_of(env.spec, rows), Trainer(config, env.spec).roles[""]
    batch.steps["reward"] = 1, 10, 100  # Kills, healing, effort.
    assert [role.to_device(batch, steps).rewards[0].item() for steps in (0, 75, 500)] == [-86, -89, -90]


@pytest.mark.long
def test_a_faded_term_is_unlearnt_and_still_reported(tmp_path):
    settings = {"reward.weights.kills": [[30_000, 1], [40_000, -1]], "reward.weights.healing": 0}
    terms = []
    for steps in (30_000, 70_000):
        sparring.train(SKIRMISH, run_dir=tmp_path, steps=steps, settings=settings, serial=True, quiet=True)
        terms.append((line := metrics(tmp_path)[-1])["reward_terms"])
        assert sum(term["mean"] for term in terms[-1].values()) == pytest.approx(line["return_mean"])
    assert [each["kills"]["weight"] for each in terms] == pytest.approx([1, -1], abs=0.1)
    assert terms[0]["kills"]["mean"] > 1.5 and terms[1]["kills"]["mean"] < 0.3
    assert terms[0]["effort"]["size"] == pytest.approx(-terms[0]["effort"]["mean"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reward.weights.gld": 1}, "reward.weights.gld names no reward term of duel; it has win, hp"),
        ({"reward.weights": 1}, "reward.weights is a group of settings"),
        (
            {"reward.weights.gold": "much"},
            r"reward.weights.gold='much' is not valid: give a finite number, or",
        ),
        ({"reward.weights.gold": True}, "give a finite number, or"),
        ({"reward.weights.gold": float("nan")}, "give a finite number, or"),
        ({"reward.weights.gold": [1, 0]}, "give a finite number, or"),
        ({"reward.weights.gold": [[0, 1, 2]]}, "is a pair"),
        ({"reward.weights.gold": [[5, 1], [5, 0]]}, "must rise"),
        ({"net.conv": [[8, 4, 4], [8, 4, 1]]}, "a kernel of 4 where .* has 3 rows"),
        ({"net.conv": [[8, 4, 4]], "net.torus": [8]}, "^net.torus and net.conv"),
        ({"learner.publish_every": 100}, "^learner.publish_every may be at most a quarter"),
    ],
)
def test_settings_that_do_not_fit_are_refused_before_anything_is_written(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        sparring.train("duel", run_dir=tmp_path / "run", steps=1, settings=settings, serial=True, quiet=True)
    assert not (tmp_path / "run").exists()


def test_a_low_temperature_plays_like_greedy_and_a_high_one_like_chance(tmp_path):
    run = sparring.train(probe("Tallest"), run_dir=tmp_path, steps=20_000, serial=True, quiet=True)
    greedy, cold, hot = (
        sparring.evaluate(run, 400, **how)["return_mean"]
        for how in ({"greedy": True}, {"temperature": 0.01}, {"temperature": 100})
    )
    assert cold == pytest.approx(greedy, abs=0.02) and hot < 0.45 < 0.7 < cold
    with pytest.raises(InputError, match=r"temperature must be from 0\.01 to 100"):
        sparring.evaluate(run, 1, temperature=0)
