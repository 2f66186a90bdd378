"""Boards and per-cell actions, on a small game that knows nothing of Lux."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces

import sparring
from sparring import Board, InputError, PerCell
from sparring.acting.actors import PolicyActor
from sparring.arena.export.network import describe_network
from sparring.arena.export.numpy_policy import NumpyPolicy
from sparring.config.net import Net
from sparring.data.spaces import space_of
from sparring.data.structure import check_structure
from sparring.envs.find import make_env
from sparring.nets.heads import CategoricalHead
from sparring.nets.policy import Policy
from sparring.rl.part import WHOLE
from sparring.training.loss import batch_loss
from sparring.training.trainer import Trainer
from tests.playing import batch_of, config_of, ratios, record, scramble
from tests.test_onnx import exported

BOARD, SIGN = "observation['board']", "observation['sign']"
GAME = f"{__file__}:Pointing"
KINDS = ["resnet", "unet"]


class Pointing(gymnasium.Env):
    """Each piece scores by naming the side that a stone lies on, or with the sign set, the other side."""

    def __init__(self, side=5):
        self.side = side
        self.observation_space = spaces.Dict(board=Board(side, side, 3, np.uint8), sign=spaces.Discrete(2))
        self.action_space = PerCell(side, side, 3, at="board")

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self._deal()

    def step(self, action):
        reward, self.steps = float((action[[0, 2], self.columns] == self.answers).mean()), self.steps + 1
        assert np.count_nonzero(action) == 2
        observation, info = self._deal()
        return observation, reward, self.steps == 4, False, info

    def _deal(self):
        board, mask = np.zeros((self.side, self.side, 3), np.uint8), np.zeros((self.side, self.side, 3), bool)
        board[:3, :5, 0] = mask[..., 0] = 1
        self.columns, sign = self.np_random.integers(1, 4, 2), int(self.np_random.integers(2))
        right = self.np_random.integers(0, 2, 2)
        board[[0, 2], self.columns, 1] = board[[0, 2], self.columns + 2 * right - 1, 2] = 200
        mask[[0, 2], self.columns] = False, True, True
        self.answers = 1 + (right ^ sign)
        return {"board": board, "sign": sign}, {"action_mask": mask}


def spec_of(side):
    return sparring.describe(Pointing(side).observation_space, Pointing(side).action_space, masked=True)


def positions(side):
    """Maps of 7×5 in the corner, with rubbish on the padding."""
    generator = torch.Generator().manual_seed(0)
    maps = torch.randint(1, 200, (6, 7, 5, 3), generator=generator, dtype=torch.uint8)
    boards = torch.full((6, side, side, 3), 77, dtype=torch.uint8)
    boards[..., 0], boards[:, :7, :5] = 0, maps
    return {BOARD: boards, SIGN: torch.arange(6) % 2}


def new_policy(kind):
    policy = scramble(Policy(spec_of(7), Net(board=kind, board_filters=4)), size=0.15)
    policy.observe(positions(7))
    return policy


def outputs(policy, observations):
    odds, values = policy.read(policy(observations)[0], 1)
    side = observations[BOARD].shape[1]
    return odds["action"].unflatten(0, (side, -1)), values


@pytest.mark.parametrize("kind", KINDS)
def test_padding_of_any_size_changes_no_output(kind):
    policy = new_policy(kind)
    bare = positions(7) | {BOARD: positions(7)[BOARD][:, :, :5]}
    logits, values = outputs(policy, bare)
    assert logits.std((0, 1)).min() > 1e-4
    for side in (7, 16):
        padded = outputs(policy, positions(side))
        torch.testing.assert_close((padded[0][:7, :5], padded[1]), (logits, values))


@pytest.mark.parametrize("kind", KINDS)
def test_numpy_gives_the_same_logits_on_another_size(kind):
    policy, seen = new_policy(kind), positions(9)
    found = NumpyPolicy(describe_network(policy)).logits(
        {name: each[1:2].numpy() for name, each in seen.items()}
    )
    np.testing.assert_allclose(
        found["action"], outputs(policy, seen)[0][..., 1].flatten(0, 1).detach(), atol=1e-5
    )


@pytest.mark.parametrize("kind", KINDS)
def test_bf16_agrees_with_fp32_in_training_and_in_play(kind):
    policy, seen = new_policy(kind), positions(8)
    exact = outputs(policy, seen)[0].detach()
    policy.dtype = torch.bfloat16
    (trained := outputs(policy, seen)[0]).square().mean().backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in policy.encoders.parameters())
    policy.freeze_in(torch.bfloat16)
    with torch.inference_mode():
        for logits in (trained, outputs(policy, seen)[0]):
            assert 0 < (logits - exact).norm() < 0.02 * exact.norm()


def test_a_rare_channel_keeps_its_levels_apart():
    encoder = Policy(spec_of(32), Net()).encoders[0]
    boards = torch.zeros(4, 32, 32, 3)
    boards[..., 0], boards[:, 0, 0, 1] = 1, torch.tensor([25, 50, 75, 100])
    encoder.observe(boards, WHOLE)
    assert 50 < encoder.scale()[1] < 100  # Its standard deviation is 2.


def test_skipping_the_forced_cells_changes_neither_figures_nor_gradients():
    policy = new_policy("resnet")
    head, odds = policy.heads[0], policy.heads(policy(positions(7))[0], 0.7)["action"]
    mask = torch.rand(6, 49, 3, generator=(generator := torch.Generator().manual_seed(0))) < 0.3
    mask[..., 2] |= ~mask.any(2)
    actions, log_probs = head.choose(odds, mask, generator)
    assert mask.gather(2, actions.T[..., None]).all()
    results = []
    for judge in (type(head).judge, CategoricalHead.judge):
        taken, terms = judge(head, odds, mask, actions)
        gradient = torch.autograd.grad(taken.sum() + 2 * terms.sum(), odds, retain_graph=True)
        results.append((taken, terms.sum(0), gradient))
    torch.testing.assert_close(*results)
    torch.testing.assert_close(log_probs, results[1][0])
    forced = torch.eye(3, dtype=torch.bool)[torch.ones(6, 49, dtype=torch.long)]
    assert (head.choose(odds, forced, generator)[0] == 1).all()


def played(side, **settings):
    config = config_of(GAME, game_args={"side": side}, net__board_filters=4, **settings)
    env = make_env(config, 8)
    trainer = Trainer(config, env.spec).roles[""]
    scramble(trainer.policy, size=0.2)
    rows, _ = record(env, 12, length=3, actor=PolicyActor({"": trainer.policy}, np.random.SeedSequence(0)))
    return config, trainer, batch_of(env.spec, rows, state_width=config.net.state_width)


@pytest.mark.parametrize("kind", KINDS)
def test_with_a_core_the_learner_sees_the_policy_that_played_and_cells_read_the_memory(kind):
    _, trainer, batch = played(6, net__board=kind, net__core="lstm")
    np.testing.assert_allclose(ratios(trainer, batch).detach(), 1, atol=1e-5)
    batch.states[:] += 1
    assert (ratios(trainer, batch) - 1).abs().max() > 1e-3


def test_cells_without_a_choice_do_not_dilute_the_figures():
    config, trainer, batch = played(12)
    log_probs = batch.steps["log_prob"]
    log_probs[log_probs != 0] -= np.log(2)  # Every real ratio becomes 2.
    steps = trainer.to_device(batch, 0)
    _, figures = batch_loss(trainer.policy, trainer._objectives, steps, config, {"ppo": 1}, 0, True)
    assert figures["clip_fraction"] == pytest.approx(1)
    assert figures["kl"] == pytest.approx(1 - np.log(2), abs=1e-4)


@pytest.mark.long
def test_two_learners_learn_it_with_a_core_and_onnx_plays_another_size(tmp_path):
    settings = {"net.board": "resnet", "net.board_filters": 12, "net.board_depth": 1, "net.core": "gru"}
    settings |= {"learner.gamma": 0.5, "learner.batch": 256, "launch.learners": 2}
    settings["learner.lr"] = [
        [20_000, 3e-3],
        [40_000, 1e-4],
    ]  # At a constant rate a sure policy may slip again.
    sparring.train(GAME, run_dir=tmp_path / "run", steps=50_000, settings=settings)
    larger = {"game_args.side": 9}
    assert sparring.evaluate(tmp_path / "run", settings=larger, episodes=50, greedy=True)["return_mean"] > 3.6
    result = sparring.export(tmp_path / "run", "onnx", tmp_path / "agent.onnx", settings=larger)
    assert result["largest_difference"] < 1e-4
    assert result["outputs"]["action"] == "int64 [batch, 9, 9]"


@pytest.mark.long
def test_a_unet_exports_to_onnx_with_padding_and_odd_sides(tmp_path):
    settings = {"net.board": "unet", "net.board_filters": 4, "net.core": "lstm", "game_args.side": 7}
    assert exported(tmp_path, GAME, settings)[1]["largest_difference"] < 1e-5


def test_the_spaces_survive_a_spec():
    spec = spec_of(4)
    assert sparring.describe(space_of(spec.observations), space_of(spec.actions), masked=True) == spec
    assert spec.difference(spec_of(9), seating=False) is None
    assert "(4, 4, 3)" in spec.difference(spec_of(9))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (PerCell(5, 5, 3, at="map"), r"observation\['map'\], which does not exist; the boards are"),
        (PerCell(5, 5, 3, at="sign"), "is no board; declare it as a Board"),
        (PerCell(5, 4, 3, at="board"), r"give it \(5, 5\)"),
        (Board(5, 5, 3), "only an observation can be a board"),
    ],
)
def test_a_declaration_that_does_not_fit_is_refused(action, message):
    with pytest.raises(InputError, match=message):
        check_structure(sparring.describe(Pointing().observation_space, action))


def test_a_unet_too_wide_to_build_is_refused():
    with pytest.raises(InputError, match=r"lower net.board_depth"):
        config_of(net__board="unet", net__board_depth=12)
