"""Lux's codec, and its export."""

import ast
import gzip
import json
import random
from pathlib import Path

import numpy as np
import pytest
import torch

import sparring
from benchmarks.lux_match import play
from benchmarks.lux_official import OfficialEngine, official_folder
from sparring.arena.lineup import open_lineup
from sparring.config.layers import merge
from sparring.data.turn import Turn
from sparring.games.lux import game
from sparring.games.lux.codec import Codec
from sparring.games.lux.commands import write_commands
from sparring.games.lux.env import Lux
from sparring.games.lux.features import BOARD_LEAF, UNTIL_NIGHT
from sparring.games.lux.orders import ACTIONS, CITY_LEAF, WORKER_ACTIONS, WORKER_LEAF
from sparring.training.trainer import Trainer
from tests import lux_oracle as oracle
from tests.playing import scramble
from tests.test_lux import EPISODES, needs_node, staged

# Three tiles and room for one more unit; two workers with a free cell between them.
CROWDED = staged(
    "rp 0 199",
    "r wood 5 1 300",
    "u 0 0 u_1 3 1 0 100 0 0",
    "u 0 0 u_2 5 1 0 40 0 0",
    "u 0 1 u_3 9 9 0 0 0 0",
    "c 0 c_1 0 49",
    *(f"ct 0 c_1 {x} 7 0" for x in range(3)),
)


def resolved(observation, workers, cities=()):
    """Each dict gives the weights of some actions, by cell. Other legal ones get next to none."""
    _, masks = (codec := Codec()).encode(observation)
    weights = {name: mask[0] * 1e-6 for name, mask in masks.items()}
    for name, cells in ((WORKER_LEAF, workers), (CITY_LEAF, dict(cities))):
        weights[name][:, 0] = 1e-3
        for (x, y), own in cells.items():
            for action, weight in own.items():
                weights[name][12 * y + x, ACTIONS[name].index(action)] = weight
    with np.errstate(divide="ignore"):
        return codec.resolve({name: np.log(each) for name, each in weights.items()})


def test_the_surer_of_two_workers_gets_the_cell_and_the_other_its_next_choice():
    left, right = {"east": 0.6, "build city": 0.3}, {"west": 0.7, "south": 0.2}
    assert resolved(CROWDED, {(3, 1): left, (5, 1): right}) == ["bcity u_1", "m u_2 w"]
    assert resolved(CROWDED, {(3, 1): left, (5, 1): right | {"west": 0.5}}) == ["m u_1 e", "m u_2 s"]


def test_a_worker_that_stays_keeps_its_cell_but_one_that_leaves_frees_it():
    pair = staged("u 0 0 u_1 3 1 0 0 0 0", "u 0 0 u_2 4 1 0 0 0 0")
    eager = {"east": 0.9, "north": 0.05}
    assert resolved(pair, {(3, 1): eager, (4, 1): {"wait": 0.4}}) == ["m u_1 n"]
    assert resolved(pair, {(3, 1): eager, (4, 1): {"west": 0.4}}) == ["m u_1 e", "m u_2 w"]


def test_the_surest_tiles_get_the_last_unit_and_the_last_research_point():
    wishes = [(0.5, 0.3), (0.55, 0.4), (0.8, 0.1)]
    cities = {(x, 7): {"build worker": build, "research": study} for x, (build, study) in enumerate(wishes)}
    assert resolved(CROWDED, {}, cities) == ["r 1 7", "bw 2 7"]


def test_labels_mean_the_commands_and_are_absent_where_nothing_can_act():
    (codec := Codec(board=16)).encode(CROWDED)
    labels = codec.label(["dc 1 1", "bcity u_1", "bcity u_2", "m u_3 n", "bw 0 7", "r 2 7"])
    found = {
        name: {int(at): int(each[0, at]) for at in np.flatnonzero(each >= 0)} for name, each in labels.items()
    }
    assert list(found.values()) == [
        {19: WORKER_ACTIONS.index("build city"), 21: 0},
        {},
        {112: 1, 113: 0, 114: 3},
    ]
    with pytest.raises(ValueError, match=r"16×16 does not fit game_args.board=12"):
        Codec().encode(CROWDED | {"width": 16, "height": 16})


