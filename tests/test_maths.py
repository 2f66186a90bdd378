import math
from itertools import chain, pairwise
from statistics import NormalDist

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from sparring.rl.ppo import dual_clip_objective, standardize
from sparring.rl.returns import Errors, next_values
from sparring.rl.support import Support

numbers = st.floats(-10, 10)
# Rewards and values of each step, the value after the last, and whether the episode terminated.
unroll = st.tuples(st.lists(st.tuples(numbers, numbers), min_size=1, max_size=20), numbers, st.booleans())


def errors_of(unrolls, *gammas):
    rewards, values = torch.tensor([step for steps, _, _ in unrolls for step in steps], dtype=torch.float64).T
    ends = torch.tensor([i == len(steps) - 1 for steps, _, _ in unrolls for i in range(len(steps))])
    terminated = ends & torch.tensor([done for steps, _, done in unrolls for _ in steps])
    bootstraps = torch.tensor([after for _, after, done in unrolls if not done], dtype=torch.float64)
    rewards, values, bootstraps = (each.repeat(len(gammas), 1) for each in (rewards, values, bootstraps))
    following, longest = (
        next_values(values, bootstraps, ends, terminated),
        max(len(each[0]) for each in unrolls),
    )
    return Errors.of(
        rewards, values, following, ends, torch.tensor(gammas, dtype=torch.float64)[:, None], longest
    )


def advantages(unrolls, gamma, lam):
    return errors_of(unrolls, gamma).gae(lam)[0].tolist()


def returns(unrolls, relative):
    return (
        relative + torch.tensor([value for steps, _, _ in unrolls for _, value in steps], dtype=torch.float64)
    ).tolist()


def apart(steps, after, terminated, gamma):
    """Rewards, values with the one after the end, and each step's discount."""
    discounts = [gamma] * (len(steps) - 1) + [gamma * (not terminated)]
    return [reward for reward, _ in steps], [*(value for _, value in steps), after], discounts


def literal_td_lambda(r, v, g, lam):
    found = [v[-1]]
    for t in reversed(range(len(r))):
        found.insert(0, r[t] + g[t] * ((1 - lam) * v[t + 1] + lam * found[0]))
    return found[:-1]


def literal_vtrace(r, v, g, rho, lam):
    """Equation 1 of Espeholt et al. 2018, and the advantage of its section 4.2."""
    steps = range(len(r))
    errors = [rho[t] * (r[t] + g[t] * v[t + 1] - v[t]) for t in steps]
    targets = [
        v[s] + sum(math.prod(g[i] * lam * rho[i] for i in range(s, t)) * errors[t] for t in steps[s:])
        for s in steps
    ]
    return targets, [r[t] + g[t] * [*targets, v[-1]][t + 1] - v[t] for t in steps]


def literal_upgo(r, v, g):
    found = [v[-1]]
    for t in reversed(range(len(r))):
        follows = t + 1 < len(r) and r[t + 1] + g[t + 1] * v[t + 2] >= v[t + 1]
        found.insert(0, r[t] + g[t] * (found[0] if follows else v[t + 1]))
    return found[:-1]


unrolls, shares = st.lists(unroll, min_size=1, max_size=6), st.floats(0, 1)


@given(unrolls, shares, shares, shares)
def test_td_lambda_matches_its_recursion_with_a_discount_for_each_head(unrolls, first, second, lam):
    for gamma, own in zip((first, second), errors_of(unrolls, first, second).gae(lam), strict=True):
        expected = [value for each in unrolls for value in literal_td_lambda(*apart(*each, gamma), lam)]
        assert returns(unrolls, own) == pytest.approx(expected, abs=1e-6)


@given(unrolls, shares, shares, st.randoms(use_true_random=False))
def test_vtrace_matches_the_papers_sum(unrolls, gamma, lam, random):
    rhos = [[min(1, random.uniform(0, 2)) for _ in steps] for steps, _, _ in unrolls]
    found = [literal_vtrace(*apart(*each, gamma), rho, lam) for each, rho in zip(unrolls, rhos, strict=True)]
    corrections, advantage = errors_of(unrolls, gamma).vtrace(
        torch.tensor([*chain(*rhos)], dtype=torch.float64), lam
    )
    targets, expected = ([*chain(*each)] for each in zip(*found, strict=True))
    assert returns(unrolls, corrections[0]) == pytest.approx(targets, abs=1e-6)
    assert advantage[0].tolist() == pytest.approx(expected, abs=1e-6)


# Quarters, so that rounding cannot decide a tie.
quarters = st.integers(-8, 8).map(lambda count: count / 4)
exact = st.tuples(st.lists(st.tuples(quarters, quarters), min_size=1, max_size=20), quarters, st.booleans())


