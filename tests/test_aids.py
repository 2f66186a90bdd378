"""Search and symmetries through `eval`, `watch` and `export`."""

import ast
import json
import subprocess
import sys
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace

import kaggle_environments
import numpy as np
import pytest
import torch
import typer
from gymnasium import spaces
from typer.testing import CliRunner

import sparring
from sparring import InputError, Search
from sparring.acting.actors import PolicyActor, as_tensors
from sparring.acting.search.aids import Aids, search_rules
from sparring.acting.search.symmetric_actor import SymmetricActor
from sparring.arena import lineup as lineup_module
from sparring.arena.export import exporting
from sparring.arena.export.network import describe_network, describe_value
from sparring.arena.export.numpy_policy import NumpyPolicy
from sparring.cli import evaluate as eval_command
from sparring.config.net import Net
from sparring.data.model_file import Header
from sparring.data.turn import Turn
from sparring.games.geese import game as geese
from sparring.nets.policy import Policy
from tests.playing import config_of, scramble
from tests.test_kaggle import ALONE, write_policy

SEEDS = np.random.SeedSequence(0)
VECTOR, THREE = spaces.Box(-1, 1, (2,)), spaces.Discrete(3)


def geese_policy(folder, **settings):
    config = config_of("geese", **{"net.hidden": [16], **settings})
    policy = scramble(Policy(geese.describe(), config.net), size=0.02)
    return write_policy(folder / "policy.safetensors", policy, config)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    heads = {"soon": {"terms": geese.describe().reward_terms[-1], "gamma": 0.5, "weight": 0.5}}
    settings = {"net.value": "hl_gauss", "net.value_heads": heads, "rollout.temperature": 0.5}
    return geese_policy(tmp_path_factory.mktemp("aids"), **settings)


@pytest.fixture(scope="module")
def exported(file):
    path = file.with_name("main.py")
    sparring.export(file, "kaggle", path, episodes=1, symmetries=True, search=Search(simulations=12))
    return path


@contextmanager
def opening(file, **aids):
    """A lineup of one game, and the turn of its first goose."""
    table = {"game": None, "settings": {"precision": "fp32"}, "seed": 0, "greedy": True, "games": 1}
    with lineup_module.open_lineup(file, (), aids=Aids(**aids), **table) as lineup:
        seen, masks = (
            {n: a[0, :1] for n, a in part.items()} for part in (lineup.env.observations, lineup.env.masks)
        )
        yield lineup, Turn("", np.zeros(1, int), np.ones(1, bool), seen, masks)


def test_the_search_neither_sees_nor_changes_the_food_to_come(file):
    found = []
    for stream in (1, 2):
        with opening(file, search=Search(simulations=300)) as (lineup, turn):
            lineup.env._ledgers["stream"] = stream
            before = deepcopy(vars(lineup.env))
            found.append(lineup.actors[0].explain(turn).probabilities["action"])
            for name in ("positions", "_ledgers", "observations", "masks", "directions"):
                np.testing.assert_equal(getattr(lineup.env, name), before[name])
    np.testing.assert_array_equal(*found)


def test_eval_counts_the_simulations_and_repeats_itself(file):
    (app := typer.Typer()).command()(eval_command.command)
    arguments = f"{file} --against {file} --episodes 4 --simulations 4 --rival-spite 0.5 --symmetries --json"
    results = [
        json.loads(CliRunner().invoke(app, arguments.split()).stdout),
        sparring.evaluate(file, 4, against=file, symmetries=True, search=Search(simulations=4, spite=0.5)),
    ]
    assert all(result["search"].pop("seconds_mean") > 0 for result in results)
    assert results[0] == json.loads(json.dumps(results[1]))
    assert results[0]["search"]["simulations_mean"] == 4 and results[0]["search"]["spite"] == 0.5


@pytest.mark.long
def test_every_worker_searches(file):
    alone, shared = (
        sparring.evaluate(file, 4 * workers, against="random", search=Search(simulations=2), workers=workers)
        for workers in (1, 2)
    )
    assert shared["search"]["moves"] > alone["search"]["moves"] and shared["search"]["simulations_mean"] == 2


def test_a_replay_shows_the_search(file, tmp_path):
    page = sparring.watch(file, tmp_path / "replay.html", against="random", search=Search(simulations=4))
    assert "seed 0, with search" in page.read_text()


@pytest.mark.parametrize("core", ["none", "lstm"])
def test_an_averaged_policy_is_symmetric_over_a_whole_episode(core):
    def swap(observations, masks):
        swapped = {"observation": observations["observation"][:, ::-1]}
        return [(swapped, lambda logits: {"action": logits["action"][..., ::-1]})]

    policy = scramble(Policy(sparring.describe(VECTOR, spaces.Discrete(3)), Net(core=core)))
    averaging, random = (
        SymmetricActor(plain := PolicyActor({"": policy}, SEEDS), swap, SEEDS),
        np.random.default_rng(0),
    )
    for step in range(4):
        seen = random.normal(size=2).astype(np.float32)
        turn = Turn(
            "", np.array([0, 3]), np.full(2, step == 0), {"observation": np.stack([seen, seen[::-1]])}, {}
        )
        single, averaged = plain.explain(turn), averaging.explain(turn)
        mean = np.sqrt(single.probabilities["action"][0, 0] * single.probabilities["action"][1, 0, ::-1])
        mean /= mean.sum()
        np.testing.assert_allclose(averaged.probabilities["action"][:, 0], [mean, mean[::-1]], atol=1e-5)
        np.testing.assert_allclose(averaged.values, single.values.mean(), atol=1e-5)


