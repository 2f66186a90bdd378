import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from sparring.rl.ppo import dual_clip_objective, standardize
from sparring.rl.returns import gae, next_values

numbers = st.floats(-10, 10)
# Rewards and values of each step, the value after the last, and whether the episode terminated.
unroll = st.tuples(st.lists(st.tuples(numbers, numbers), min_size=1, max_size=20), numbers, st.booleans())


def advantages(unrolls, gamma, lam):
    rewards, values = torch.tensor([step for steps, _, _ in unrolls for step in steps], dtype=torch.float64).T
    ends = torch.tensor([i == len(steps) - 1 for steps, _, _ in unrolls for i in range(len(steps))])
    terminated = ends & torch.tensor([done for steps, _, done in unrolls for _ in steps])
    bootstraps = torch.tensor([after for _, after, done in unrolls if not done], dtype=torch.float64)
    following = next_values(values, bootstraps, ends, terminated)
    return gae(
        rewards, values, following, ends, gamma, lam, max(len(steps) for steps, _, _ in unrolls)
    ).tolist()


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
