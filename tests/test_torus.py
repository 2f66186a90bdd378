import pytest
import torch
from gymnasium import spaces
from torch import nn

from sparring.config.net import Net
from sparring.data.fit import check_settings
from sparring.data.spaces import describe
from sparring.errors import InputError
from sparring.nets.policy import Policy
from sparring.nets.torus import TorusConvolution
from tests.playing import config_of, scramble, shared

BOARD = describe(spaces.Box(0, 255, (7, 11, 3), "uint8"), spaces.Discrete(4))


def boards(count=64):
    """Their channels differ in mean and in spread."""
    draws = torch.rand(count, 7, 11, 3, generator=torch.Generator().manual_seed(0))
    return {"observation": (draws * torch.tensor([2, 20, 200]) + torch.tensor([100, 0, 50])).to(torch.uint8)}


def new_policy(*filters):
    policy = Policy(BOARD, Net(torus=list(filters), hidden=[]))
    policy.initialize(0)
    policy.observe(boards())
    return policy


@pytest.mark.parametrize("size", [(7, 11), (2, 3), (1, 1)])
def test_the_convolution_and_its_gradients_match_torchs_circular_padding(size):
    ours = scramble(TorusConvolution(3, 5)).double()
    oracle = nn.Conv2d(3, 5, 3, padding=1, padding_mode="circular").double()
    oracle.load_state_dict(ours.state_dict())
    generator = torch.Generator().manual_seed(1)
    maps = torch.randn(4, *size, 3, generator=generator).double().requires_grad_()
    found, expected = ours(maps), oracle(maps.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
    torch.testing.assert_close(found, expected)
    assert found.is_contiguous()
    pull = torch.randn(found.shape, generator=generator).double()
    torch.testing.assert_close(
        torch.autograd.grad(found, [maps, *ours.parameters()], pull),
        torch.autograd.grad(expected, [maps, *oracle.parameters()], pull),
    )


def test_shifting_the_board_keeps_the_mean_and_shifts_the_sketch():
    policy, seen = new_policy(8, 8), boards()
    shifted = {"observation": seen["observation"].roll((3, 5), (1, 2))}
    (centre, mean, sketch), moved = (shared(policy, each).split([8, 8, 154], 1) for each in (seen, shifted))
    assert not torch.allclose(moved[0], centre, atol=0.1)
    torch.testing.assert_close(moved[1], mean)
    torch.testing.assert_close(moved[2].view(-1, 7, 11, 2), sketch.view(-1, 7, 11, 2).roll((3, 5), (1, 2)))


@pytest.mark.parametrize("filters", [[16], [16, 32, 32], [16] * 40])
def test_a_new_stack_of_any_depth_gives_features_of_about_unit_size(filters):
    assert 0.3 < shared(new_policy(*filters), boards()).square().mean().sqrt() < 4


def test_bf16_agrees_with_fp32_in_training_and_in_play():
    policy = new_policy(16, 16, 16)
    exact = shared(policy, boards()).detach()
    policy.dtype = torch.bfloat16
    trained = shared(policy, boards())
    trained.square().mean().backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in policy.encoders.parameters())
    policy.freeze_in(torch.bfloat16)
    with torch.inference_mode():
        for features in (trained, shared(policy, boards())):
            assert 0 < (features - exact).norm() < 0.02 * exact.norm()


def test_a_game_without_a_board_is_refused():
    flat = describe(spaces.Box(0, 1, (60, 6)), spaces.Discrete(4))
    check_settings(config_of(), flat)
    check_settings(config_of(net__torus=[8]), BOARD)
    with pytest.raises(InputError, match=r"net.torus needs .* observation is \(60, 6\)"):
        check_settings(config_of(net__torus=[8]), flat)