@pytest.mark.parametrize("kind", ["mse", "two_hot", "hl_gauss"])
@pytest.mark.parametrize("heads", [{}, {"goal": {"terms": ["goal"], "weight": 0.3}}])
def test_numpy_computes_every_kind_of_value(kind, heads):
    policy = scramble(
        Policy(sparring.describe(VECTOR, spaces.Discrete(3)), Net(value=kind, value_heads=heads))
    )
    returns = 5 + torch.randn((50, 1 + len(heads)), generator=torch.Generator().manual_seed(0)).cumsum(1) * 3
    policy.value.normalizer.update(returns.squeeze(1))
    numpy_policy = NumpyPolicy(describe_network(policy) | {"value": describe_value(policy.value)})
    for seen in np.random.default_rng(0).normal(size=(5, 1, 2)).astype(np.float32):
        expected = policy.value.mean(policy(as_tensors({"observation": seen}))[0].shared).item()
        found = numpy_policy.judge({"observation": seen})[1] @ [1, 0.3][: 1 + len(heads)]
        assert found == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_the_search_takes_each_heads_own_discount():
    heads = {"soon": {"terms": ["reward"], "gamma": 0.0}, "usual": {"terms": ["reward"]}}
    config, spec = config_of(learner__gamma=0.9, net__value_heads=heads), sparring.describe(VECTOR, THREE)
    header = Header(config=config, spec=spec, incarnation=0, version=0, steps_trained=0)
    assert search_rules(header, spec, 1).discounts == [0.9, 0, 0.9]


def test_the_export_searches_as_eval_does(file, exported):
    exec(exported.read_text(), names := {})
    with opening(file, symmetries=True, search=Search(simulations=12)) as (lineup, turn):
        names["SUBMISSION"].adviser._random = deepcopy(lineup.actors[0].planner._random)
        names["agent"]({**lineup.env.scene(0), "index": 0})
        expected = lineup.actors[0].explain(turn).probabilities["action"][0]
    np.testing.assert_allclose(np.exp(names["SUBMISSION"].log_probs["action"]), expected, atol=1e-5)


def test_the_searching_export_runs_alone_and_takes_the_last_food_it_can_reach(exported):
    # Hunger kills a goose of one cell at step 40, unless it eats then.
    asked = [
        {"step": 39, "index": 0, "geese": [[24], [60, 61, 62], [], []], "food": [food, 70]}
        for food in (23, 25)
    ]
    asked = json.dumps(
        [each for one in asked for each in ({**one, "step": 0, "geese": [[35], [61], [], []]}, one)]
    )
    printed = subprocess.check_output([sys.executable, "-c", ALONE, exported], input=asked, text=True)
    assert json.loads(printed)[1::2] == ["WEST", "EAST"]
    ast.parse(exported.read_text(), feature_version=(3, 7))


def test_the_searching_export_plays_in_the_official_engine(exported):
    steps = kaggle_environments.make("hungry_geese", {"episodeSteps": 4}).run(
        [str(exported)] + ["greedy"] * 3
    )
    assert steps[-1][0].status == "DONE" and steps[-1][0].reward is not None


def test_an_export_with_a_wrong_value_is_not_written(file, exported, tmp_path, monkeypatch):
    faulty = exported.read_bytes().replace(b'return part["mean"]', b'return 0.1 + part["mean"]')
    monkeypatch.setattr(exporting.kaggle_file, "agent_source", lambda *_: faulty)
    with pytest.raises(sparring.RunError, match="figures for value were off"):
        sparring.export(file, "kaggle", tmp_path / "main.py", symmetries=True, search=Search(simulations=1))


@pytest.mark.parametrize(
    ("search", "message"),
    [
        (0.1, "must be a sparring.Search"),
        (Search(spite=0.5), "needs a budget"),
        (Search(seconds=0), "seconds must be above 0"),
        (Search(seconds=float("nan")), "seconds must be above 0"),
        (Search(simulations=0), "from 1 to 100,000"),
        (Search(1, exploration=-1), "exploration must be"),
        (Search(1, noise=2), "noise must be from 0 to 1"),
    ],
)
def test_a_wrong_search_is_refused(file, search, message):
    with pytest.raises(InputError, match=message):
        sparring.evaluate(file, search=search)


def test_what_cannot_work_is_refused(file, tmp_path, monkeypatch):
    def refused(message, function, *arguments, **keywords):
        with pytest.raises(InputError, match=message):
            function(*arguments, **keywords)

    search = Search(seconds=1)
    refused("greedy is no policy", sparring.evaluate, "greedy", game="geese", search=search)
    refused("net.core=gru", sparring.evaluate, geese_policy(tmp_path, **{"net.core": "gru"}), search=search)
    ending = geese_policy(tmp_path, **{"net.value_heads": {"next": {"terms": "rank", "ends_at": "rank"}}})
    refused("ends_at", sparring.evaluate, ending, search=search)
    refused("Kaggle allows 1 s", sparring.export, file, "kaggle", tmp_path / "main.py", search=search)
    refused("only the network", sparring.export, file, "onnx", tmp_path / "net.onnx", symmetries=True)
    spec = sparring.describe(VECTOR, spaces.MultiDiscrete([2, 2]))
    header = Header(config=config_of(), spec=spec, incarnation=1, version=1, steps_trained=1)
    refused("one Discrete choice", search_rules, header, spec, 1)
    for change, aid, message in [
        ({"simulator": None}, {"search": search}, "geese has none"),
        ({"simulator": lambda: geese.simulator(view="board")}, {"search": search}, "window.*differs"),
        ({"symmetries": None, "kaggle": None}, {"symmetries": True}, "geese has no symmetries"),
    ]:
        monkeypatch.setattr(lineup_module, "find_game", lambda _, change=change: replace(geese, **change))
        refused(message, sparring.evaluate, file, 1, **aid)
