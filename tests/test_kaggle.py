import ast
import gc
import json
import subprocess
import sys
import tarfile
from copy import deepcopy
from dataclasses import dataclass
from types import SimpleNamespace

import kaggle_environments
import numpy as np
import pytest
import torch
import typer
from gymnasium import spaces
from kaggle_environments.agent import get_last_callable
from kaggle_environments.envs.hungry_geese import hungry_geese as official
from typer.testing import CliRunner

from sparring import evaluate
from sparring.acting.actors import PolicyActor, RandomActor, as_tensors
from sparring.acting.kaggle_agent import KaggleAgent
from sparring.acting.play import HOME, Play
from sparring.acting.players import policy_actor
from sparring.arena.export import exporting
from sparring.arena.export.exporting import export
from sparring.arena.export.network import describe_network
from sparring.arena.export.numpy_policy import NumpyPolicy
from sparring.cli.export import command
from sparring.config.net import Net
from sparring.data.model_file import Header, ModelFile
from sparring.data.spaces import describe
from sparring.data.turn import Turn
from sparring.errors import InputError, RunError
from sparring.games.geese import game as geese
from sparring.games.geese.features import ACTION_LEAF, DIRECTIONS
from sparring.nets.policy import Policy
from sparring.runs.players import read_policy
from tests.playing import config_of, scramble, shared

SEEDS = np.random.SeedSequence(0)
NETS = {
    "mlp": {"game_args.view": "diamond", "net.hidden": [32, 16], "net.activation": "tanh"},
    "torus": {
        "game_args.view": "board",
        "net.hidden": [16],
        "net.activation": "relu",
        "net.torus": [8, 8, 4],
        "net.rms_norm": True,
    },
}
EAST = "def agent(observation):\n    return 'EAST'\n"


@dataclass
class Step:
    scene: dict
    observations: dict  # [S, ...] of the seats that acted.
    answers: dict  # By seat.


def start(games=1, **game_args):
    env = geese.make_batch(games, **game_args)
    env.reset(SEEDS)
    return env


def play_here(env, actor):
    """The steps of the first game's episode, and its last scene."""
    steps, env.restarts = [], False

    def decide(turn):
        decision = actor.decide(turn)
        directions = env.to_directions(turn.seats, decision.actions[ACTION_LEAF][:, 0])
        answers = dict(zip(turn.seats.tolist(), (DIRECTIONS[each] for each in directions), strict=True))
        steps.append(Step(env.scene(0), deepcopy(turn.observations), answers))
        return decision

    play = Play(env, {HOME: SimpleNamespace(decide=decide)})
    while not play.step():
        pass
    return steps, env.scene(0)


def play_officially(agents, steps, last_scene, monkeypatch):
    """Kaggle's record of an episode in which geese start, and food falls, where they did in `steps`."""
    scenes = [step.scene for step in steps] + [last_scene]

    def sample(cells, count):
        if count == len(agents):
            return [goose[0] for goose in scenes[0]["geese"]]
        food = scenes[0 if kaggle.done else len(kaggle.steps)]["food"]
        return [cell for cell in food if cell in cells]

    kaggle = kaggle_environments.make(geese.kaggle.environment)
    with monkeypatch.context() as patch:
        patch.setattr(official, "sample", sample)
        kaggle.run(agents)
    assert [seat.status for seat in kaggle.state] == ["DONE"] * len(agents)
    return kaggle.steps


def write_policy(path, policy, config):
    header = Header(config=config, spec=policy.spec, incarnation=1, version=7, steps_trained=1000)
    path.write_bytes(ModelFile(header, policy.arrays()).encode())
    return path


@pytest.fixture(scope="module", params=NETS)
def exported(request, tmp_path_factory):
    """A scrambled policy with the statistics of real play, its export, and an episode that it played."""
    folder, config = tmp_path_factory.mktemp("export"), config_of("geese", **NETS[request.param])
    env = start(16, **config.game_args)
    policy = scramble(Policy(env.spec, config.net), size=0.1)
    play = Play(env, {HOME: geese.bots["careful"](env, SEEDS)})
    for _ in range(30):
        play.step()
        policy.observe(as_tensors({name: seen[env.acting] for name, seen in env.observations.items()}))
    file = write_policy(folder / "policy.safetensors", policy, config)
    result = export(file, "kaggle", folder / "main.py", episodes=1)
    steps, last = play_here(start(**config.game_args), policy_actor(read_policy(file), SEEDS, greedy=True))
    assert len(steps) > 30
    return SimpleNamespace(
        policy=policy, file=file, path=folder / "main.py", result=result, steps=steps, last=last
    )


one_net = pytest.mark.parametrize("exported", ["mlp"], indirect=True)


def test_in_the_official_engine_the_export_makes_the_policys_moves(exported, monkeypatch):
    # Two seats load the file, as on Kaggle; the other two share one function, as in a notebook.
    shared = get_last_callable(exported.path.read_text())
    agents = [str(exported.path), shared, shared, str(exported.path)]
    record = play_officially(agents, exported.steps, exported.last, monkeypatch)
    for step, after in zip(exported.steps, record[1:], strict=True):
        assert {seat: after[seat].action for seat in step.answers} == step.answers
    assert record[-1][0].observation["geese"] == exported.last["geese"]