@pytest.mark.parametrize("path", EPISODES[:1], ids=lambda path: path.name)
def test_the_labels_of_a_ladder_episode_are_legal_and_decode_to_its_commands(path):
    steps, codec, kept, moves = json.loads(gzip.decompress(path.read_bytes()))["steps"], Codec(board=32), 0, 0
    for step, following in zip(steps[:120:3], steps[1::3], strict=False):
        _, masks = codec.encode(step[0]["observation"] | {"player": 1})
        labels = {name: np.maximum(each, 0) for name, each in codec.label(following[1]["action"]).items()}
        assert all(np.take_along_axis(masks[name], labels[name][..., None], 2).all() for name in ACTIONS)
        commands = {command for command in codec.decode(labels) if not command.startswith("t ")}
        recorded = [command for command in following[1]["action"] if not command.endswith(" c")]
        kept, moves = kept + len(commands & {*recorded}), moves + len(recorded)
    assert kept > 0.8 * moves > 50


def midgame(board, size):
    env = Lux(1, board=board, sizes=[size])
    env.reset(seeds := np.random.SeedSequence(1))
    bot, chance = game.bots["builder"](env, seeds), random.Random(0)
    for _ in range(28):
        env.step(oracle.random_actions(env, bot, chance, 0.1))
    return env


def test_the_codec_sees_what_training_sees():
    env = midgame(16, 12)
    for seat in range(2):
        observations, masks = Codec(board=16).encode(game.kaggle.observe(env, seat))
        for ours, theirs in ((observations, env.observations), (masks, env.masks)):
            assert all((ours[name][0] == theirs[name][0, seat]).all() for name in theirs)


def moved(observation, place):
    """The observation of a map whose cells have gone to `place(x, y)`."""
    lines = []
    for words in map(str.split, observation["updates"]):
        if at := {"r": 2, "u": 4, "ct": 3, "ccd": 1}.get(words[0]):
            words[at : at + 2] = map(str, place(*map(int, words[at : at + 2])))
        lines.append(" ".join(words))
    return observation | {"updates": lines}


def test_each_symmetry_shows_a_turned_map_and_turns_its_actions_back():
    observation, codec = game.kaggle.observe(midgame(16, 12), 0), Codec(board=16)
    observation["updates"] += ["u 0 0 u_98 0 5 0 10 5 1", "u 1 0 u_99 0 6 0 0 3 0"]
    observations, masks = codec.encode(observation)
    assert masks[WORKER_LEAF][..., 5:17].any()
    flips = [lambda x, y: (11 - x, 11 - y), lambda x, y: (11 - x, y), lambda x, y: (x, 11 - y)]
    places = [*flips, *(lambda x, y, flip=flip: flip(x, y)[::-1] for flip in flips), lambda x, y: (y, x)]
    for (view, restore), place in zip(codec.symmetries(observations, masks), places, strict=True):
        expected, turned_masks = Codec(board=16).encode(moved(observation, place))
        assert all((view[name] == expected[name]).all() for name in expected)
        assert (view[BOARD_LEAF] != observations[BOARD_LEAF]).any()
        restored = restore({name: mask[0] for name, mask in turned_masks.items()})
        assert all((restored[name] == masks[name][0]).all() for name in masks)


def policy_file(folder):
    trainer = Trainer(
        merge(game.preset, {"game": "lux", "net.board_filters": 8, "learner.average": 1}), game.describe()
    )
    policy, env = scramble(trainer.roles[""].policy, size=0.1), midgame(12, 12)
    policy.observe({name: torch.from_numpy(each[0]) for name, each in env.observations.items()})
    (file := folder / "policy.safetensors").write_bytes(trainer.checkpoint(0).policy_only().encode())
    return file


