"""The simulator and the symmetry of `geese`, against the env, which is itself compared with Kaggle's."""

from collections import Counter

import numpy as np
import pytest

from sparring.games.geese import game
from sparring.games.geese.features import ACTION_LEAF, FACTS, FACTS_LEAF, POSITION
from tests.test_geese import play, start


@pytest.mark.parametrize("compiled", [True, False])
def test_the_simulator_steps_as_the_env_does(compiled):
    simulator = game.simulator() if compiled else game.kaggle.make_codec({}).simulator()
    tables = [("careful",) * 4, ("rammer", "wild", "greedy", "legal")] if compiled else [("rammer",) * 4]
    random = np.random.default_rng(0)
    for table in tables:
        env, compared = start(30 if compiled else 1), 0
        actions = next(steps := play(env, table))
        while actions is not None:
            games = np.flatnonzero(env.acting.any(1))
            before = simulator.states(env, games)
            kept = before.copy()
            after, rewards, ended, by_chance = simulator.step(before, actions[games], random)
            assert before.tobytes() == kept.tobytes()
            actions = next(steps, None)
            np.testing.assert_array_equal(rewards, env.rewards[games])
            np.testing.assert_array_equal(ended, ~env.acting[games])
            real = env.positions[games]
            assert (after["food"] == real["food"])[~by_chance].all()
            after["food"] = real["food"]
            assert (after == real).all()
            if compiled or compared % 10 == 0:
                acting, observations, masks = simulator.observe(after)
                np.testing.assert_array_equal(acting, env.acting[games])
                for name, seen in (observations | masks).items():
                    assert (seen == (env.observations | env.masks)[name][games])[acting].all()
            compared += 1
        assert compared > 20


def test_new_food_falls_on_each_empty_cell_alike():
    states = np.zeros(7000, POSITION)
    states["geese"][:, :2, 0], states["lengths"][:, :2], states["heading"] = [11, 40], 1, 0
    states["food"] = [0, 60]
    after, _, _, by_chance = game.simulator().step(states, np.zeros((7000, 4), int), np.random.default_rng(0))
    counts = Counter(after["food"][:, 0].tolist())
    assert by_chance.all() and counts.keys() == set(range(77)) - {0, 11, 29, 60}
    assert min(counts.values()) > 55 and max(counts.values()) < 140  # 96 ± 4 deviations.


def reflected(states, seat):
    """About the line along which the seat's goose travels."""
    upright, flipped = states["heading"][:, seat] % 2 == 0, states.copy()
    rows, columns = np.divmod(np.arange(77), 11)
    cells = np.where(upright[:, None], rows * 11 + 10 - columns, (6 - rows) * 11 + columns)
    for name in ("geese", "food"):
        flipped[name] = np.take_along_axis(cells, states[name].reshape(len(states), -1), 1).reshape(
            states[name].shape
        )
    flipped["heading"] ^= 2 * (states["heading"] % 2 == upright[:, None])
    return flipped


@pytest.mark.parametrize("view", ["diamond", "board"])
def test_the_mirrored_view_is_what_a_goose_sees_on_the_reflected_board(view):
    env, simulator = start(20, view=view), game.simulator(view=view)
    states = np.concatenate(
        [env.positions[env.acting[:, 0]] for _ in play(env, ("careful", "careful", "legal", "wild"))]
    )
    states = states[states["step"] > 0]
    (seen, masks, directions), (expected, _, turned) = map(simulator.look, (states, reflected(states, 0)))
    seen, expected = ({name: each[:, 0] for name, each in part.items()} for part in (seen, expected))
    ((mirrored, restore),) = game.symmetries(seen, {ACTION_LEAF: masks[ACTION_LEAF][:, 0]})
    # Equally near food is listed by cell, an order that the reflection need not keep.
    nearness = seen[FACTS_LEAF].copy().view(FACTS)[:, 0]["food_nearness"].max(2).astype(int)
    clear = abs(nearness[:, 0] - nearness[:, 1]) > 1
    for name in seen:
        np.testing.assert_array_equal(mirrored[name][clear], expected[name][clear])
    assert (mirrored[FACTS_LEAF] != seen[FACTS_LEAF]).any(1)[clear].sum() > 30
    # A view's logits that name each action's direction on the real board come back in the real order.
    real = turned[:, 0] ^ 2 * (turned[:, 0] % 2 != states["heading"][:, :1] % 2)
    np.testing.assert_array_equal(restore({ACTION_LEAF: real[:, None]})[ACTION_LEAF][:, 0], directions[:, 0])
