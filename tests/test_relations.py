"""The Transformer and the pair net. The oracle takes the present units, one or two at a time."""

import math

import numpy as np
import pytest
import torch

import sparring
from sparring.arena.export.network import describe_network
from sparring.config.net import Net
from sparring.data.fit import check_settings
from sparring.nets.policy import Policy
from sparring.nets.relations import TransformerBlock
from sparring.nets.units import UnitEncoder
from tests.games import Counter
from tests.playing import config_of, ratios, scramble
from tests.test_method import SKIRMISH
from tests.test_recurrence import played

KINDS = [{"transformer": 2}, {"pairs": [6]}, {"transformer": 1, "transformer_heads": 2, "pairs": [6, 5]}]
BOTH = {"net__transformer": 1, "net__pairs": [8, 8]}


def encoder_of(kind):
    leaf = sparring.Leaf(root="observation", shape=(6, 3), dtype="float32", units=True)
    return scramble(UnitEncoder(leaf, Net(units=[8], **kind)), size=0.5)


def crowds():
    """With 0, 1, 2, 4 and 6 units, among empty slots that hold garbage."""
    values = torch.randn(5, 6, 3, generator=torch.Generator().manual_seed(0))
    for row, filled in zip(values, ([], [3], [0, 5], [0, 2, 3, 4], range(6)), strict=True):
        empty = [slot for slot in range(6) if slot not in filled]
        row[empty] *= torch.tensor([0, 1e30, 1e3])
    return values


def normalized(unit):
    return (unit - unit.mean()) / (unit.var(correction=0) + 1e-5).sqrt()


def attended(block, units):
    parts = [block.query_key_value(normalized(unit)).view(3, block.heads, -1) for unit in units]
    for unit, (queries, _, _) in zip(units, parts, strict=True):
        heads = []
        for head, query in enumerate(queries):
            weights = [torch.exp(0.5 * query @ part[1, head] / math.sqrt(len(query))) for part in parts]
            heads.append(
                sum(w * part[2, head] for w, part in zip(weights, parts, strict=True)) / sum(weights)
            )
        unit = unit + block.residual_scale * block.merge(torch.cat(heads))
        yield unit + block.residual_scale * block.narrow(block.widen(normalized(unit)).relu())


def paired(net, units):
    halves = [net.halves(normalized(unit)).chunk(2) for unit in units]
    for i, unit in enumerate(units):
        cells = [net.convolutions((halves[i][0] + halves[j][1]) / 2) for j in range(len(units)) if j != i]
        yield unit + 0.5 * net.merge(highest(cells, net.merge.in_features))


def highest(rows, width):
    return torch.stack([torch.zeros(width), *rows]).amax(0)


def oracle(encoder, crowd):
    units = [encoder.layers(row) for row in crowd if row[0] != 0]
    for layer in encoder.relations:
        units = list((attended if isinstance(layer, TransformerBlock) else paired)(layer, units))
    return highest([encoder.representation(unit) for unit in units], encoder.width), units


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_outputs_and_gradients_are_those_of_the_present_units_alone(kind):
    encoder, values = encoder_of(kind), crowds()
    pooled, keys = encoder(values, torch.float32)
    expected = [oracle(encoder, crowd) for crowd in values]
    wanted = torch.stack([each for each, _ in expected])
    torch.testing.assert_close(pooled, wanted)
    present = keys.transpose(0, 1)[values[:, :, 0] != 0]
    torch.testing.assert_close(present, torch.stack([key for _, units in expected for key in units]))
    found, right = (torch.autograd.grad(each.sum(), list(encoder.parameters())) for each in (pooled, wanted))
    assert all(gradient.any() for gradient in right)
    torch.testing.assert_close(found, right, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_neither_the_order_nor_the_number_of_slots_matters(kind):
    encoder, values, order = encoder_of(kind), crowds(), [7, 4, 0, 5, 2, 6, 1, 3]
    pooled, keys = encoder(values, torch.float32)
    shuffled = torch.cat([values, torch.zeros(5, 2, 3)], 1)[:, order]
    pooled_again, keys_again = encoder(shuffled, torch.float32)
    torch.testing.assert_close(pooled_again, pooled)
    present = (values[:, :, 0] != 0).T
    torch.testing.assert_close(keys_again[torch.tensor(order).argsort()[:6]][present], keys[present])


def test_the_ratio_is_one_with_a_core_and_a_pointer():
    trainer, batch, _, _ = played(SKIRMISH, "lstm", ticks=12, **BOTH)
    assert (ratios(trainer.roles[""], batch) - 1).abs().max() < 1e-5


def policy_of(kind):
    spec = sparring.describe(sparring.Units(6, 3), sparring.Pointer(6, at=()))
    (policy := Policy(spec, Net(**kind))).initialize(0)
    return policy


def test_bf16_trains_and_plays_close_to_fp32():
    policy, observations = policy_of(KINDS[2]), {"observation": crowds()}
    exact = policy(observations)[0].shared
    policy.dtype = torch.bfloat16
    (trained := policy(observations)[0].shared).sum().backward()
    assert all(weight.grad.isfinite().all() for weight in policy.encoders.parameters())
    policy.freeze_in(torch.bfloat16)
    for rough in (trained, policy(observations)[0].shared):
        assert 0 < (rough - exact).abs().mean() < 0.02


def test_the_kaggle_export_refuses_them_by_name():
    with pytest.raises(sparring.InputError, match="cannot compute the UnitEncoder of observation"):
        describe_network(policy_of(KINDS[2]))


def test_settings_that_do_not_fit_are_refused():
    with pytest.raises(sparring.InputError, match=r"net.transformer_heads is 4, and must divide .* 30"):
        config_of(net__transformer=1, net__units=[30])
    spec = sparring.GameSpec(observations=(), actions=())
    with pytest.raises(sparring.InputError, match=r"net.pairs needs an observation that is a sparring.Units"):
        check_settings(config_of(net__pairs=[8]), spec)


class Crowd(Counter):
    def __init__(self, slots=3, features=2):
        super().__init__()
        self.observation_space = sparring.Units(slots, features)

    def reset(self, **given):
        return np.ones(self.observation_space.shape, np.float32), super().reset(**given)[1]

    def step(self, action):
        return np.ones(self.observation_space.shape, np.float32), *super().step(action)[1:]


def test_a_policy_plays_with_more_slots_but_not_with_other_features(tmp_path):
    settings = {"net.transformer": 1, "net.pairs": [4], "rollout.envs": 2, "learner.batch": 64}
    sparring.train(
        f"{__file__}:Crowd", run_dir=tmp_path, steps=64, settings=settings, serial=True, quiet=True
    )
    assert sparring.evaluate(tmp_path, 2, settings={"game_args.slots": 7})["episodes"] == 2
    with pytest.raises(sparring.InputError, match="other spaces"):
        sparring.evaluate(tmp_path, 2, settings={"game_args.features": 3})
