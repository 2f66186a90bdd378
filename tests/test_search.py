"""The search alone, on games whose answers are known, with a network that knows nothing."""

from types import SimpleNamespace

import numpy as np
import pytest

from sparring import Search
from sparring.acting.search import planner as planner_module
from sparring.acting.search.judge import Judge
from sparring.acting.search.planner import Planner
from sparring.acting.search.settings import SearchRules


class Matrix:
    """One simultaneous move, for [rows, columns, seat] payoffs that are each paid with their chance."""

    def __init__(self, payoffs, chances=1.0):
        self.payoffs = np.array(payoffs, float)
        self.chances, self.actions = np.broadcast_to(chances, self.payoffs.shape[:2]), len(payoffs)

    def observe(self, states):
        return (states == 0)[:, None].repeat(2, 1), {"observation": np.zeros((len(states), 2, 1))}, {}

    def step(self, states, actions, random):
        chances = self.chances[*actions.T]
        rewards = self.payoffs[*actions.T] * (random.random(len(states)) < chances)[:, None]
        return states + 1, rewards[..., None], np.ones(actions.shape, bool), chances < 1


class Nim:
    """Take one to three in turn; the last wins. A state is twice the heap, plus the seat to move."""

    actions = 3

    def observe(self, states):
        heap, mover = np.divmod(states[:, None], 2)
        masks = np.broadcast_to((np.arange(3) < heap)[:, None, None], (len(states), 2, 1, 3))
        return (mover == [0, 1]) & (heap > 0), {"observation": heap.repeat(2, 1)}, {"action": masks}

    def step(self, states, actions, random):
        heap, mover = np.divmod(states, 2)
        heap = heap - 1 - actions[np.arange(len(states)), mover]
        assert (heap >= 0).all()
        ended = (heap == 0)[:, None].repeat(2, 1)
        rewards = ended * np.where(mover[:, None] == [0, 1], 1.0, -1.0)
        return 2 * heap + 1 - mover, rewards[..., None], ended, np.zeros(len(states), bool)


def zero_sum(payoffs):
    return np.stack([payoffs, np.negative(payoffs)], 2)


def planner_of(game, search, logits=0.0, values=(0.0,), **changes):
    def network(observations):
        count = len(observations["observation"])
        return {"action": np.zeros((count, 1, game.actions)) + logits}, np.tile(values, (count, 1))

    rules = SearchRules("action", game.actions, (0, 1), [[1.0]], None, [1.0], [1.0], 1.0)._replace(**changes)
    return Planner(Judge(game, network, None, rules), search, np.random.default_rng(0))


def plan(game, states=(0,), seats=(0,), changes=None, **search):
    search = Search(**{"simulations": 1000, "noise": 0, "spite": 0, **search})
    return planner_of(game, search, **changes or {}).plan(np.array(states), np.array(seats), 0)


# The saddle point is (1, 1), worth 1. Against a uniform rival the first row is best, at 3.
SADDLE = np.array([[9, 0, 0], [2, 1, 2], [-1, -2, 3]])


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_both_seats_find_a_saddle_point_whatever_the_size_of_the_rewards(scale):
    shares, values = plan(Matrix(zero_sum(SADDLE * scale)), (0, 0), (0, 1), simulations=3000)
    assert shares.argmax(1).tolist() == [1, 1]
    assert values / scale == pytest.approx([1, -1], abs=0.2)


def test_against_pure_noise_it_finds_the_best_reply_to_the_policy():
    shares, values = plan(Matrix(zero_sum(SADDLE)), noise=1, exploration=1, simulations=3000)
    assert shares.argmax() == 0 and values[0] == pytest.approx(3, abs=0.4)
    second_column = {"logits": np.log([0.02, 0.96, 0.02])}
    assert plan(Matrix(zero_sum(SADDLE)), changes=second_column, noise=1)[0].argmax() == 1


def test_the_visits_near_a_mixed_equilibrium():
    # 3p - (1 - p) = -p + (1 - p) at p = 1/3, for either seat, and the game is worth 1/3.
    # One tree of decoupled UCT circles around that, so this takes the mean of eight for each seat.
    pennies, seats = Matrix(zero_sum([[3, -1], [-1, 1]])), [0] * 8 + [1] * 8
    shares, values = plan(pennies, [0] * 16, seats, simulations=5000, exploration=2)
    assert shares[:, 0].reshape(2, 8).mean(1) == pytest.approx([1 / 3, 1 / 3], abs=0.1)
    assert values.reshape(2, 8).mean(1) == pytest.approx([1 / 3, -1 / 3], abs=0.15)


