"""How a user's env declares unit lists, pointers, labels, masks by button and reward terms."""

import copy
import pickle
import re

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from pettingzoo import ParallelEnv
from pettingzoo.utils import parallel_to_aec

import sparring
from examples.skirmish import Skirmish
from sparring import InputError, Label, Pointer, Units
from sparring.config.schema import Config
from sparring.data.spaces import describe, space_of
from sparring.data.spec import GameSpec
from sparring.data.structure import check_structure
from sparring.envs.adapt import adapt
from sparring.envs.masks import pad_mask, part_of_mask, unpad_mask
from sparring.envs.random_play import play_randomly

BUTTON = spaces.Discrete(3, start=-1)
WORLD = spaces.Dict(
    near=Units(4, 2), far=spaces.Dict(seen=Units(40, 40, np.uint8)), clock=spaces.Box(0, 1, (4, 2))
)
MOVES = spaces.Dict(
    press=BUTTON,
    look=Pointer(4, at="near", start=1),
    target=Label(Pointer(44, at=["near", ("far", "seen")]), button="press", used_by=1, mask_by_button=True),
    rest=spaces.Tuple(
        [
            spaces.Discrete(2),
            Label(spaces.Box(-1, 2, (2,)), button=0),
            Label(spaces.MultiDiscrete([2, 3]), button=("press",), used_by=[-1, 1], mask_by_button=True),
        ]
    ),
)


def batch_of(*envs):
    env = adapt(envs, Config(game="game"))
    env.reset(np.random.SeedSequence(0))
    return env


def leaf_at(*path):
    return next(leaf for leaf in describe(WORLD, MOVES).actions if leaf.path == path)


def test_spaces_become_leaves_and_back():
    check_structure(spec := describe(WORLD, MOVES))
    assert [leaf.units for leaf in spec.observations] == [False, True, True] and not spec.has_images
    assert leaf_at("target").points_at == (("near",), ("far", "seen"))
    assert (leaf_at("target").button, leaf_at("target").used) == (("press",), (False, False, True))
    assert (leaf_at("rest", 1).button, leaf_at("rest", 1).used) == (("rest", 0), (True, True))
    assert describe(space_of(spec.observations), space_of(spec.actions)) == spec
    assert GameSpec.model_validate_json(spec.model_dump_json()) == spec
    assert describe(WORLD, spaces.Dict(list(MOVES.items())[::-1])) == spec


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda space: pickle.loads(pickle.dumps(space))])
def test_copies_keep_their_meaning(clone):
    assert describe(clone(WORLD), moves := clone(MOVES)) == describe(WORLD, MOVES)
    assert moves.sample() in MOVES and repr(moves) == repr(MOVES)
    assert isinstance(moves["target"], spaces.Discrete) and isinstance(moves["rest"][1], spaces.Box)


def test_gymnasium_accepts_the_example():
    check_env(Skirmish(), skip_render_check=True)
    wrapped = gymnasium.make(
        gymnasium.envs.registration.EnvSpec("Skirmish-v0", Skirmish, max_episode_steps=9)
    )
    assert batch_of(wrapped).spec == batch_of(Skirmish()).spec
    envs = gymnasium.vector.SyncVectorEnv([Skirmish] * 2)
    assert envs.reset(seed=0)[0]["crowd"].shape == (2, 8, 3)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (
            Label(BUTTON, button="pres"),
            "is action['pres'], which does not exist; name one of action['press']",
        ),
        (Label(BUTTON, button="pair"), "action['pair'], which must be a single Discrete"),
        (Label(BUTTON, button="x"), "which is a label itself"),
        (Label(BUTTON, button="press", used_by=[2]), "used_by 2, but action['press'] goes from -1 to 1"),
        (Label(BUTTON, button="press", used_by=[]), "no value of action['press'] uses"),
        (Label(spaces.Box(0, 1), button="press", mask_by_button=True), "can have no mask"),
        (Pointer(4, at="clock"), "observation['clock'], which is no unit list"),
        (Pointer(4, at="seen"), "does not exist; the unit lists are observation['far']['seen']"),
        (Pointer(5, at="near"), "has 5 values; give it 4"),
        (Pointer(8, at=["near", "near"]), "observation['near'] twice"),
        (Units(2, 2), "only an observation can be a unit list"),
    ],
)
def test_a_wrong_declaration_is_named(action, message):
    with pytest.raises(InputError, match=re.escape(message)) as refusal:
        check_structure(
            describe(WORLD, spaces.Dict(press=BUTTON, pair=spaces.MultiDiscrete([2, 2]), x=action))
        )
    assert "action['x']" in str(refusal.value)


@pytest.mark.parametrize(
    ("path", "change", "message"),
    [
        (("target",), {"used": (True,)}, "one for each of the 3 values"),
        (("target",), {"button": None}, "must name its `button`"),
        (("target",), {"masked": False}, "must be `masked` too"),
        (("look",), {"shape": (1,)}, "must be a single Discrete"),
        (("near",), {"shape": (8,)}, "not of shape"),
        (("near",), {"sizes": (2,) * 8}, "not a discrete space"),
        (("clock",), {"button": ("press",)}, "only an action can be"),
    ],
)
def test_wrong_leaves_are_named(path, change, message):
    spec = describe(WORLD, MOVES)
    changed = {
        root: tuple(
            leaf.model_copy(update=change) if leaf.path == path else leaf for leaf in getattr(spec, root)
        )
        for root in ("observations", "actions")
    }
    with pytest.raises(InputError, match=message):
        check_structure(spec.model_copy(update=changed))