@needs_node
def test_the_export_of_a_small_boards_policy_plays_legally_on_the_largest_map(tmp_path):
    agent = Path(sparring.export(policy_file(tmp_path), "kaggle", tmp_path / "main.py", episodes=1)["file"])
    ast.parse(agent.read_text(), feature_version=(3, 7))
    names, checked = {}, 0
    exec(agent.read_text(), names)
    with OfficialEngine() as engine:
        env = oracle.loaded(observation := engine.start(32, 0))
        for _ in range(25):
            commands = [names["agent"](observation | {"player": team}) for team in range(2)]
            for team, own in enumerate(commands):
                env.command(team, own)
                assert write_commands(env.positions[0], team) == own  # None was refused.
                checked += len(own)
            env.step(oracle.waiting(env))
            oracle.assert_shows(env, observation := engine.play(commands))
        assert checked > 4
        rival = official_folder() / "test_agents" / "python" / "simple_agent.py"
        assert play(engine, [agent, rival], 12, 0)[0][1] != [0, 0]


@pytest.mark.parametrize("greedy", [True, False])
def test_only_greedy_play_settles_conflicts_as_the_export_does(tmp_path, greedy):
    """Two workers make for the corner, and three tiles would build the one unit that is allowed."""
    trainer = Trainer(merge(game.preset, {"game": "lux", "learner.average": 1}), game.describe())
    heads = trainer.roles[""].policy.heads.named
    for name, liked in ((WORKER_LEAF, {"east": 9, "south": 5}), (CITY_LEAF, {"build worker": 9})):
        for action, logit in liked.items():
            heads[name].bias.data[ACTIONS[name].index(action) - len(ACTIONS[name])] = logit
    (file := tmp_path / "policy.safetensors").write_bytes(trainer.checkpoint(0).policy_only().encode())
    blocked = staged(
        *("u 0 0 u_1 10 11 0 0 0 0", "u 0 0 u_2 11 10 0 0 0 0", "u 0 1 u_3 9 9 0 0 0 0", "c 0 c_1 0 49"),
        *(f"ct 0 c_1 {x} 7 0" for x in range(3)),
    )
    with open_lineup(file, (), game=None, settings={}, seed=0, greedy=greedy, games=1) as lineup:
        lineup.env.load(0, blocked)
        parts = (
            {n: a[0, :1] for n, a in part.items()} for part in (lineup.env.observations, lineup.env.masks)
        )
        actions = lineup.actors[0].decide(Turn("", np.zeros(1, int), np.ones(1, bool), *parts)).actions
    (codec := Codec()).encode(blocked)
    settled, drawn = ["m u_1 e", "bw 0 7"], ["m u_1 e", "m u_2 s", "bw 0 7", "bw 1 7", "bw 2 7"]
    assert codec.decode(actions) == (settled if greedy else drawn)


def test_a_policy_plays_on_a_larger_board_against_kaggles_own_agent(tmp_path):
    rival = official_folder() / "test_agents" / "python" / "simple_agent.py"
    settings = {"game_args.board": 24, "game_args.sizes": [16]}
    result = sparring.evaluate(policy_file(tmp_path), against=rival, settings=settings, episodes=2)
    assert result["length_mean"] > 30


def test_a_loaded_policy_plays_the_pettingzoo_env(tmp_path):
    policy, env = sparring.load(policy_file(tmp_path)), sparring.make("lux")
    observations, infos = env.reset(seed=0)
    masks = {agent: infos[agent]["action_mask"] for agent in env.agents}
    moves = {agent: policy.act(observations[agent], mask=masks[agent])[0] for agent in env.agents}
    assert all(env.action_space(agent).contains(move) for agent, move in moves.items())
    assert env.step(moves)[0]["player_0"]["facts"][UNTIL_NIGHT] == 29


def test_an_answer_that_is_no_list_of_commands_is_invalid():
    env = oracle.loaded(CROWDED)
    assert game.kaggle.act(env, 0, "m u_1 n") is game.kaggle.act(env, 0, [3]) is None
    assert not any(each.any() for each in game.kaggle.act(env, 0, None).values())
