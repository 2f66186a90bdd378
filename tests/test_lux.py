"""Lux's rules and maps. The oracles are the official engine, and episodes that it played on the ladder."""

import gzip
import json
import os
import random
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import sparring
from benchmarks.lux_official import OfficialEngine
from sparring.games.lux import game
from sparring.games.lux.env import Lux
from sparring.games.lux.features import BOARD_LEAF, FACTS_LEAF, NEAR_HARVEST, NEAR_TILE, REACH
from sparring.games.lux.maps import generate
from sparring.games.lux.position import POSITION, SIDE, SIZES, TURNS
from tests import lux_oracle as oracle

FOLDER = Path(os.environ.get("SPARRING_EPISODES", Path(__file__).parents[2] / "shared" / "episodes"))
EPISODES = sorted(FOLDER.glob("lux-*.json.gz"))
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="the official engine needs node")


def staged(*lines, step=1):
    """An observation of a 12×12 map."""
    counts = {"globalUnitIDCount": 20, "globalCityIDCount": 20}
    return {"step": step, "width": 12, "height": 12, "player": 0, "updates": list(lines), **counts}


def lines_of(env, kind):
    return [line for line in game.kaggle.observe(env, 0)["updates"] if line.startswith(f"{kind} ")]


@pytest.mark.parametrize("path", EPISODES, ids=lambda path: path.name)
def test_every_turn_of_a_ladder_episode_is_reproduced(path):
    episode = json.loads(gzip.decompress(path.read_bytes()))
    first, *later = episode["steps"]
    env = oracle.loaded(first[0]["observation"])
    oracle.assert_shows(env, first[0]["observation"])
    for number, step in enumerate(later):
        assert not env.over[0]
        oracle.obey(env, [seat["action"] or [] for seat in step])
        oracle.assert_shows(env, step[0]["observation"])
        if number % 50 == 49 and not env.over[0]:  # A loaded position goes on alike.
            env.load(0, step[0]["observation"])
    rewards = episode["rewards"]
    if None not in rewards:  # Or an agent failed.
        assert env.over[0]
        assert [game.kaggle.observe(env, seat)["reward"] for seat in range(2)] == rewards
        assert env.ranks[0].tolist() == [rewards[0] < rewards[1], rewards[1] < rewards[0]]