def assert_logits_agree(policy, numpy_policy, observations):
    with torch.no_grad():
        features = shared(policy, as_tensors(observations))
        for leaf, head in zip(policy.spec.actions, policy.heads, strict=True):
            for index, expected in enumerate((features @ head.weight.T + head.bias).numpy()):
                found = numpy_policy.logits({name: seen[index, None] for name, seen in observations.items()})
                assert abs(found[leaf.name].ravel() - expected).max() <= 1e-5 * abs(expected).max()


def test_the_exports_logits_are_the_policys(exported):
    exec(exported.path.read_text(), names := {})
    for step in exported.steps:
        assert_logits_agree(exported.policy, names["SUBMISSION"].policy, step.observations)


def test_numpy_computes_one_hots_wide_values_and_several_heads():
    seen = {"kind": spaces.MultiDiscrete([3, 2], start=[-1, 5]), "x": spaces.Box(0, 2e9, (3,), np.float64)}
    spec, random = describe(spaces.Dict(seen), spaces.MultiDiscrete([2, 5])), np.random.default_rng(0)
    values = [random.integers([-1, 5], [2, 7], (50, 2)), 1e9 + random.normal(size=(50, 3))]
    observations = {leaf.name: array for leaf, array in zip(spec.observations, values, strict=True)}
    policy = scramble(Policy(spec, Net()))
    policy.observe(as_tensors(observations))
    numpy_policy = NumpyPolicy(describe_network(policy))
    assert_logits_agree(policy, numpy_policy, observations)
    actor = PolicyActor({"": policy}, np.random.SeedSequence(0), greedy=True)
    for index in range(50):
        one = {name: array[index, None] for name, array in observations.items()}
        masks = {"action": (random.random((1, 2, 5)) < 0.5) | (np.arange(5) == 1)} if index % 2 else {}
        expected = actor.decide(Turn("", np.zeros(1, int), np.zeros(1, bool), one, masks)).actions
        assert numpy_policy.choose(one, masks)["action"].tolist() == expected["action"].tolist()


ALONE = """
import json, sys
sys.modules.update(dict.fromkeys(["sparring", "torch", "numba", "kaggle_environments"]))
exec(open(sys.argv[1]).read(), names := {})
agent = [value for value in names.values() if callable(value)][-1]
print(json.dumps([agent(observation) for observation in json.load(sys.stdin)]))
"""


def test_the_export_runs_alone_and_plays_a_second_episode_like_the_first(exported):
    moves = [(step.scene | {"index": 0}, step.answers[0]) for step in exported.steps[:6]] * 2
    asked = json.dumps([observation for observation, _ in moves])
    printed = subprocess.check_output([sys.executable, "-c", ALONE, exported.path], input=asked, text=True)
    assert json.loads(printed) == [answer for _, answer in moves]
    ast.parse(exported.path.read_text(), feature_version=(3, 7))


@one_net
def test_the_command_packs_an_archive_and_replaces_an_earlier_one(exported, tmp_path):
    (app := typer.Typer()).command()(command)
    out = tmp_path / "new" / "agent.tar.gz"
    arguments = [str(exported.file), "--format", "kaggle", "--out", str(out), "--episodes", "1"]
    assert f"all {exported.result['moves']} moves" in CliRunner().invoke(app, arguments).stdout
    result = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert (result["version"], result["episodes"], result["bytes"]) == (7, 1, out.stat().st_size)
    with tarfile.open(out) as archive:
        assert archive.extractfile("main.py").read() == exported.path.read_bytes()


@one_net
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((b"logits[name][None]", b"-logits[name][None]"), "differs from the policy"),
        ((b"step < latest", b"1 / (step - 2) is None"), "failed in play"),
    ],
)
def test_a_faulty_export_leaves_the_earlier_one(exported, tmp_path, monkeypatch, fault, message):
    (out := tmp_path / "main.py").write_bytes(earlier := exported.path.read_bytes())
    monkeypatch.setattr(exporting.kaggle_file, "agent_source", lambda *_: earlier.replace(*fault))
    with pytest.raises(RunError, match=message):
        export(exported.file, "kaggle", out, episodes=1)
    assert list(tmp_path.iterdir()) == [out] and out.read_bytes() == earlier


@one_net
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "tflite"}, "the formats are kaggle and onnx"),
        ({"out": "policy.safetensors"}, "must end in .py or"),
        ({"out": "mine.py"}, "is no earlier export"),
        ({"out": "mine.py/main.py"}, "is no folder"),
        ({"episodes": 0}, "episodes must be"),
        ({"player": "greedy"}, "only a policy can be exported"),
        ({"player": "CartPole-v1.safetensors"}, "no Kaggle encoding"),
        ({"player": "theirs:make.safetensors"}, "name it with --game"),
    ],
)
def test_a_wrong_export_is_refused_and_writes_nothing(exported, tmp_path, monkeypatch, change, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(EAST)
    if (name := change.get("player", "")).endswith(".safetensors"):
        spec = describe(spaces.Box(-1, 1, (4,)), spaces.Discrete(2))
        write_policy(tmp_path / name, Policy(spec, Net()), config_of(name.removesuffix(".safetensors")))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=message):
        export(**{"player": exported.file, "format": "kaggle", "out": "main.py", **change})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def agent_of(path, source, env):
    path.parent.mkdir(exist_ok=True)
    path.write_text(source)
    return KaggleAgent(path, geese.kaggle, env)