@given(st.lists(exact, min_size=1, max_size=6), st.sampled_from([0, 0.5, 0.75, 1]))
def test_upgo_matches_its_recursion(unrolls, gamma):
    expected = [value for each in unrolls for value in literal_upgo(*apart(*each, gamma))]
    found = errors_of(unrolls, gamma).upgo(torch.ones(1, dtype=torch.float64))[0]
    assert returns(unrolls, found) == pytest.approx(expected, abs=1e-6)


@given(st.floats(-90, 90), st.integers(16, 300), st.booleans())
def test_a_targets_distribution_has_it_as_its_mean(target, bins, gaussian):
    support = Support(bins, gaussian)
    masses = support.distribution(torch.tensor([[target]]))
    assert masses.min() >= 0 and masses.sum().item() == pytest.approx(1, abs=1e-4)
    assert support.mean(masses.log()).item() == pytest.approx(target, rel=2e-3, abs=2e-4)
    assert gaussian or (masses > 0).sum() <= 2


@given(st.floats(-90, 90))
def test_hl_gauss_integrates_a_gaussian_over_each_bin(target):
    edges = (support := Support(65, gaussian=True)).edges[:, 0].tolist()
    below = NormalDist(math.asinh(target), 0.75 * (edges[1] - edges[0])).cdf
    expected = [below(high) - below(low) for low, high in pairwise(edges)]
    assert support.distribution(torch.tensor([[target]])).flatten().tolist() == pytest.approx(
        expected, abs=1e-4
    )


def literal_gae(steps, after, terminated, gamma, lam):
    """Equation 16 of Schulman et al. 2016, term by term."""
    values = [value for _, value in steps] + [0 if terminated else after]
    errors = [reward + gamma * values[t + 1] - values[t] for t, (reward, _) in enumerate(steps)]
    return [sum((gamma * lam) ** k * error for k, error in enumerate(errors[t:])) for t in range(len(steps))]


@given(st.lists(unroll, min_size=1, max_size=6), st.floats(0, 1), st.floats(0, 1))
def test_gae_matches_the_papers_sum(unrolls, gamma, lam):
    expected = [advantage for each in unrolls for advantage in literal_gae(*each, gamma, lam)]
    assert advantages(unrolls, gamma, lam) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("terminated", "target"), [(False, 10), (True, 1)])
def test_only_a_termination_ends_the_future(terminated, target):
    assert advantages([([(1, 0)], 10, terminated)], 0.9, 0.95) == pytest.approx([target])


def test_advantage_does_not_cross_a_reset():
    first = ([(1, 0.5), (2, 0.1)], 3, True)
    poor, rich = (advantages([first, ([(reward, 0)] * 3, 0, True)], 0.9, 1) for reward in (-5, 500))
    assert poor[:2] == rich[:2]
    assert poor[2:] != rich[2:]


@pytest.mark.parametrize(
    ("advantage", "ratio", "objective", "slope"),
    [(1, 1, 1, 1), (1, 5, 1.2, 0), (1, 0.1, 0.1, 1), (-1, 0.5, -0.8, 0), (-1, 2, -2, -1), (-1, 10, -3, 0)],
)
def test_dual_clip_by_hand(advantage, ratio, objective, slope):
    ratio = torch.tensor([[float(ratio)]], requires_grad=True)
    result = dual_clip_objective(ratio, torch.tensor([float(advantage)]), 0.2, 3)
    result.sum().backward()
    assert (result.item(), ratio.grad.item()) == pytest.approx((objective, slope))


@given(numbers, st.floats(0, 50), st.floats(0.01, 0.9), st.floats(1.01, 10))
def test_dual_clip_matches_the_papers_formula(advantage, ratio, clip, bound):
    expected = min(ratio * advantage, min(max(ratio, 1 - clip), 1 + clip) * advantage)
    if advantage < 0:
        expected = max(expected, bound * advantage)
    result = dual_clip_objective(torch.tensor([[ratio]]), torch.tensor([advantage]), clip, bound)
    assert result.item() == pytest.approx(expected, abs=1e-4)


def test_a_dual_clip_of_one_is_refused():
    with pytest.raises(ValueError, match="above 1"):
        dual_clip_objective(torch.ones(1, 1), torch.ones(1), 0.2, 1)


def test_standardize():
    resolution = torch.tensor(1e-9)
    assert standardize(torch.tensor([1.0, 5.0]), resolution).tolist() == [-1, 1]
    assert standardize(torch.tensor([7.0]), resolution).tolist() == [0]
