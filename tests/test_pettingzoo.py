"""PettingZoo envs as BatchEnvs and back: seats, masks, results, roles and teams."""

import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium import spaces
from pettingzoo.test import parallel_api_test, parallel_seed_test

from sparring.config.layers import merge
from sparring.data.layout import BOOTSTRAP, STEP, TERMINAL
from sparring.data.spaces import describe
from sparring.envs import random_play
from sparring.envs.as_pettingzoo import make
from sparring.envs.find import make_env, names_code
from sparring.envs.gymnasium_list import GymnasiumList
from sparring.envs.masks import pad_mask, unpad_mask
from sparring.envs.presets import probe
from sparring.errors import InputError
from tests import games
from tests.playing import record, unrolls
from tests.seat_games import ANY, named

TICTACTOE = "classic/tictactoe-v3"
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def config_of(game, seats=None, **game_args):
    return merge({"game": game, "game_args": game_args, "seats": seats})


def started(game, games=1, watching=False, **game_args):
    env = make_env(config_of(game, **game_args), games, watching)
    env.reset(np.random.SeedSequence(0))
    return env


def move(env, action=0):
    env.step({leaf.name: np.full((env.games, env.spec.seats), action) for leaf in env.spec.actions})


class Diary:
    """For each episode, what each seat saw, could do and earned, and how it ended. Also picks the moves."""

    def __init__(self, seed):
        self.episodes, self.seats, self.seed = [], {}, seed

    def of(self, seat):
        return self.seats.setdefault(seat, {"decisions": [], "rewards": [0], "end": None})

    def decide(self, seat, observation, mask):
        entry, legal = self.of(seat), np.flatnonzero(mask)
        entry["decisions"].append((np.asarray(observation).tolist(), legal.tolist()))
        if len(entry["decisions"]) > 1:  # What came before the first decision counts with it.
            entry["rewards"].append(0)
        place = (self.seed, len(self.episodes), seat, len(entry["decisions"]))
        return legal[hash(place) % len(legal)]

    def pay(self, seat, reward):
        if reward:
            self.of(seat)["rewards"][-1] += reward

    def end(self, seat, final=None):
        if seat in self.seats:
            assert self.seats[seat]["end"] is None
            self.seats[seat]["end"] = "terminated" if final is None else np.asarray(final).tolist()

    def turn_page(self):
        self.episodes.append(self.seats)
        self.seats = {}


def seen(observation):
    return observation["observation"] if isinstance(observation, dict) else observation


def decide(diary, env, agent, observation, info):
    place = observation if isinstance(observation, dict) else info
    mask = place.get("action_mask", np.ones(env.action_space(agent).n))
    return diary.decide(env.possible_agents.index(agent), seen(observation), mask)


def play_as_documented(env, seed, episodes):
    """The loops of PettingZoo's own documentation, with all its wrappers."""
    diary, seat_of = Diary(seed), env.possible_agents.index
    for episode in range(episodes):
        first = env.reset(seed=None if episode else seed)
        if isinstance(env, pettingzoo.AECEnv):
            for agent in env.agent_iter():
                observation, reward, terminated, truncated, info = env.last()
                diary.pay(seat_of(agent), reward)
                if terminated or truncated:
                    diary.end(seat_of(agent), None if terminated else seen(observation))
                env.step(None if terminated or truncated else decide(diary, env, agent, observation, info))
        else:
            observations, infos = first
            while env.agents:
                actions = {a: decide(diary, env, a, observations[a], infos[a]) for a in env.agents}
                observations, rewards, terminations, truncations, infos = env.step(actions)
                for agent, reward in rewards.items():
                    diary.pay(seat_of(agent), reward)
                    if terminations[agent] or truncations[agent]:
                        diary.end(seat_of(agent), None if terminations[agent] else seen(observations[agent]))
        diary.turn_page()
    return diary.episodes


def play_as_batch(env, seeds, episodes):
    diaries, roles = [Diary(seed) for seed in seeds], env.spec.by_role()
    leaves = [(roles[role].observations[0].name, roles[role].actions[0]) for role in env.spec.seat_roles]
    actions = np.zeros((env.games, env.spec.seats), int)
    endings = np.zeros_like(actions)
    while any(len(diary.episodes) < episodes for diary in diaries):
        actions.fill(99)
        for game, seat in np.argwhere(env.acting).tolist():
            name, action = leaves[seat]
            mask = env.masks[action.name][game, seat, 0] if action.masked else np.ones(action.sizes)
            actions[game, seat] = diaries[game].decide(seat, env.observations[name][game, seat], mask)
        env.step({leaf.name: actions for leaf in env.spec.actions})
        endings += env.terminated | env.truncated
        for game, diary in enumerate(diaries):
            for seat, (name, _) in enumerate(leaves):
                diary.pay(seat, env.rewards[game, seat, 0])
                if env.terminated[game, seat]:
                    diary.end(seat)
                elif env.truncated[game, seat]:
                    diary.end(seat, env.final_observations[name][game, seat])
            if env.over[game]:
                diary.turn_page()
                assert (endings[game] == len(diary.episodes)).all()
    return [diary.episodes[:episodes] for diary in diaries]