@pytest.fixture
def notes(monkeypatch):
    """A list that agents can import."""
    monkeypatch.setitem(sys.modules, "notebook", SimpleNamespace(notes=[]))
    return sys.modules["notebook"].notes


SPY = """
import copy
from notebook import notes
from kaggle_environments.envs.hungry_geese.hungry_geese import Configuration, GreedyAgent, Observation
calls = 0
def first(): pass
def last(observation, configuration):
    global calls, greedy
    greedy = greedy if calls else GreedyAgent(Configuration(configuration))
    calls += 1
    assert observation.geese is observation["geese"] and configuration.rows == 7
    observation.food.sort()
    notes.append(copy.deepcopy((dict(observation), dict(configuration), calls, __name__)))
    answer = greedy(Observation(observation))
    observation.geese.clear(), configuration.clear()
    return None if answer == "NORTH" else answer
"""


def test_an_agent_is_called_as_the_official_engine_calls_it(tmp_path, monkeypatch, notes):
    monkeypatch.setattr(official, "choice", lambda actions: actions[0])
    steps, last = play_here(env := start(), agent_of(path := tmp_path / "spy.py", SPY, env))
    here, notes[:] = notes[:], []
    play_officially([str(path)] * 4, steps, last, monkeypatch)
    assert len(here) > 40 and here == notes


COUNTER = """
import tally
from notebook import notes
def agent(observation):
    import tally as again
    tally.calls += 1
    notes.append((again.NAME, again.calls == observation.step + 1))
    return "EAST"
"""


def test_each_seat_and_episode_has_its_own_modules_from_its_own_folder(tmp_path, notes):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "tally.py").write_text(f"NAME, calls = {name!r}, 0")
        (tmp_path / name / "main.py").write_bytes(COUNTER.replace("\n", "\r\n").encode("utf-8-sig"))
    search_path = sys.path[:]
    a, b = (tmp_path / name / "main.py" for name in ("a", "b"))
    assert evaluate(a, 6, against=b, game="geese", settings={"rollout.envs": 2})["episodes"] == 6
    assert set(notes) == {("a", True), ("b", True)}
    assert "tally" not in sys.modules and sys.path == search_path


HEAVY = """
import numpy, weakref
from notebook import notes
weights = numpy.zeros(10)
notes.append(weakref.ref(weights))
def agent():
    return "EAST"
"""


def test_only_seats_in_play_keep_their_weights(tmp_path, notes):
    env = start(4)
    play = Play(env, {HOME: agent_of(tmp_path / "main.py", HEAVY, env), 1: RandomActor(env.spec, SEEDS)})
    play.players[:] = [HOME, 1, 1, 1]
    gc.disable()
    try:
        for _ in range(150):
            playing = (env.acting & (play.players == HOME)).sum()
            if endings := play.step():
                play.players[endings.games] = np.roll(endings.players, 1, axis=1)
            assert not playing or sum(note() is not None for note in notes) == playing
    finally:
        gc.enable()
    assert len(notes) > 8


@pytest.mark.parametrize("failure", ["1 / 0", "'east'", "['EAST']", "__import__('sys').exit()"])
def test_an_agent_that_fails_forfeits_at_once(tmp_path, caplog, failure):
    source = f"def agent(o):\n    return {failure} if (o.index, o.step) in [(1, 0), (2, 3)] else 'EAST'"
    env = start()
    steps, _ = play_here(env, agent := agent_of(tmp_path / "main.py", source, env))
    assert [list(step.answers) for step in steps[:5]] == [[0, 1, 2, 3], *[[0, 2, 3]] * 3, [0, 3]]
    assert (agent.forfeits, agent.episodes) == (2, 4)
    assert caplog.text.count("Traceback") == 1 and "forfeited 2 of 4 episodes" in caplog.text


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("def agent(:", SyntaxError, "main.py"),
        ("import no_such_module", ModuleNotFoundError, "no_such_module"),
        ("def agent(o): return o.goose", AttributeError, "goose"),
        ("raise SystemExit", RuntimeError, "called exit"),
        ("answer = 'EAST'", InputError, "defines no function"),
        ("def agent(o): return 1", InputError, "answered 1, which is no action of hungry_geese"),
        ("import kaggle_environments", InputError, "pip install --no-deps kaggle-environments"),
    ],
)
def test_an_agent_that_never_moves_is_an_error(tmp_path, monkeypatch, source, error, message):
    monkeypatch.setitem(sys.modules, "kaggle_environments", None)
    (tmp_path / "main.py").write_text(source)
    with pytest.raises(error, match=message):
        evaluate(tmp_path / "main.py", 1, against="greedy", game="geese")