@needs_node
@pytest.mark.parametrize("episodes", [4, pytest.param(200, marks=pytest.mark.long)])
def test_random_play_agrees_with_the_official_engine(episodes):
    events = Counter()
    with OfficialEngine() as engine:
        for seed in range(episodes):
            events += oracle.compare_episode(engine, SIZES[seed // 2 % 4], seed)
    print(dict(events))
    assert min(events[name] for name in ("transfers", "pillaged roads", "cart turns")) >= episodes


def test_swaps_are_legal_and_a_blocked_move_stops_those_behind_it():
    places = [(0, 0), (1, 0), (0, 2), (1, 2), (2, 2)]
    units = [f"u 0 0 u_{number + 1} {x} {y} 0 0 0 0" for number, (x, y) in enumerate(places)]
    env = oracle.loaded(staged(*units, "u 0 1 u_9 9 9 0 0 0 0"))
    oracle.obey(env, [["m u_1 e", "m u_2 w", "m u_3 e", "m u_4 e"], []])
    assert [line.split()[4:6] for line in lines_of(env, "u")[:4]] == [
        ["1", "0"],
        ["0", "0"],
        ["0", "2"],
        ["1", "2"],
    ]


def test_a_remainder_too_small_to_go_round_is_lost():
    env = oracle.loaded(staged("r wood 1 0 31", "u 0 0 u_1 0 0 0 0 0 0", "u 0 1 u_2 2 0 0 0 0 0"))
    oracle.obey(env, [[], []])
    assert [line.split()[7] for line in lines_of(env, "u")] == ["15", "15"]
    assert not lines_of(env, "r")


@pytest.mark.parametrize("size", SIZES)
def test_maps_are_mirrored_varied_and_hold_every_resource(size):
    position, seen, axes = np.zeros(1, POSITION)[0], set(), set()
    for seed in range(20):
        generate(position, size, random.Random(seed))
        cells = position["cells"].reshape(SIDE, SIDE)
        assert cells["amount"][:size, :size].sum() == cells["amount"].sum()
        cells = cells[:size, :size]
        first, second = (np.argwhere(cells["owner"] == team)[0] for team in range(2))
        axes.add(axis := int(first[0] == second[0]))
        assert first[axis] + second[axis] == size - 1
        for name in ("good", "amount"):
            assert (cells[name] == np.flip(cells[name], axis)).all()
        assert set(cells["good"][cells["amount"] > 0]) == {0, 1, 2}
        assert not cells["amount"][cells["owner"] >= 0].any()
        seen.add(cells["amount"].tobytes())
    assert len(seen) == 20
    assert axes == {0, 1}


def test_both_teams_see_the_same_start_in_a_mirror_and_padding_is_empty():
    env = Lux(12, board=16)
    env.reset(np.random.SeedSequence(0))
    assert set(env.positions["width"]) == {12, 16}
    assert (env.observations[FACTS_LEAF][:, 0] == env.observations[FACTS_LEAF][:, 1]).all()
    for size, boards in zip(env.positions["width"], env.observations[BOARD_LEAF], strict=True):
        first, second = boards[:, :size, :size]
        assert any((first == np.flip(second, axis)).all() for axis in range(2))
        assert first[..., 0].all()
        assert boards.sum() == first.sum() + second.sum()


def test_the_terms_add_up_to_what_a_team_has_gained():
    env = oracle.loaded(
        staged("r wood 1 0 400", "u 0 0 u_1 0 0 0 100 0 0", "u 0 1 u_2 9 9 0 0 0 0", step=TURNS - 1)
    )
    oracle.obey(env, [["bcity u_1"], []])  # The new tile takes in 20 wood, and goes dark for want of 3 more.
    np.testing.assert_allclose(env.rewards[0], [[0, 0, -0.05, 0, 0.002], [0, 0, -0.05, 0, 0]])
    env.load(0, staged("u 0 0 u_1 0 0 0 100 0 0", "u 0 1 u_2 9 9 0 0 0 0"))
    env.resign(1)
    oracle.obey(env, [["bcity u_1"], []])
    np.testing.assert_allclose(env.rewards[0], [[1, 0.1, 0, 0, 0], [-1, 0, 0, 0, 0]])
    assert env.terminated.all()


def test_staggered_games_begin_one_after_another():
    env = Lux(TURNS // 2)
    env.reset(np.random.SeedSequence(0))
    env.stagger()
    for _ in range(5):
        env.step(oracle.waiting(env))
    assert env.positions["turn"][:5].tolist() == [5, 3, 1, 0, 0]
    assert env.acting[:, 0].sum() == 3


def test_the_game_keeps_every_convention_and_builder_beats_homebody():
    assert sparring.check("lux", episodes=4)["problems"] == []
    assert sparring.evaluate("builder", against="homebody", game="lux", episodes=8)["win_rate"] >= 0.75


@pytest.mark.parametrize(
    ("game_args", "message"),
    [
        ({"size": 12}, "does not take game_args.size"),
        ({"board": 40}, "from 12 to 32"),
        ({"sizes": [13]}, r"some of \[12, 16, 24, 32\]"),
        ({"sizes": 24}, "needs game_args.board=24"),
    ],
)
def test_wrong_game_args_are_named(game_args, message):
    with pytest.raises(sparring.InputError, match=message):
        game.describe(**game_args)


def test_nearness_falls_by_one_with_each_move_from_the_nearest_tile():
    tiles = [(1, 2), (10, 11)]
    env = oracle.loaded(staged("c 0 c_1 0 46", *(f"ct 0 c_1 {x} {y} 0" for x, y in tiles)))
    y, x = np.mgrid[:12, :12]
    distance = np.min([abs(x - tile[0]) + abs(y - tile[1]) for tile in tiles], 0)
    seen = env.observations[BOARD_LEAF][0, 0]
    assert (seen[..., NEAR_TILE] == np.maximum(REACH - distance, 0)).all()
    assert not seen[..., NEAR_HARVEST].any()
