"""From a game's steps to rows: the adapters, the play loop and the recorder."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from hypothesis import given
from hypothesis import strategies as st

from sparring.acting.actors import RandomActor
from sparring.arena.episodes import play_episodes
from sparring.arena.lineup import Lineup
from sparring.data.layout import BOOTSTRAP, STEP, TERMINAL, Layout
from sparring.data.spaces import describe
from sparring.envs.actions import ActionDecoder
from sparring.envs.batch_env import BatchEnv
from sparring.envs.find import make_env
from sparring.envs.gymnasium_list import GymnasiumList
from sparring.envs.gymnasium_vector import GymnasiumVector
from sparring.errors import InputError
from tests.games import ANY, Counter, Nested
from tests.playing import batch_of, config_of, record, unrolls

MODES = ["list", *AutoresetMode]


def adapt(mode, factories):
    if mode == "list":
        return GymnasiumList([make() for make in factories])
    return GymnasiumVector(SyncVectorEnv(factories, autoreset_mode=mode))


class CopyingCounter(Counter):
    """SyncVectorEnv itself keeps no copy of a final observation."""

    def step(self, action):
        count, *rest = super().step(action)
        return count.copy(), *rest


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("ending", "kind"), [("terminated", TERMINAL), ("truncated", BOOTSTRAP), ("both", TERMINAL)]
)
def test_a_counter_gives_three_transitions_in_every_mode(mode, ending, kind):
    env = adapt(mode, [lambda: (Counter if mode == "list" else CopyingCounter)(3, ending)])
    found = unrolls(env.spec, record(env, ticks=12)[0])
    assert len(found) == (3 if mode is AutoresetMode.NEXT_STEP else 4)
    for unroll in found:
        assert unroll["observation"].ravel().tolist() == [0, 1, 2, 3]
        assert unroll["reward"][:-1].ravel().tolist() == [0, 0, 1]
        assert unroll["kind"].tolist() == [STEP, STEP, STEP, kind]


@given(st.sampled_from(MODES), st.lists(st.integers(1, 12), min_size=1, max_size=5), st.integers(1, 7))
def test_every_step_is_in_one_unroll_or_still_open(mode, episode_lengths, length):
    env = adapt(mode, [lambda n=n: CopyingCounter(n) for n in episode_lengths])
    rows, recorder = record(env, ticks=40, length=length)
    found = unrolls(env.spec, rows)
    for unroll in found:
        assert 2 <= len(unroll) <= length + 1
        assert (np.diff(unroll["observation"].ravel()) == 1).all()
        assert unroll["reward"][:-1].sum() == (unroll["kind"][-1] == TERMINAL)
    reset_ticks = mode is AutoresetMode.NEXT_STEP
    episodes = sum((40 + reset_ticks) // (n + reset_ticks) for n in episode_lengths)
    steps = sum(40 - reset_ticks * (40 // (n + 1)) for n in episode_lengths)
    assert sum(unroll["kind"][-1] == TERMINAL for unroll in found) == episodes
    assert (
        sum(len(unroll) - 1 for unroll in found) + recorder.open_steps()
        == steps
        == recorder.take_step_count()
    )


def test_unrolls_leave_at_different_times():
    env = adapt("list", [lambda: Counter(100)] * 8)
    assert [len(unroll) - 1 for unroll in unrolls(env.spec, record(env, ticks=9)[0])] == [
        1,
        2,
        3,
        4,
        5,
        6,
        7,
        8,
    ]


@pytest.mark.parametrize("mode", MODES)
def test_the_order_of_dict_keys_does_not_matter(mode):
    envs = [adapt(mode, [lambda reverse=reverse: Nested(reverse)] * 2) for reverse in (False, True)]
    assert envs[0].spec == envs[1].spec
    assert record(envs[0], 6)[0].tobytes() == record(envs[1], 6)[0].tobytes()


def test_observations_keep_their_own_types():
    game = Nested()
    env = GymnasiumList([game])
    env.reset(np.random.SeedSequence(0))
    stored = {name: array[0, 0] for name, array in env.observations.items()}
    for name, value in {
        "observation['flags']": game.seen["flags"],
        "observation['pair'][1]": game.seen["pair"][1],
        "observation['wide']['byte']": game.seen["wide"]["byte"],
        "observation['wide']['double']": game.seen["wide"]["double"],
    }.items():
        np.testing.assert_array_equal(stored[name], value, strict=True)


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (spaces.Box(0, 1, (2,)), r"has shape \(1,\), but its space has \(2,\)"),
        (spaces.Dict(a=ANY), r"observation\['a'\] is missing"),
        (spaces.Box(0, 1, (1,), np.uint8), "holds float32 values"),
    ],
)
def test_an_observation_that_breaks_its_space_is_refused(space, message):
    game = gymnasium.wrappers.TransformObservation(Counter(), lambda count: count + 0.5, space)
    with pytest.raises(InputError, match=message):
        GymnasiumList([game]).reset(np.random.SeedSequence(0))


def test_draws_are_fitted_into_any_box():
    largest = np.finfo(np.float32).max
    box = spaces.Box(np.float32([2, -np.inf, 5, -largest, 3]), np.float32([6, np.inf, np.inf, largest, 3]))
    decode = ActionDecoder(describe(ANY, box).actions[0])
    decoded = decode(np.float32([[0.5] * 5, [-9] * 5, [np.nan] * 5]))
    assert decoded.tolist() == [[5, 0.5, 5.5, 0.5, 3], [2, -9, 5, -9, 3], [4, 0, 5, 0, 3]]
    assert all(box.contains(action) for action in decoded)


@pytest.mark.parametrize("column", ["observation", "reward"])
@pytest.mark.parametrize("value", [np.nan, -np.inf, 1e30])
def test_only_the_unroll_with_a_nan_is_dropped(column, value):
    env = adapt("list", [Counter])
    layout, (rows, _) = Layout(env.spec), record(env, ticks=9)
    layout.columns(rows)[column][5] = value
    kept, culprit = layout.drop_non_finite(rows)
    assert culprit == column
    assert kept.tobytes() == rows[:4].tobytes() + rows[8:].tobytes()


@given(st.integers(9, 40))
def test_split_keeps_unrolls_whole(limit):
    env = adapt("list", [lambda n=n: Counter(n) for n in (1, 5, 30)])
    layout, (rows, _) = Layout(env.spec), record(env, ticks=30)
    pieces = layout.split(rows, limit)
    assert np.concatenate(pieces).tobytes() == rows.tobytes()
    assert all(len(piece) <= limit and layout.columns(piece)["kind"][-1] != STEP for piece in pieces)


def test_a_batch_may_end_inside_an_unroll():
    env = adapt("list", [Counter])
    batch = batch_of(env.spec, record(env, ticks=6)[0], steps=5)
    assert batch.steps["observation"].ravel().tolist() == [0, 1, 2, 0, 1]
    assert batch.ends.tolist() == [False, False, True, False, True]
    assert batch.terminated.tolist() == [False, False, True, False, False]
    assert batch.following["observation"].ravel().tolist() == [2]


class Turns(BatchEnv):
    """Seat 0 moves; seat 1 moves and wins. Only the seat's own number is legal."""

    def __init__(self):
        spec = describe(ANY, spaces.Discrete(2))
        masked = spec.actions[0].model_copy(update={"masked": True})
        super().__init__(
            spec.model_copy(update={"seats": 2, "actions": (masked,), "reward_terms": ("win", "time")}), 1
        )
        self.masks["action"][0, :, 0] = np.eye(2)

    def reset(self, seeds):
        self.acting[0] = True, False

    def step(self, actions):
        mover = int(self.acting[0].argmax())
        assert actions["action"][0, mover] == mover
        self.rewards[0] = [[-mover, 0.25], [mover, 0.25]]
        self.terminated[0] = self.over[0] = mover == 1
        self.acting[0] = ~self.acting[0]


