import gzip
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import kaggle_environments
import numpy as np
import pytest

from sparring.data.turn import Turn
from sparring.errors import InputError
from sparring.games.geese import game
from sparring.games.geese.codec import Codec
from sparring.games.geese.features import ACTION_LEAF, BACK, DIRECTIONS, NEIGHBOURS, WINDOW_LEAF
from tests import geese_oracle as oracle

EPISODES = sorted((Path(__file__).parents[2] / "shared" / "episodes").glob("geese-*.json.gz"))
# `wild` also turns back and runs into bodies; `legal` keeps to the masks.
TABLES = [
    ("wild",) * 4,
    ("legal",) * 4,
    ("greedy",) * 4,
    ("careful",) * 4,
    ("rammer", "careful", "greedy", "legal"),
]


def start(games, seed=0, **game_args):
    env = game.make_batch(games, **game_args)
    env.reset(np.random.SeedSequence(seed))
    env.restarts = False
    return env


def play(env, table, seed=0):
    """Yields each step's [N, 4] actions before it is made, until no seat acts."""
    rng = np.random.default_rng(seed)
    bots = {name: make(env, np.random.SeedSequence(seed)) for name, make in game.bots.items()}
    while env.acting.any():
        actions = rng.integers(4, size=env.acting.shape)
        for seat, name in enumerate(table):
            seats = np.flatnonzero(env.acting[:, seat]) * 4 + seat
            if name in bots:
                turn = Turn("", seats, env.heading.take(seats) < 0, {}, {})
                actions.put(seats, bots[name].decide(turn).actions[ACTION_LEAF])
            elif name == "legal":
                actions[:, seat] = (
                    (1 + rng.random((env.games, 4))) * env.masks[ACTION_LEAF][:, seat, 0]
                ).argmax(1)
        yield actions
        env.step({ACTION_LEAF: actions})


def directions_of(env, actions):
    return env.to_directions(np.arange(actions.size).reshape(actions.shape), actions)


def compare_with_official(table, episodes, seed):
    env = start(episodes, seed)
    running = {index: oracle.OfficialGame(env.scene(index)) for index in range(episodes)}
    returns, steps = np.zeros((episodes, 4)), play(env, table, seed)
    actions = next(steps)
    while running:
        directions, acted = directions_of(env, actions).tolist(), env.acting.copy()
        actions = next(steps, None)
        returns += env.rewards[..., 0]
        assert (env.terminated == acted & ~env.acting).all()
        assert (env.over == acted.any(1) & ~env.acting.any(1)).all()
        for index, official in list(running.items()):
            scene = env.scene(index)
            official.step(directions[index], scene["food"])
            assert scene | {"food": sorted(scene["food"])} == official.scene
            assert env.acting[index].tolist() == official.active
            if env.over[index]:
                assert env.ranks[index].tolist() == oracle.ranks_of(official.rewards)
                del running[index]
    assert np.allclose(returns, np.sign(env.ranks[:, None] - env.ranks[..., None]).sum(2) / 3)


@pytest.mark.parametrize("table", TABLES, ids="-".join)
def test_the_engine_agrees_with_the_official_one(table):
    compare_with_official(table, 40, seed=0)


