import numpy as np
import pytest
import torch
from gymnasium import spaces
from torch import distributions

from sparring.config.net import Net
from sparring.data.spaces import describe
from sparring.errors import InputError
from sparring.nets.action_heads import ActionHeads, Features
from sparring.nets.encoders import make_encoder
from sparring.nets.normalizer import Normalizer
from sparring.nets.rms_norm import RmsNorm
from sparring.nets.tanh import Tanh
from sparring.nets.value import ValueHead
from tests.games import ANY
from tests.playing import scramble


@pytest.fixture
def generator():
    return torch.Generator().manual_seed(0)


class Head:
    """The heads of a game with one action leaf, on four features."""

    def __init__(self, space, temperature=1):
        self.heads, self.temperature = scramble(ActionHeads(4, describe(ANY, space), Net())), temperature
        self.weight, self.bias = self.heads[0].weight, self.heads[0].bias

    def choose(self, features, mask, generator):
        return self.heads[0].choose(self.odds(features)["action"], mask, generator)

    def judge(self, features, mask, actions):
        return self.heads.judge(self.odds(features), {"action": mask}, {"action": actions.T}, {})

    def odds(self, features):
        return self.heads(Features(features, {}), self.temperature)


def encoder_for(space):
    return make_encoder(describe(space, spaces.Discrete(2)).observations[0])


@pytest.mark.parametrize("temperature", [1, 0.5, 3])
def test_categorical_heads_match_torch_distributions(generator, temperature):
    head, features = Head(spaces.MultiDiscrete([2, 5]), temperature), torch.randn(1, 4, generator=generator)
    logits = (head.weight @ features[0] + head.bias).view(2, 5) / temperature
    oracles = [distributions.Categorical(logits=logits[0, :2]), distributions.Categorical(logits=logits[1])]
    many = features.expand(50_000, 4)
    actions, log_probs = head.choose(many, None, generator)
    judged, entropy = head.judge(many, None, actions)
    for drawn, log_prob, oracle in zip(actions, log_probs, oracles, strict=True):
        torch.testing.assert_close(log_prob, oracle.log_prob(drawn))
        torch.testing.assert_close(drawn.bincount() / len(drawn), oracle.probs, atol=0.01, rtol=0)
    torch.testing.assert_close(judged, log_probs)
    torch.testing.assert_close(entropy, sum(oracle.entropy() for oracle in oracles))
    assert head.choose(features, None, None)[0][:, 0].tolist() == [oracle.mode for oracle in oracles]


@pytest.mark.parametrize("temperature", [1, 0.5, 3])
def test_gaussian_head_matches_torch_distributions(generator, temperature):
    head, features = Head(spaces.Box(-1, 1, (3,)), temperature), torch.randn(5000, 4, generator=generator)
    oracle = distributions.Normal(
        features @ head.weight.T + head.bias, head.heads[0].log_deviation.exp().T * temperature**0.5
    )
    actions, log_probs = head.choose(features, None, generator)
    judged, entropy = head.judge(features, None, actions)
    torch.testing.assert_close(log_probs[0], oracle.log_prob(actions.T).sum(1))
    torch.testing.assert_close(judged, log_probs)
    torch.testing.assert_close(entropy, oracle.entropy().sum(1).mean())
    assert ((actions.T - oracle.mean) / oracle.stddev).std().item() == pytest.approx(1, abs=0.03)


def test_one_legal_action_among_1400(generator):
    head, features = Head(spaces.Discrete(1400)), torch.randn(8, 4, generator=generator)
    mask = (torch.arange(1400) == 777).expand(8, 1, 1400)
    actions, _ = head.choose(features, mask, generator)
    log_probs, entropy = head.judge(features, mask, actions)
    (log_probs.sum() + entropy).backward()
    assert (actions == 777).all() and (log_probs == 0).all() and entropy == 0
    assert head.weight.grad.isfinite().all()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_no_illegal_action_in_a_million_draws(generator, dtype):
    features = (30 * torch.randn(1_000_000, 4, generator=generator)).to(dtype).float()
    mask = torch.tensor([False, True, False, True, False]).expand(len(features), 1, 5)
    with torch.no_grad():
        actions, _ = Head(spaces.Discrete(5)).choose(features, mask, generator)
    assert actions.unique().tolist() == [1, 3]