def test_a_reward_from_the_other_seats_turn_is_kept():
    env = Turns()
    found = unrolls(env.spec, record(env, ticks=4)[0])
    assert [unroll["reward"][0].tolist() for unroll in found] == [[-1, 0.5], [1, 0.25]] * 2
    assert [unroll["kind"].tolist() for unroll in found] == [[STEP, TERMINAL]] * 4
    assert found[1]["mask of action"][0].tolist() == [[False, True]]


def test_an_empty_mask_is_a_named_error():
    env = Turns()
    env.masks["action"][0, 0] = False
    with pytest.raises(InputError, match="mask of action leaves an acting seat no legal action"):
        record(env, ticks=1)


def test_evaluation_counts_the_first_episodes_to_start():
    env = adapt("list", [lambda: Counter(1), lambda: Counter(50)])
    env.reset(seeds := np.random.SeedSequence(0))
    lineup = Lineup(config_of(), None, env, ["random"], {0: RandomActor(env.spec, seeds)})
    assert play_episodes(lineup, 4).lengths.ravel().tolist() == [1, 50, 1, 1]


def test_an_id_with_a_vector_env_uses_it():
    assert isinstance(make_env(config_of(), 2), GymnasiumVector)
    assert isinstance(make_env(config_of(rollout__native_vector=False), 2), GymnasiumList)


def test_atari_has_the_standard_frames_and_true_scores():
    env = make_env(config_of("ALE/SpaceInvaders-v5", game_args={"max_num_frames_per_episode": 1200}), 1)
    assert (env.spec.observations[0].shape, env.spec.observations[0].dtype) == ((4, 84, 84), "uint8")
    first = unrolls(env.spec, record(env, ticks=310, length=400)[0])[0]
    assert 290 <= len(first) <= 302 and first["kind"][-1] == BOOTSTRAP
    assert first["reward"].max() >= 5
    np.testing.assert_array_equal(first["observation"][1:, 2], first["observation"][:-1, 3])
