"""`net.factory`, `learner.objectives`, `--init`, and the numbers in an env's info."""

import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces

import sparring
from sparring.acting.actors import PolicyActor
from sparring.data.model_file import ModelFile, decode
from sparring.envs.find import make_env
from sparring.envs.gymnasium_vector import GymnasiumVector
from sparring.envs.presets import probe
from sparring.runs.players import read_playable
from sparring.training.trainer import Trainer
from tests import own_code
from tests.games import Counter
from tests.own_code import named
from tests.playing import batch_of, config_of, ratios, record, scramble
from tests.test_trainer import assert_same, played

ENCODER, PULL = named("Encoder"), named("Pull")


def train(folder, game="CartPole-v1", steps=1024, init=None, **settings):
    settings = {key.replace("__", "."): value for key, value in {"rollout__envs": 16, **settings}.items()}
    return sparring.train(
        game, run_dir=folder, steps=steps, init=init, settings=settings, serial=True, quiet=True
    )


def test_a_users_network_plays_as_it_is_trained_and_follows_the_seed():
    config = config_of(net__factory=ENCODER, net__args={"width": 5})
    env = make_env(config, 3)
    trainer, other = (
        Trainer(config, env.spec),
        Trainer(config_of(net__factory=ENCODER, net__args={"width": 5}, seed=1), env.spec),
    )
    assert_same(trainer, Trainer(config, env.spec))
    first = "custom.module.first.weight"
    before = {name: array.copy() for name, array in trainer.weights().items()}
    assert before[first].shape == (5, 4) and (before[first] != other.weights()[first]).all()
    scramble((policy := trainer.roles[""].policy).heads)
    batch = batch_of(env.spec, record(env, 20, actor=PolicyActor({"": policy}, np.random.SeedSequence(0)))[0])
    assert (ratios(trainer.roles[""], batch) - 1).abs().max() < 1e-5
    trainer.update(batch, 1)
    moved = {name for name, array in trainer.weights().items() if (array != before[name]).any()}
    assert first in moved and not moved & {"custom.module.frozen", "custom.module.unused.weight"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"net__factory": named("flat")}, r"\[batch, features\], but gave \[12\]"),
        ({"net__factory": named("Absent")}, "has no class or function Absent"),
        ({"net__factory": "resnet"}, "nothing is installed as resnet"),
        ({"net__factory": ENCODER, "net__args": {"wdith": 3}}, "unexpected keyword argument 'wdith'"),
        ({"net__args": {"width": 3}}, "none is set"),
        ({"learner__objectives": {PULL: {"wieght": 1}}}, "Pull.wieght=1 is not valid"),
        ({"learner__objectives": "pop"}, "give ppo, impala, upgo, file.py:name"),
        ({"learner__objectives": [named("Unreduced")]}, "a tensor of one number"),
        ({"learner__objectives": {PULL: 1, "other:Pull": 1}}, "different names"),
    ],
)
def test_wrong_code_is_named(tmp_path, settings, message):
    with pytest.raises(sparring.InputError, match=message):
        train(tmp_path, **settings)


def test_a_changed_network_is_refused_and_a_moved_one_resumes(tmp_path):
    run = train(tmp_path / "run", net__factory=ENCODER, learner__average=4)
    for args, message in (({"width": 7}, r"was \[6\] and is now \[7\]"), ({"deep": False}, "is now absent")):
        with pytest.raises(sparring.InputError, match=message):
            train(run, steps=2048, net__args=args)
    moved = shutil.copy(own_code.__file__, tmp_path)
    assert train(run, steps=2048, net__factory=f"{moved}:Encoder").steps_trained == 2048


def test_a_policy_file_cannot_choose_code_to_run(tmp_path):
    run, trap = train(tmp_path / "run", net__factory=ENCODER), tmp_path / "trap.py"
    trap.write_text(f"open({str(tmp_path / 'sprung')!r}, 'w')\ndef make(space): ...")
    own = decode((run.dir / "policy.safetensors").read_bytes(), "the policy").with_factory(f"{trap}:make")
    config = own.header.config.model_copy(
        update={"learner": config_of(learner__objectives=f"{trap}:make").learner}
    )
    strangers = ModelFile(own.header.model_copy(update={"config": config}), own.tensors).encode()
    (file := tmp_path / "gift.safetensors").write_bytes(strangers)
    for use in (
        sparring.load,
        sparring.evaluate,
        lambda player: sparring.export(player, "onnx", tmp_path / "a.onnx"),
    ):
        with pytest.raises(sparring.InputError, match="may not choose code to run"):
            use(file)
    expected = sparring.load(run).value([0.1] * 4)
    assert sparring.load(file, factory=ENCODER).value([0.1] * 4) == expected
    assert sparring.evaluate(file, 1, settings={"net.factory": ENCODER})["episodes"] == 1
    train(tmp_path / "pupil", init=file)
    (run.dir / "policy.safetensors").write_bytes(strangers)  # The folder's own settings name the code.
    assert sparring.load(run).value([0.1] * 4) == expected
    assert not (tmp_path / "sprung").exists()