@pytest.mark.learning
@pytest.mark.parametrize("table", TABLES, ids="-".join)
def test_the_engine_agrees_over_ten_thousand_episodes(table):
    compare_with_official(table, 10_000 // len(TABLES), seed=1)


def test_an_episode_lasts_as_long_as_on_kaggle():
    env = start(32)
    for _ in play(env, ("careful",) * 4):
        pass
    official = kaggle_environments.make("hungry_geese", {"hunger_rate": 1000, "min_food": 1})
    official.reset(2)
    official.state[0].observation.update(geese=[[0], [11]], food=[76])
    while not official.done:
        official.step(["EAST", "EAST"])
    assert max(env.scene(index)["step"] for index in range(32)) == official.state[0].observation.step


@pytest.mark.skipif(not EPISODES, reason="no ladder episode is at hand")
def test_a_ladder_episode_is_reproduced():
    episode = json.loads(gzip.decompress(EPISODES[0].read_bytes()))
    first, *steps = episode["steps"]
    env = start(1)
    position, scene = env.positions[0], first[0]["observation"]
    crowd = env._ledgers[0]["crowd"]
    position["geese"][:, :1], crowd[:] = scene["geese"], np.isin(np.arange(77), scene["geese"])
    for agents in steps:
        position["food"] = scene["food"]
        directions = [DIRECTIONS.index(agent["action"] or "NORTH") for agent in agents]
        env.step({ACTION_LEAF: env.to_actions(np.arange(4), np.array(directions))[None]})
        scene = agents[0]["observation"]
        assert env.scene(0)["geese"] == scene["geese"]
        assert env.acting[0].tolist() == [agent["status"] == "ACTIVE" for agent in agents]
    assert env.ranks[0].tolist() == oracle.ranks_of(episode["rewards"])


def test_food_falls_on_every_empty_cell_alike():
    env, counts, expected = start(500), np.zeros(77), np.zeros(77)
    before = env.positions["food"].copy()
    for _ in play(env, ("greedy",) * 4):
        for index, item in np.argwhere(env.positions["food"] != before):
            # Counted from the head of the goose that ate, around which the empty cells are far from even.
            scene, origin = env.scene(index), before[index, item]
            empty = set(range(77)).difference(*scene["geese"], [scene["food"][1 - item]])
            expected[(np.array(list(empty)) - origin) % 77] += 1 / len(empty)
            counts[(scene["food"][item] - origin) % 77] += 1
        before = env.positions["food"].copy()
    assert counts.sum() > 5000
    # The 99.9th percentile of chi-squared with 75 degrees of freedom is 119.
    assert ((counts - expected)[1:] ** 2 / expected[1:]).sum() < 119


def test_games_restart_in_the_step_that_ends_them_and_do_not_affect_each_other():
    few, many = start(2), start(5)
    few.restarts = many.restarts = True
    ended = 0
    for actions in np.random.default_rng(0).integers(4, size=(100, 5, 4)):
        few.step({ACTION_LEAF: actions[:2]})
        many.step({ACTION_LEAF: actions})
        assert few.scene(1) == many.scene(1) != many.scene(2)
        assert many.acting[many.over].all() and (many.heading[many.over] == -1).all()
        assert (many.positions["step"][many.over] == 0).all()
        ended += many.over.sum()
    assert ended > 10


def test_greedy_is_the_official_agent():
    env, lots = start(60), Counter()
    for actions in play(env, ("greedy",) * 4):
        directions = directions_of(env, actions)
        for index, seat in np.argwhere(env.acting).tolist():
            expected = oracle.greedy_direction(env.scene(index), seat, env.heading[index, seat])
            if expected is None:
                lots[directions[index, seat]] += 1
            else:
                assert directions[index, seat] == expected
    assert len(lots) == 4 and min(lots.values()) > lots.total() / 8


@pytest.mark.parametrize(("bot", "least"), [("careful", 0.9), ("rammer", 0.6)])
def test_the_other_bots_beat_greedy(bot, least):
    env = start(300)
    for _ in play(env, (bot, "greedy", "greedy", "greedy")):
        pass
    assert (np.sign(env.ranks[:, 1:] - env.ranks[:, :1]).mean() + 1) / 2 > least


def test_the_rammer_meets_heads_more_often_than_careful():
    def meetings(bot):
        env, count = start(200), 0
        for actions in play(env, (bot, "careful", "careful", "careful")):
            cells = NEIGHBOURS[env.positions["geese"][..., 0], directions_of(env, actions)]
            count += ((cells[:, 1:] == cells[:, :1]) & env.acting[:, 1:] & env.acting[:, :1]).sum()
        return count

    assert meetings("rammer") > 2 * meetings("careful")


@pytest.mark.parametrize("view", ["diamond", "board"])
def test_the_codec_alone_sees_what_the_env_shows(view):
    codecs = [game.kaggle.make_codec({"view": view}) for _ in range(4)]
    for seed, table in enumerate(TABLES[1:]):  # The same codecs go on to the next episode.
        env = start(1, seed, view=view)
        for actions in play(env, table):
            scene = env.scene(0)
            if not env.acting[0, seed]:
                break
            observations, masks = codecs[seed].encode({**scene, "food": scene["food"][::-1], "index": seed})
            assert observations.keys() == env.observations.keys()
            for name, array in (observations | masks).items():
                np.testing.assert_array_equal(
                    array, (env.observations | env.masks)[name][:, seed], strict=True
                )
            decoded = codecs[seed].decode({ACTION_LEAF: actions[:, seed, None]})
            assert decoded == DIRECTIONS[directions_of(env, actions)[0, seed]]


def test_the_codec_starts_afresh_at_step_0():
    opening = {"step": 0, "geese": [[0], [20], [40], [60]], "food": [5, 6], "index": 0}
    used = Codec()
    used.encode(opening)
    _, masks = used.encode({**opening, "step": 1, "geese": [[10], [21], [41], [61]]})
    assert used.decode({ACTION_LEAF: np.array([[0]])}) == "WEST" and not masks[ACTION_LEAF][0, 0, BACK]
    np.testing.assert_equal(used.encode(opening), Codec().encode(opening))


def test_floods_and_masks_agree_with_a_literal_search():
    env, trapped = start(3), 0
    for _ in play(env, ("careful", "careful", "careful", "legal")):
        for index, seat in np.argwhere(env.acting).tolist():
            scene, headings = env.scene(index), env.heading[index].tolist()
            cells = NEIGHBOURS[scene["geese"][seat][0], env.directions[index, seat]].tolist()
            opened = oracle.open_cells(scene, seat, headings[seat])
            legal = [cell in opened or not opened for cell in cells]
            legal[BACK] = scene["step"] == 0
            assert env.masks[ACTION_LEAF][index, seat, 0].tolist() == legal
            for move, cell in enumerate(cells[:BACK] + cells[BACK + 1 :]):
                if cell in opened and scene["step"] % 3 == index:
                    expected = oracle.flood_facts(scene, headings, seat, cell)
                    assert {name: env.facts[index, seat][name][move] for name in expected} == expected
                    trapped += expected["room"] < 5
    assert trapped


def test_masks_are_never_empty():
    env, cornered = start(200), 0
    for _ in play(env, ("legal", "careful", "rammer", "careful")):
        assert env.masks[ACTION_LEAF].any(-1).all()
        cornered += (env.facts["options"][env.acting] == 0).sum()
    assert cornered


@pytest.mark.parametrize("view", ["diamond", "board"])
def test_a_goose_sees_the_same_on_a_board_that_is_shifted_and_flipped(view):
    def see(move):
        geese = [[13, 12, 23], [37, 48], [4, 5, 6, 7], []]
        scene = {"geese": [[move(cell) for cell in goose] for goose in geese], "food": [move(14), move(49)]}
        return Codec(view).encode({**scene, "step": 50, "index": 0})

    usual = see(lambda cell: cell)
    assert usual[0][WINDOW_LEAF].any()
    for down, across in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        cells = (down * (np.arange(77) // 11) + 3) % 7 * 11 + (across * np.arange(77) + 8) % 11
        np.testing.assert_equal(see(cells.item), usual)


def test_only_the_board_view_has_three_axes():
    shapes = [game.describe(**game_args).observations[1].shape for game_args in ({}, {"view": "board"})]
    assert len(shapes[0]) == 2 and shapes[1][:-1] == (7, 11)


@pytest.mark.parametrize("game_args", [{"view": "bird"}, {"view": ["board"]}, {"rows": 9}])
def test_wrong_game_args_are_refused(game_args):
    for factory in (game.describe, lambda **given: game.make_batch(1, **given)):
        with pytest.raises(InputError, match=f"game_args.{next(iter(game_args))}"):
            factory(**game_args)


def test_describing_the_game_loads_no_engine():
    code = "import sys; from sparring.games.geese import game; game.describe()"
    code += "; print(*{'torch', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


def test_a_replays_action_names_are_the_compass_directions():
    env = game.make_batch(8)
    env.reset(np.random.SeedSequence(0))
    for seat in range(32):
        names = env.action_names("action", seat)
        assert list(names.values()) == ["north", "east", "south", "west"]
        assert env.to_directions(seat, np.array(list(names))).tolist() == [0, 1, 2, 3]