def test_a_mask_by_button_is_one_usual_mask_for_each():
    leaf = leaf_at("rest", 2)
    padded = pad_mask(leaf, [([1, 0], [0, 1, 0]), None, np.array([0, 1, 1, 0, 1])])
    assert padded.tolist() == [[[1, 0, 0], [0, 1, 0]], [[1, 1, 0], [1, 1, 1]], [[0, 1, 0], [1, 0, 1]]]
    assert np.array_equal(pad_mask(leaf, unpad_mask(leaf, padded)), padded)
    rows = np.eye(3, 44, dtype=np.int8)
    assert np.array_equal(unpad_mask(leaf_at("target"), pad_mask(leaf_at("target"), rows)), rows)
    for wrong in (rows[0], rows[:2], rows.T, rows[:, 0]):
        with pytest.raises(InputError, match="must be 3 masks, one for each button"):
            pad_mask(leaf_at("target"), wrong)


def test_a_mask_by_button_must_be_given():
    class Silent(Skirmish):
        def reset(self, **arguments):
            return super().reset(**arguments)[0], {}

    with pytest.raises(
        InputError, match=r"action\['target'\] has mask_by_button, but the game gives no mask"
    ):
        batch_of(Silent())


class Strict(Skirmish):
    def step(self, action):
        mask, button = self.mask(), action["button"]
        assert mask["button"][button] and (button == 0 or mask["target"][button, action["target"]])
        return super().step(action)


def test_a_made_game_shows_its_structure_and_can_be_adapted_again():
    made, own = sparring.make(f"{__file__}:Strict"), batch_of(Strict())
    assert repr(made.action_space("player_0")["target"]) == repr(Strict().action_space["target"])
    assert made.reset(seed=0)[1]["player_0"]["action_mask"]["target"].shape == (3, 8)
    again = batch_of(made)
    assert own.spec.difference(again.spec) is None
    assert play_randomly(again).returns.mean() > 0


class Paying(gymnasium.Env):
    observation_space = action_space = spaces.Discrete(2)

    def __init__(self, reward, terms, names=("win", "gold")):
        self.metadata, self.reward, self.terms = {"reward_terms": names}, reward, terms

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, self.reward, True, False, {} if self.terms is None else {"reward_terms": self.terms}


def pay(*arguments):
    (env := batch_of(Paying(*arguments))).step({"action": np.zeros((1, 1), int)})
    return env.rewards[0, 0].tolist()


def test_terms_are_kept_apart():
    assert pay(0, {"gold": -1, "win": 1}) == [1, -1]
    assert pay(np.float32(0.1), {"gold": np.array([0.1])}) == [0, 0.1]
    assert pay(0, None) == [0, 0]
    assert np.isnan(pay(np.nan, {})).any() and np.isnan(pay(0, {"gold": np.nan})).any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1, {"gld": 1}), "has 'gld', but .* lists only win, gold"),
        ((1, None), "must add up to the reward"),
        ((2, {"win": 1}), "must add up to the reward"),
        ((1, [1, 0]), "must be a dict of numbers"),
        ((0, {}, "win"), "must be a list of names"),
        ((0, {}, ["win", "win"]), "listed twice"),
        ((0, {}, ["a.b"]), "without dots"),
    ],
)
def test_wrong_terms_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        pay(*arguments)


class Rounds(ParallelEnv):
    """Three rounds, in each of which `gold` and `tax` cancel. Only one slot of the list is filled."""

    def __init__(self):
        self.metadata = {"name": "rounds", "reward_terms": ["gold", "tax", "win"]}
        self.possible_agents, self.render_mode = ["a_0", "a_1"], None
        self.units = np.eye(1, 9, 4, np.float32).T

    def observation_space(self, agent):
        return Units(9, 1)

    def action_space(self, agent):
        return Pointer(9, at=())

    def reset(self, seed=None, options=None):
        self.agents, self.round = self.possible_agents[:], 0
        return dict.fromkeys(self.agents, self.units), {agent: {} for agent in self.agents}

    def step(self, actions):
        assert set(actions.values()) == {4}
        self.round += 1
        over, agents = self.round == 3, self.agents
        self.agents = [] if over else agents
        wins = {"a_0": over * 1, "a_1": over * -1}
        infos = {
            a: {"reward_terms": {"gold": self.round, "tax": -self.round, "win": wins[a]}} for a in agents
        }
        ends = dict.fromkeys(agents, over), dict.fromkeys(agents, False)
        return dict.fromkeys(agents, self.units), wins, *ends, infos


@pytest.mark.parametrize("api", [lambda env: env, parallel_to_aec], ids=["parallel", "aec"])
def test_each_amount_of_a_pettingzoo_env_counts_once(api):
    env = batch_of(api(Rounds()))
    for _ in range(2):
        totals = 0
        while True:
            env.step({"action": np.full((1, 2), 4)})
            totals += env.rewards[0]
            if env.over[0]:
                break
        assert totals.tolist() == [[6, -6, 1], [6, -6, -1]]
    assert (play_randomly(env).returns == [1, -1]).all()


def test_a_pointer_may_be_left_out_of_the_mask():
    assert part_of_mask({"press": None}, leaf_at("look")) is None
    with pytest.raises(InputError, match=r"no entry for action\['target'\]"):
        part_of_mask({"press": None}, leaf_at("target"))