def test_namesakes_in_two_projects_keep_their_own_networks(tmp_path):
    runs = []
    for factor in ("2", "-2"):
        (file := tmp_path / factor / "namesake.py").parent.mkdir()
        file.write_text(Path(own_code.__file__).read_text().replace("mul_(2)", f"mul_({factor})"))
        runs.append(train(file.with_name("run"), net__factory=f"{file}:Encoder"))
    first, second = (sparring.load(run).config.net.factory for run in runs)
    assert read_playable(runs[1], first, chosen=False).header.config.net.factory == second
    with pytest.raises(sparring.InputError, match="may not choose code"):
        read_playable(runs[1].dir / "policy.safetensors", first, chosen=False)
    file.unlink()
    assert read_playable(runs[1], first, chosen=True).header.config.net.factory == first


def test_attention_over_padding_is_the_same_in_play_and_in_training():
    config = config_of(net__factory=named("Attention"))
    policy = Trainer(config, make_env(config, 1).spec).roles[""].policy
    seen = {"observation": torch.tensor([[1.0, 2, -1, -2], [3, -1, 2, 1]])}
    with torch.no_grad():
        played = policy(seen)[0].shared
    torch.testing.assert_close(policy(seen)[0].shared, played)


def objective_state(trainer):
    tensors = trainer.checkpoint(0).tensors
    return [tensors[f"optimizer/objective/Pull.{name}"].item() for name in ("place", "calls")]


@pytest.mark.parametrize("optimizer", ["adam", "soap"])
def test_an_objective_is_trained_and_survives_a_resume(optimizer):
    terms = {PULL: {"weight": 5, "args": {"goal": -2}}}
    config = config_of(
        rollout__length=4,
        learner__objectives=terms,
        learner__lr=0.1,
        learner__target_kl=None,
        learner__optimizer=optimizer,
    )
    spec, rows = played(config)
    straight, halted, batch = Trainer(config, spec), Trainer(config, spec), batch_of(spec, rows)
    start = objective_state(straight)[0]
    assert straight.update(batch, 1)["objective/Pull"] == pytest.approx((start + 2) ** 2 + np.log(2))
    for number in range(120):
        if number == 60:
            halted = Trainer(config, spec, decode(halted.checkpoint(0).encode(), "checkpoint"))
        halted.update(batch, 1)
        number and straight.update(batch, 1)
    assert_same(straight, halted)
    assert objective_state(halted) == [pytest.approx(-2, abs=0.2), 120]
    policy = halted.checkpoint(0).policy_only()
    assert not any("Pull" in name for name in policy.tensors)
    assert sparring.arena.player.Player(policy).act([0, 0, 0, 0])[0] == 0


def test_weights_scale_the_gradients_and_an_objective_may_join_and_leave():
    def moment(weights):
        config = config_of(rollout__length=4, learner__objectives=weights, learner__max_grad_norm=1e9)
        trainer = Trainer(config, spec)
        trainer.update(batch, 1)
        return trainer.checkpoint(0).tensors["optimizer/first_moment/heads.0.weight"].copy(), trainer

    spec, rows = played(config_of(rollout__length=4))
    batch = batch_of(spec, rows)
    (ppo, plain), (pull, joined) = moment({}), moment({"ppo": 0, PULL: 1})
    np.testing.assert_allclose(moment({"ppo": 2, PULL: [[0, 3], [10, 0]]})[0], 2 * ppo + 3 * pull, atol=1e-6)
    joined.load(plain.checkpoint(0))
    plain.load(joined.checkpoint(0))
    np.testing.assert_equal(plain.weights(), joined.weights())


class Eyes(Counter):
    def __init__(self, keys):
        super().__init__()
        self.observation_space = spaces.Dict({key: spaces.Box(-9, 9, (2,)) for key in keys})