@pytest.mark.parametrize(("spite", "choice"), [(0, 0), (0.1, 0), (0.5, 1), (1, 1)])
def test_it_stops_trusting_a_rival_that_gains_by_spite(spite, choice):
    # The rival pays 0.5 to cost a trusting player 2, which is worth it to him from a spite of 0.2.
    trust = Matrix([[[1, 1], [-1, 0.5]], [[0, 1], [0, 0.5]]])
    assert plan(trust, spite=spite)[0].argmax() == choice


def test_a_team_mate_is_neither_noisy_nor_spiteful():
    shared = Matrix(np.stack([[[1, -9], [0, -1]]] * 2, 2))
    assert plan(shared, changes={"teams": (0, 0)}, noise=1, spite=1)[0].argmax() == 0
    assert plan(shared, noise=1, spite=1)[0].argmax() == 1


@pytest.mark.parametrize(("chance", "choice"), [(0.1, 0), (0.9, 1)])
def test_a_gamble_is_judged_by_many_outcomes(chance, choice):
    gamble = Matrix([[[0.5, 0]] * 2, [[1, 0]] * 2], [[1], [chance]])
    shares, _ = plan(gamble, [0] * 16, [0] * 16, exploration=2)
    assert shares.argmax(1).tolist() == [choice] * 16


def test_in_nim_it_leaves_a_multiple_of_four():
    heaps = np.array([1, 2, 3, 5, 6, 7])
    shares, values = plan(Nim(), 2 * heaps + heaps % 2, heaps % 2)
    assert (shares.argmax(1) + 1).tolist() == (heaps % 4).tolist()
    assert (values[1:] > 0.8).all() and shares[1, 2] == 0


def test_rewards_are_weighted_clipped_and_discounted_as_in_training():
    class Endless(Matrix):
        def step(self, states, actions, random):
            terms = np.tile([1.0, 10.0], (len(states), 2, 1))
            return states, terms, np.zeros(actions.shape, bool), np.zeros(len(states), bool)

    # The heads get 2 × 1 and min(10, 4) a step, so at discounts of 0.9 and 0.5, 20 and 8 are fixed points.
    rules = {"reward_weights": [[2, 0], [0, 1]], "reward_clip": 4, "head_weights": [1, 0.5]}
    rules |= {"discounts": [0.9, 0.5], "values": [20.0, 8.0]}
    _, values = plan(Endless(np.zeros((2, 2, 2))), changes=rules, simulations=100)
    assert values[0] == pytest.approx(20 + 0.5 * 8)


def test_what_comes_on_a_rivals_turn_is_not_discounted_sooner_than_in_training():
    class Paying(Nim):
        def step(self, states, actions, random):
            states, rewards, *others = super().step(states, actions, random)
            return states, np.ones_like(rewards), *others

    # From one decision to its next a seat gets 1 + 1, so at a discount of 0.5 the fixed point is 4.
    _, values = plan(Paying(), [2000], changes={"discounts": [0.5], "values": [4.0]}, simulations=100)
    assert values[0] == pytest.approx(4)


def test_each_move_uses_its_own_time_and_a_forced_one_none(monkeypatch):
    class SlowNim(Nim):
        now = 0.0

        def step(self, states, actions, random):
            self.now += 0.001 * len(states)
            return super().step(states, actions, random)

    game = SlowNim()
    monkeypatch.setattr(planner_module, "time", SimpleNamespace(perf_counter=lambda: game.now))
    planner = planner_of(game, Search(seconds=0.2))
    planner.plan(np.array([200, 2, 200]), np.zeros(3, int), game.now)
    assert planner.moves == 2 and 0.38 < planner.seconds == pytest.approx(game.now) and game.now <= 0.4
    planner = planner_of(game, Search(seconds=0.2, simulations=30))
    planner.plan(np.array([200]), np.zeros(1, int), game.now)
    assert planner.simulations == 30
