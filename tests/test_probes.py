"""Each part of the method, shown on a game that cannot be won without it. Serial runs repeat exactly."""

from pathlib import Path

import numpy as np
import pytest
import torch

import sparring
from examples.skirmish import Skirmish
from tests.probe_games import Labels, Recall, Tallest, named

SMALL = {
    "learner.batch": 256,
    "learner.device": "cpu",
    "learner.lr": 3e-3,
    "net.hidden": [32],
    "rollout.envs": 64,
}


def train(folder, game, steps, settings=()):
    settings = SMALL | dict(settings)
    run = sparring.train(game, run_dir=folder, steps=steps, settings=settings, serial=True, quiet=True)
    return sparring.load(run, seed=0)


def mean_return(policy, game, episodes=100, remember=True):
    total = 0
    for seed in range(episodes):
        (observation, info), state, over = game.reset(seed=seed), None, False
        while not over:
            action, state = policy.act(observation, state if remember else None, info.get("action_mask"))
            observation, reward, over, _, info = game.step(action)
            total += reward
    return total / episodes


def train_to_recall(folder, core):
    # Episodes take 4 to 6 steps, so in most the answer is in a later unroll than the cue.
    settings = {"net.core": core, "net.core_size": 16, "rollout.length": 4}
    return train(folder, named("Recall"), 25_000, settings)


@pytest.mark.parametrize("core", ["lstm", "gru"])
def test_a_core_recalls_a_cue_across_an_unrolls_edge(tmp_path, core):
    policy = train_to_recall(tmp_path, core)
    assert mean_return(policy, Recall(), 40) == 1
    assert mean_return(policy, Recall(), 40, remember=False) < 0.7


def test_without_a_core_the_cue_is_lost(tmp_path):
    assert mean_return(train_to_recall(tmp_path, "none"), Recall()) == pytest.approx(0.5, abs=0.15)


def test_attention_points_at_the_right_unit_wherever_it_is(tmp_path):
    policy = train(tmp_path, named("Tallest"), 20_000)
    assert mean_return(policy, Tallest()) >= 0.97
    # Longer lists than any in training, in slots that were always empty there.
    game = Tallest(fewest=8, most=11, slots_used=Tallest.SLOTS)
    assert mean_return(policy, game) >= 0.9

    for seed in range(10):
        clean, _ = game.reset(seed=seed)
        units = clean["units"].copy()
        units[units[:, 0] == 0, 1:] = np.random.default_rng(seed).normal(0, 1e4, 2)
        littered = clean | {"units": units}
        assert policy.act(littered)[0] == policy.act(clean)[0]
        assert policy.value(littered) == policy.value(clean)


def test_without_attention_new_slots_are_guessed(tmp_path):
    policy = train(tmp_path, named("Tallest"), 20_000, {"net.attention": False})
    assert mean_return(policy, Tallest(fewest=8, most=11, slots_used=Tallest.SLOTS)) < 0.5


def heads_of(policy):
    names = [leaf.path[0] for leaf in policy.spec.actions]
    weights = [torch.nn.utils.parameters_to_vector(head.parameters()) for head in policy.networks[""].heads]
    return dict(zip(names, weights, strict=True))


@pytest.mark.parametrize("ratio", ["per_head", "joint"])
def test_a_head_that_no_button_uses_never_moves(tmp_path, ratio):
    settings = {"game_args.throwing": False, "learner.ratio": ratio, "learner.entropy": 0.05}
    policy = train(tmp_path, named("Labels"), 5000, settings)
    trained = heads_of(policy)
    policy.networks[""] = type(policy.networks[""])(policy.spec, policy.config.net)
    fresh = heads_of(policy)
    unmoved = [name for name in ("way", "aim", "force") if torch.equal(trained[name], fresh[name])]
    assert unmoved == ["aim", "force"]


def test_each_head_is_learnt_from_the_steps_that_use_it(tmp_path):
    policy = train(tmp_path, named("Labels"), 12_000)
    for cue in range(3):
        walk, throw = (policy.act(cue, mask=Labels.mask(button))[0] for button in (Labels.WALK, Labels.THROW))
        assert (walk["button"], walk["way"]) == (Labels.WALK, cue)
        assert (throw["button"], throw["aim"]) == (Labels.THROW, 2 - cue)
        assert throw["force"] == pytest.approx(0.5, abs=0.25)


def test_the_example_learns(tmp_path):
    game = f"{Path(__file__).parent.parent}/examples/skirmish.py:Skirmish"
    policy = train(tmp_path, game, 15_000)
    assert policy.spec.reward_terms == ("kills", "healing", "effort")
    assert mean_return(policy, Skirmish()) > 1.8