def test_init_takes_whole_layers_that_fit_and_finds_a_leaf_by_its_name():
    def trainer(keys, source=None, **settings):
        config = config_of(f"{__file__}:Eyes", game_args={"keys": keys}, learner__average=9, **settings)
        return Trainer(config, sparring.describe(Eyes(keys).observation_space, spaces.Discrete(2)), source)

    source = trainer(["b", "c"], net__hidden=[8, 5, 5])
    policy = scramble(source.roles[""].policy)
    policy.encoders[0].normalizer.update(torch.tensor([[1.0, 2], [3, 6]]))
    policy.encoders[0].normalizer.count.fill_(1e6)
    source.roles[""].restart_average()
    pupil = trainer(["a", "b", "c"], source.checkpoint(0).policy_only(), net__hidden=[8, 5])
    saved, theirs = pupil.checkpoint(0).tensors, source.weights()
    assert (
        saved["encoders.1.normalizer.mean"].tolist() == [2, 4] and saved["encoders.1.normalizer.count"] == 100
    )
    assert not saved["encoders.0.normalizer.mean"].any() and not saved["trunk.0.bias"].any()
    for name in ("trunk.2.weight", "heads.0.bias", "value.weight"):
        np.testing.assert_equal(saved[name], theirs[name])
    loaded, fresh, unused = pupil.remark.split("; ")
    assert loaded == "--init loaded 18 of 24 tensors" and fresh.endswith("trunk.0.weight, trunk.0.bias")
    assert unused == "these have no place: trunk.4.weight, trunk.4.bias"


def test_a_run_starts_from_init_and_resumes_without_it(tmp_path):
    source = train(tmp_path / "source", steps=4096)
    expected = sparring.load(source).networks[""].trunk[0].weight
    run = train(tmp_path / "run", init=source, seed=1, learner__lr=0)
    assert run.steps_trained == 1024 and run.status["notices"] == ["--init loaded 16 of 16 tensors"]
    assert torch.equal(sparring.load(run).networks[""].trunk[0].weight, expected)
    shutil.rmtree(source)
    assert train(run, init=tmp_path / "moved" / "source", steps=2048).steps_trained == 2048
    with pytest.raises(sparring.InputError, match="cannot read"):
        train(tmp_path / "other", init=source)
    assert not (tmp_path / "other").exists()


class Telling(Counter):
    """Of three steps. Every other episode has a bonus."""

    episodes = 0

    def step(self, action):
        *outcome, terminated, truncated, _ = super().step(action)
        self.episodes += terminated
        info = {
            "count": self.count[0],
            "<b>é": {"won": True},
            "word": "a",
            "map": np.ones(2),
            "nan": np.nan,
            "far": 1.7e308,
        }
        return *outcome, terminated, truncated, info | {"bonus": np.array([7])} if self.episodes % 2 else info


@pytest.mark.parametrize("isolation", ["none", "process"])
def test_the_numbers_in_a_last_info_are_averaged(tmp_path, isolation):
    run = train(
        tmp_path, f"{__file__}:Telling", 64, rollout__isolation=isolation, rollout__envs=1, learner__batch=64
    )
    assert run.status["info"] == {"count": 3, "<b>é.won": 1, "bonus": 7}


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_a_vector_env_gives_them_in_every_mode(mode):
    env = GymnasiumVector(gymnasium.vector.SyncVectorEnv([Telling, lambda: Telling(5)], autoreset_mode=mode))
    env.reset(np.random.SeedSequence(0))
    for _ in range(3):
        env.step({"action": np.zeros((2, 1), int)})
    taken = env.take_infos(np.arange(2))
    np.testing.assert_equal([taken["count"], taken["<b>é.won"]], [[[3], [np.nan]], [[1], [np.nan]]])


def test_a_factory_may_be_annotated_with_names_that_only_a_type_checker_has(tmp_path):
    (file := tmp_path / "annotated_game.py").write_text(
        "import gymnasium\ndef make(size: Absent = 1) -> Absent: return gymnasium.make('CartPole-v1')"
    )
    assert make_env(config_of(f"{file}:make", game_args={"size": 2}), 3).games == 3


sized = sparring.Game(make=Counter, preset=lambda length=5: {"net.hidden": [4, length]})


def test_a_preset_may_depend_on_the_game_args():
    def hidden(**game_args):
        return probe(config_of(f"{__file__}:sized", game_args=game_args))[1]["net.hidden"]

    assert (hidden(), hidden(length=9)) == ([4, 5], [4, 9])
    with pytest.raises(sparring.InputError, match="does not take these game_args"):
        hidden(depth=1)


def test_eval_probes_its_game_once(monkeypatch):
    probed = []
    monkeypatch.setattr("sparring.arena.lineup.probe", lambda config: probed.append(config) or probe(config))
    sparring.evaluate("random", 1, game="CartPole-v1")
    assert len(probed) == 1