@pytest.mark.parametrize(
    ("game", "game_args"),
    [
        (TICTACTOE, {}),
        ("pettingzoo.classic.connect_four_v3:env", {}),
        ("classic/rps_v2", {"max_cycles": 3}),
        ("pettingzoo.classic.rps_v2:env", {"max_cycles": 3}),
        ("mpe/simple_tag-v4", {"max_cycles": 3}),
        ("mpe2.simple_speaker_listener_v4:env", {"max_cycles": 3}),
        *((named(name), {}) for name in ("Staggered", "Crowd", "crowd_in_turns", "Brawl", "Mirrored")),
    ],
)
def test_seats_see_and_earn_what_they_do_in_the_documented_loop(game, game_args):
    seeds = np.random.SeedSequence(0).generate_state(2).tolist()
    expected = [play_as_documented(make(game, **game_args), seed, 12) for seed in seeds]
    assert play_as_batch(started(game, 2, **game_args), seeds, 12) == expected


def test_an_env_that_skips_the_last_turns_loses_no_reward():
    tidy, abrupt = (
        play_as_batch(started(named("Brawl"), abrupt=abrupt), [0], 20) for abrupt in (False, True)
    )
    assert any(seat["end"] == [8] for episode in tidy[0] for seat in episode.values())
    assert abrupt == tidy


def test_the_losers_last_step_has_the_reward_from_the_winners_move():
    env = started(TICTACTOE)
    found = unrolls(env.spec, record(env, ticks=200)[0])
    last_rewards = [unroll["reward"][-2, 0] for unroll in found if unroll["kind"][-1] == TERMINAL]
    assert set(zip(last_rewards[::2], last_rewards[1::2], strict=True)) == {(1, -1), (-1, 1), (0, 0)}


def test_seats_end_at_different_times_and_only_the_truncated_one_bootstraps():
    env = started(named("Staggered"))
    died, truncated = unrolls(env.spec, record(env, ticks=5, length=16)[0])
    assert died["kind"].tolist() == [STEP] * 2 + [TERMINAL]
    assert truncated["kind"].tolist() == [STEP] * 5 + [BOOTSTRAP]
    assert truncated["observation"].ravel().tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("key", "results", "order"),
    [
        ("rank", [2, 1], 1),
        ("outcome", [2, 1], -1),
        ("outcome", ["loss", "win"], 1),
        ("outcome", ["win", "draw"], -1),
        ("outcome", ["draw", "draw"], 0),
    ],
)
def test_a_result_is_kept_from_a_seats_end_to_the_games(key, results, order):
    env = started(named("Staggered"), key=key, results=results)
    for _ in range(5):
        move(env)
    assert env.over[0] and np.sign(env.ranks[0, 0] - env.ranks[0, 1]) == order


def test_an_outcome_that_means_something_else_leaves_it_to_the_returns():
    env = started(named("Staggered"), key="outcome", results=["eaten", "bored"])
    with pytest.warns(UserWarning, match="the returns decide"):
        for _ in range(5):
            move(env)
    assert np.isnan(env.ranks).all()


def test_a_mask_in_the_observation_is_no_input():
    spec = started(TICTACTOE).spec
    assert [leaf.name for leaf in spec.observations] == ["observation['observation']"]
    assert spec.actions[0].masked and spec.roles == () and spec.names == ("player_1", "player_2")