def test_normalizer_matches_numpy():
    data = np.random.default_rng(0).normal([1e9, 0, -3], [1, 1e-7, 50], (10, 20, 3)) + np.arange(10)[
        :, None, None
    ] * [1, 0, 9]
    normalizer = Normalizer((3,))
    for batch in data:
        normalizer.update(torch.from_numpy(batch))
    np.testing.assert_allclose(normalizer.mean, data.mean((0, 1)), rtol=1e-9)
    np.testing.assert_allclose(normalizer.deviation, data.std((0, 1)), rtol=1e-5)


def test_new_statistics_leave_values_alone(generator):
    head, features = (
        scramble(ValueHead(4, Net())),
        torch.randn(16, 4, generator=generator),
    )
    head.loss(features, head(features), torch.randn(1, 16, generator=generator), observe=True)
    before = head.mean(features)
    head.loss(features, head(features), 40 + 9 * torch.randn(1, 16, generator=generator), observe=True)
    assert head.normalizer.deviation > 5
    torch.testing.assert_close(head.mean(features), before, atol=1e-4, rtol=0)


def test_the_first_sparse_reward_sets_the_scale(generator):
    head, features = (
        ValueHead(4, Net()),
        torch.randn(16, 4, generator=generator),
    )
    head.loss(features, head(features), torch.zeros(1, 16), observe=True)
    assert head.loss(features, head(features), torch.eye(16)[:1] * 1000, observe=False) < 10


@pytest.mark.parametrize("by_sigmoid", [False, True])
def test_tanh_matches_torch(generator, monkeypatch, by_sigmoid):
    monkeypatch.setattr("sparring.nets.tanh._BY_SIGMOID", by_sigmoid)
    values = (torch.randn(500, 20, generator=generator) * torch.logspace(-6, 3, 20)).requires_grad_()
    ours, theirs = Tanh()(values * 3), torch.tanh(values * 3)
    torch.testing.assert_close(ours, theirs, atol=3e-7, rtol=0)
    torch.testing.assert_close(
        *(torch.autograd.grad(each.square().sum(), values)[0] for each in (ours, theirs))
    )


def test_rms_norm_matches_torch(generator):
    values = (torch.randn(8, 20, generator=generator) * torch.logspace(-5, 2, 8)[:, None]).requires_grad_()
    weights = torch.randn(8, 20, generator=generator)
    ours, theirs = RmsNorm()(values), torch.rms_norm(values, [20], eps=1e-6)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        *(torch.autograd.grad((each * weights).sum(), values)[0] for each in (ours, theirs)),
        rtol=1e-4,
        atol=1e-5,
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("channels_first", [True, False])
def test_tiles_compute_an_8x8_convolution_with_stride_4(generator, dtype, channels_first):
    images = torch.randint(10, (2, 3, 39, 45), generator=generator)
    given = (images if channels_first else images.permute(0, 2, 3, 1)).contiguous().numpy().astype(dtype)
    encoder = encoder_for(spaces.Box(0, 255, given.shape[1:], dtype))
    first = encoder.convolutions[0]
    if channels_first:
        kernel = first.weight.reshape(32, 3, 4, 4, 2, 2).permute(0, 1, 4, 2, 5, 3)
    else:
        kernel = first.weight.reshape(32, 4, 4, 3, 2, 2).permute(0, 3, 4, 1, 5, 2)
    maps = torch.conv2d(images.float(), kernel.reshape(32, 3, 8, 8), first.bias, stride=4)
    expected = encoder.convolutions[1:](maps).permute(0, 2, 3, 1).flatten(1)
    torch.testing.assert_close(encoder(torch.from_numpy(given), torch.float32), expected, atol=1e-4, rtol=0)


def test_one_hot():
    encoder = encoder_for(spaces.MultiDiscrete([2, 3], start=[1, -1]))
    squares = encoder(torch.tensor([[2, -1]]), torch.float32)[0].square()
    assert squares.tolist() == pytest.approx([0, 2.5, 2.5, 0, 0])  # A mean of 1.
    with pytest.raises(InputError, match="observation holds 3, which is outside"):
        encoder(torch.tensor([[3, -1]]), torch.float32)