@pytest.mark.parametrize("mask", [[[0, 1], [1, 0, 1]], [0, 1, 1, 0, 1]])
def test_several_choices_have_a_mask_each(mask):
    assert started(named("Units"), mask=mask).masks["action"][0, 1].tolist() == [[0, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize(
    ("space", "mask"),
    [
        (spaces.Discrete(3, start=-1), np.int8([1, 0, 1])),
        (spaces.MultiDiscrete([[2], [3]]), ((np.int8([0, 1]),), (np.int8([1, 1, 0]),))),
        (spaces.MultiBinary(3), np.int8([0, 1, 2])),
    ],
)
def test_a_mask_allows_what_gymnasium_samples_under_it(space, mask):
    leaf, space = describe(ANY, space).actions[0], copy.deepcopy(space)
    space.seed(0)
    sampled = np.zeros(leaf.mask_shape, bool)
    for _ in range(50):
        sampled[np.arange(leaf.elements), np.ravel(space.sample(mask)) - leaf.starts] = True
    assert pad_mask(leaf, mask).tolist() == sampled.tolist()
    assert pad_mask(leaf, unpad_mask(leaf, sampled)).tolist() == sampled.tolist()


def test_a_gymnasium_envs_masks_follow_its_state():
    env, taxi, masks = started("Taxi-v4", max_episode_steps=7), gymnasium.make("Taxi-v4").unwrapped, set()
    for tick in range(30):
        masks.add(mask := tuple(env.masks["action"].ravel()))
        assert mask == tuple(taxi.action_mask(env.observations["observation"].item()))
        move(env, tick % 4)
    assert len(masks) > 2


def test_a_mask_that_was_missing_at_reset_is_not_silently_ignored():
    class Late(games.Counter):
        def step(self, action):
            return *super().step(action)[:4], {"action_mask": np.int8([1, 0])}

    (env := GymnasiumList([Late()])).reset(np.random.SeedSequence(0))
    with pytest.raises(InputError, match="had none at reset"):
        move(env)


@pytest.mark.parametrize(
    ("sizes", "given", "roles", "teams"),
    [
        ({"cat_0": 2, "cat-1": 2, "cat12": 2}, {}, (), (0, 1, 2)),
        ({"cat_0": 2, "dog": 2, "cat_1": 2}, {}, ("cat", "dog", "cat"), (0, 1, 0)),
        ({"cat_0": 2, "cat_1": 3, "cat_2": 2}, {}, ("cat_0", "cat_1", "cat_0"), (0, 1, 0)),
        ({"black": 2, "white": 2}, {"roles": ["x", "x"]}, (), (0, 1)),
        (
            {"p0": 2, "p1": 2, "p2": 2},
            {"roles": list("xyy"), "teams": ["b", "b", 0]},
            tuple("xyy"),
            (0, 0, 1),
        ),
    ],
)
def test_roles_follow_names_and_spaces(monkeypatch, sizes, given, roles, teams):
    monkeypatch.setattr(random_play, "DECISIONS", 100)
    spec, _ = probe(config_of(named("Cast"), given, sizes=sizes))
    assert (spec.roles, spec.teams) == (roles, teams)
    assert [spec.by_role()[role].actions[0].sizes[0] for role in spec.seat_roles] == list(sizes.values())
    assert {leaf.name for leaf in spec.actions} == ({f"{role}.action" for role in roles} or {"action"})


@pytest.mark.parametrize(
    ("game", "game_args", "teams"),
    [
        (TICTACTOE, {}, [0, 1]),
        ("classic/rps-v2", {}, [0, 1]),
        ("mpe/simple_tag-v4", {}, [0, 0, 0, 1]),
        ("mpe2.simple_adversary_v3:env", {}, [0, 1, 1]),
        ("mpe2:mpe/simple_spread-v4", {}, [0, 0, 0]),
        ("mpe2.simple_speaker_listener_v4:parallel_env", {}, [0, 0]),
        ("mpe2.simple_reference_v3:env", {}, [0, 0]),
        (named("Race"), {"prize": 0.01}, [0, 1]),
        (named("race_in_turns"), {}, [0, 1]),
        (named("Race"), {"noise": 0.5, "sides": [1, -1, -1, 1]}, [0, 1, 1, 0]),
        (named("Race"), {"prize": 0}, [0, 0]),
        (named("Race"), {"prize": 0, "ranked": True, "sides": [1, -1, 1]}, [0, 1, 0]),
    ],
)
def test_teams_are_inferred_once_and_then_saved(game, game_args, teams):
    config = config_of(game, **game_args)
    spec, preset = probe(config)
    assert preset["seats.teams"] == teams
    assert make_env(merge(preset, config.model_dump(exclude_unset=True)), 1).spec == spec


def test_a_games_preset_comes_last_and_shapes_its_spec():
    spec, preset = probe(config_of(named("game")))
    assert (spec.teams, preset["learner.lr"], preset["net.activation"]) == ((0, 1, 1), 0.125, "relu")


def test_a_factory_may_return_a_game():
    assert make_env(merge({"game": named("game_with"), "game_args.seats": 5}), 1).spec.seats == 5


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (config_of("tictactoe"), "did you mean classic/tictactoe-v3"),
        (config_of("mpe/simple_tag-v9"), "did you mean mpe/simple_tag-v4"),
        (config_of("gese"), "did you mean geese"),
        (config_of(TICTACTOE, colour=1), "does not take these game_args.*colour"),
        (config_of(TICTACTOE, {"teams": [0]}), "one entry for each of player_1, player_2"),
        (config_of(named("Cast"), {"roles": ["x", "x"]}, sizes={"a": 2, "b": 3}), "their spaces differ"),
        (config_of(named("Cast"), sizes={}), "must list its possible_agents"),
        (config_of(named("Units"), mask=[1, 1, 1]), r"an entry for each value; its sizes are \[2, 3\]"),
        (config_of(named("Units"), mask=[0, 0, 1, 1, 1]), "no legal action"),
        (config_of(named("Stuck")), r"still selects 'p_\d' after its step\(None\)"),
        (config_of("CartPole-v1", {"teams": [0]}), "are for PettingZoo envs"),
        (config_of("geese", {"teams": [0, 0, 1, 1]}), "are for PettingZoo envs"),
    ],
)
def test_wrong_input_is_named(config, message):
    with pytest.raises(InputError, match=message):
        probe(config)


def test_only_names_that_import_something_name_code():
    assert [names_code(name) for name in ("geese", TICTACTOE, "mpe2:mpe/simple-v3")] == [False, False, True]


def test_a_gymnasium_game_loads_nothing_heavy():
    script = (
        "import sys; from sparring.config.layers import merge; from sparring.envs.presets import probe;"
        "probe(merge({'game': 'Taxi-v4'})); print({'pettingzoo', 'torch', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60) == "set()\n"


def test_a_watched_game_stays_as_it_ended():
    env, overs = started(named("Staggered"), watching=True), []
    for _ in range(8):
        move(env)
        overs.append(env.over[0])
    assert np.flatnonzero(overs).tolist() == [4] and not env.acting.any()
    assert (env.scene(0), env.frames_per_s) == ("step 5", 3)


@pytest.mark.parametrize(
    ("game", "size"), [(TICTACTOE, (1000, 1000)), ("CartPole-v1", (400, 600)), ("ALE/Pong-v5", (210, 160))]
)
def test_a_watched_game_has_frames_and_the_same_spec(game, size):
    env = started(game, watching=True)
    assert env.scene(0).shape == (*size, 3) and env.scene(0).any()
    assert env.spec == make_env(config_of(game), 1).spec


def test_an_atari_screen_shows_the_game_that_is_played():
    env = started("ALE/Breakout-v5", watching=True, grayscale=False, img_height=210, img_width=160)
    for action in np.random.default_rng(0).integers(4, size=100):
        move(env, action)
        assert np.array_equal(env.scene(0), env.observations["observation"][0, 0, -1])


def test_a_factory_without_a_render_mode_has_no_scene():
    assert started(named("Race"), watching=True).scene(0) is None


@pytest.mark.filterwarnings("ignore:Agent was given info")  # The ranks of those that died earlier.
@pytest.mark.parametrize("game", ["geese", "Taxi-v4", "Pendulum-v1", games.named("Nested")])
def test_any_game_is_a_parallel_env(game):
    parallel_api_test(env := make(game), 50)
    parallel_seed_test(lambda: make(game), 50)
    observations, _ = env.reset(seed=1)
    assert all(observations[agent] in env.observation_space(agent) for agent in env.agents)


def test_a_shown_game_has_masks_and_ranks_and_refuses_wrong_actions():
    env = make("geese")
    _, infos = env.reset(seed=0)
    with pytest.raises(InputError, match="outside its space"):
        env.step(dict.fromkeys(env.agents, 4))
    deaths, generator = {}, np.random.default_rng(0)
    for tick in range(200):
        if env.agents:
            deaths |= dict.fromkeys(env.agents, tick)
            moves = {a: generator.choice(np.flatnonzero(infos[a]["action_mask"])) for a in env.agents}
            *_, infos = env.step(moves)
    first_dead = min(deaths, key=deaths.get)
    assert deaths[first_dead] < max(deaths.values())
    assert infos[first_dead]["rank"] > min(infos[agent]["rank"] for agent in env.possible_agents)


@pytest.mark.parametrize(
    ("game", "gamma"), [("mpe/simple_tag-v4", 0.96), ("classic/tictactoe-v3", 0.9), (named("Race"), None)]
)
def test_the_discount_fits_a_length_that_random_play_can_tell(game, gamma):
    assert probe(config_of(game))[1].get("learner.gamma") == gamma


@pytest.mark.parametrize(("results", "ranks"), [(["win", None], [0, 1]), ([None, "loss"], [0, 1])])
def test_naming_only_the_winner_or_the_loser_is_enough(results, ranks):
    env = make_env(config_of(named("Staggered"), key="outcome", results=results), 1)
    record(env, ticks=5)
    assert env.over[0] and env.ranks[0].tolist() == ranks


def test_a_seat_that_never_moves_does_not_make_a_cooperative_game_a_contest():
    assert probe(config_of(named("Spare")))[0].seat_teams == (0, 0, 0)


def test_given_teams_spare_the_random_play(monkeypatch):
    monkeypatch.setattr("sparring.envs.presets.play_randomly", lambda env: pytest.fail("it played"))
    assert probe(merge({"game": named("Spare"), "seats.teams": [0, 1, 1]}))[0].seat_teams == (0, 1, 1)
