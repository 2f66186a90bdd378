"""`record`, `imitate`, and imitation beside play."""

import gzip
import json
import os
import shutil

import numpy as np
import pytest
from kaggle_environments import make

import sparring
from sparring.data.layout import used_column
from sparring.envs.presets import probe
from sparring.episodes import kaggle_file, own_file, window
from sparring.episodes.demonstration import Demonstration
from sparring.episodes.library import Library
from sparring.games.geese.codec import Codec
from tests import probe_games
from tests.deployment.programs import ROOT
from tests.playing import config_of
from tests.running import metrics
from tests.test_serial_runs import train

RECALL = probe_games.named("Recall")


def write(path, seen, actions, player="", won=True):
    seat = Demonstration("", {"observation": np.array(seen)}, {}, {"action": actions})
    path.write_bytes(own_file.encode({0: seat}, [player], [won]))


def write_recalls(folder, count, contrary=False):
    """By a player who names the cue at every step, or who never does."""
    folder.mkdir(exist_ok=True)
    for number in range(count):
        env = probe_games.Recall()
        seen = [env.reset(seed=number)[0]]
        seen += [env.step(0)[0] for _ in range(env.wait)]
        actions = np.full((len(seen), 1), env.cue ^ contrary)
        write(
            folder / f"{number}-{contrary}.npz", seen, actions, "wrong" if contrary else "right", not contrary
        )
    return folder


def imitate(game, episodes, folder, steps=3000, **settings):
    settings = {"imitation.batch": 32, "learner.lr": 0.01, "learner.device": "cpu"} | {
        key.replace("__", "."): value for key, value in settings.items()
    }
    return sparring.imitate(game, episodes, run_dir=folder, steps=steps, settings=settings, quiet=True)


@pytest.mark.parametrize("only", [{"imitation__teams": "right"}, {"imitation__results": "wins"}])
def test_a_memory_is_learnt_from_the_chosen_seats_and_training_goes_on_from_it(tmp_path, only):
    episodes = write_recalls(write_recalls(tmp_path / "épisodes", 30), 60, contrary=True)
    result = imitate(RECALL, episodes, run := tmp_path / "run", net__core="gru", **only)
    assert (result["files"], result["files_used"], result["accuracy"]) == (90, 30, 1)
    assert sparring.evaluate(run, 50, greedy=True)["return_mean"] == 1
    sparring.report(run)
    assert sparring.status(run)["state"] == "finished"
    with pytest.raises(sparring.InputError, match="holds a run"):
        imitate(RECALL, episodes, run)
    shutil.rmtree(episodes)
    assert train(run, RECALL, 1024, learner__lr=0).return_mean > 0.9


def test_held_out_episodes_are_not_trained_on(tmp_path):
    """Each episode's labels are noise, which can only be learnt by heart."""
    random = np.random.default_rng(0)
    for number in range(3):
        write(tmp_path / f"{number}.npz", random.uniform(-1, 1, (20, 4)), random.integers(2, size=(20, 1)))
    result = imitate("CartPole-v1", tmp_path, tmp_path / "run", steps=None)
    last = json.loads((tmp_path / "run" / "imitation.jsonl").read_text().splitlines()[-1])
    assert result["steps"] == 40 and last["training_loss"] < 0.2 and last["loss"] > max(1, result["loss"])


@pytest.mark.parametrize("game", ["Pendulum-v1", probe_games.named("Tallest"), "classic/tictactoe-v3"])
def test_what_is_recorded_can_be_imitated(tmp_path, game):
    teacher = train(tmp_path / "teacher", game, 2048, learner__lr=0.003)
    files = sparring.record(teacher, tmp_path / "episodes", 12 if game == "Pendulum-v1" else 150, greedy=True)
    assert sparring.record(teacher, tmp_path / "episodes", 1, greedy=True)[0] not in files
    result = imitate(game, tmp_path / "episodes", tmp_path / "run", steps=6000)
    assert result["files_used"] == len(files) + 1
    assert result["loss"] < 0 if game == "Pendulum-v1" else result["accuracy"] > 0.8


@pytest.fixture(scope="module")
def geese_episode():
    (engine := make("hungry_geese", {"episodeSteps": 12})).run(["greedy"] * 4)
    return json.loads(json.dumps(engine.toJSON())) | {
        "info": {"TeamNames": ["a", "42", "<b>", "d"]},
        "rewards": [1, 2, None, 2],
    }


def library_of(paths, game="geese", warn=pytest.fail, **settings):
    config = config_of(game, imitation__episodes=[str(path) for path in paths], **settings)
    library = Library(config, probe(config, timed=False)[0], warn)
    while library.read_next():
        pass
    return library


def test_a_kaggle_files_labels_are_the_moves_that_followed(tmp_path, geese_episode):
    (file := tmp_path / "1.json.gz").write_bytes(gzip.compress(json.dumps(geese_episode).encode("utf-8-sig")))
    library = library_of([file], imitation__teams=42)
    ((place,),) = library.training.values()
    rows, codec, steps = library.layouts[""].columns(library.rows("", place)), Codec(), geese_episode["steps"]
    assert len(rows) == sum(step[1]["status"] == "ACTIVE" for step in steps) > 0
    for row, now, then in zip(rows, steps, steps[1:], strict=False):
        seen, _ = codec.encode(now[0]["observation"] | {"index": 1})
        assert all((row[name] == each[0]).all() for name, each in seen.items())
        assert row["action"] < 0 or codec.decode({"action": row["action"][None]}) == then[1]["action"]
    assert (rows["action"] >= 0).any()
    assert len(library_of([file], imitation__results="wins").training[""]) == 2
    with pytest.raises(sparring.InputError, match="teams include 42, <b>, a, d"):
        library_of([file], imitation__teams="nobody")


def test_a_turn_based_kaggle_game_needs_only_its_three_functions(tmp_path):
    (engine := make("connectx")).run([lambda _: 3, lambda _: 5])
    (file := tmp_path / "1.json").write_text(json.dumps(engine.toJSON()))
    library = library_of([file], f"{ROOT}/examples/tutorials/connectx.py:game")
    labels = [
        library.layouts[""].columns(library.rows("", place))["action"] for place in library.training[""]
    ]
    assert [each.ravel().tolist() for each in labels] == [[3] * 4, [5] * 3]


def test_broken_files_are_named_skipped_and_counted(tmp_path, geese_episode, monkeypatch):
    whole = json.dumps(geese_episode).encode()
    recall = next(write_recalls(tmp_path / "recalls", 1).iterdir()).read_bytes()
    monkeypatch.setattr(kaggle_file, "MAX_TEXT_BYTES", 1_000_000)
    broken = {
        "cut.json": whole[:-9],
        "cut.json.gz": gzip.compress(whole)[:-30],
        "empty.npz": b"",
        "list.json": b"[]",
        "deep.json": b"[" * 1_000_000,
        "other.json": json.dumps(geese_episode | {"name": "connectx"}).encode(),
        "wider.json": json.dumps(geese_episode | {"configuration": {"columns": 12}}).encode(),
        "huge.json.gz": gzip.compress(whole + b" " * 1_000_000),
        "recall.npz": recall,
        "method.npz": recall.replace(b"\x08\x00", b"\x48\x00"),  # One bit off in how it is compressed.
    }
    (folder := tmp_path / "episodes").mkdir()
    (folder / "folder.json").mkdir()
    for name, data in (broken | {"packed.json": gzip.compress(whole), "unpacked.json.gz": whole}).items():
        (folder / name).write_bytes(data)
    library = library_of([folder], warn=(warnings := []).append)
    assert (library.used, library.broken) == (2, len(broken))
    assert all(any(f"{folder / name}," in warning for warning in warnings) for name in broken)
    with pytest.raises(sparring.InputError, match="no episodes at"):
        imitate("geese", tmp_path / "nowhere", tmp_path / "run")
    with pytest.raises(sparring.InputError, match="files are broken"):
        imitate("geese", folder / "cut.json", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_wrong_run_folder_is_refused_before_the_episodes_are_all_read(tmp_path, monkeypatch):
    episodes, read, paths = write_recalls(tmp_path / "episodes", 5), own_file.read, []
    monkeypatch.setattr(own_file, "read", lambda path, wanted: paths.append(path) or read(path, wanted))
    (tmp_path / "config.yaml").touch()
    with pytest.raises(sparring.InputError, match="give another folder"):
        imitate(RECALL, episodes, tmp_path)
    assert len(paths) == 1


def test_recording_again_adds_other_episodes(tmp_path):
    files = [sparring.record("random", tmp_path, 1, game="CartPole-v1")[0] for _ in range(2)]
    first, second = (next(own_file.read(file, lambda *_: True)).observations for file in files)
    assert (first["observation"][0] != second["observation"][0]).all()


def test_a_label_needs_its_button(tmp_path):
    (file,) = sparring.record("random", tmp_path, 1, game=(game := probe_games.named("Labels")))
    (seat,) = own_file.read(file, lambda *_: True)
    seat.actions["action['button']"][:] = -1
    file.write_bytes(own_file.encode({0: seat}, [""], [True]))
    library = library_of([file], game)
    rows = library.layouts[""].columns(library.rows("", library.training[""][0]))
    labels = [leaf for leaf in library.roles[""].actions if leaf.button is not None]
    assert len(labels) == 3 and not any(rows[used_column(leaf)].any() for leaf in labels)


def test_beside_play_a_draw_reads_few_useless_files_and_a_resumed_run_starts_on_others(tmp_path):
    for number in range(40):
        write(tmp_path / f"{number}.npz", np.full((1, 4), number), np.ones((1, 1), int), won=not number)

    def opened(version, results):
        config = config_of(imitation__episodes=str(tmp_path), imitation__results=results)
        library = Library(config, probe(config, timed=False)[0], pytest.fail, version=version)
        return library, window.Window(library, "", np.random.default_rng(0), reuse=1)

    library, narrow = opened(0, "wins")
    narrow.draw(4)
    assert len(library._unread) >= 40 - 17
    assert [narrow.draw(4) for _ in range(3)][-1].steps["observation"].tolist() == [[0] * 4] * 4
    assert len({opened(version, "all")[1].draw(1).steps["observation"][0, 0] for version in range(4)}) > 1


@pytest.mark.parametrize("core", ["none", "gru"])
def test_a_small_window_still_serves_every_episode(tmp_path, monkeypatch, core):
    for number in range(20):
        write(tmp_path / f"{number}.npz", np.full((5, 4), number), np.ones((5, 1), int))
    library = library_of([tmp_path], "CartPole-v1", net__core=core)
    monkeypatch.setattr(window, "WINDOW_BYTES", 12 * library.layouts[""].row_bytes)
    small = window.Window(library, "", np.random.default_rng(0), reuse=1)
    drawn = [small.draw(10).steps["observation"][:, 0] for _ in range(400)]
    counts = np.bincount(np.concatenate(drawn[200:]).astype(int), minlength=20)
    assert counts.min() > 50 and small._held <= 12


def test_imitation_beside_play_outweighs_the_reward(tmp_path):
    settings = {"net__core": "gru", "imitation__weight": 10, "imitation__batch": 32, "learner__lr": 0.01}
    episodes = str(write_recalls(tmp_path / "episodes", 20, contrary=True))
    run = train(
        tmp_path / "run", RECALL, 6000, imitation__episodes=episodes, learner__target_kl=None, **settings
    )
    assert sparring.evaluate(run, 50, greedy=True)["return_mean"] == 0
    assert any("imitation" in json.dumps(line) for line in metrics(run.dir))


@pytest.mark.long
def test_two_learners_imitate_beside_play(tmp_path):
    episodes = str(write_recalls(tmp_path / "episodes", 20, contrary=True))
    settings = {"imitation.episodes": episodes, "imitation.weight": 10, "imitation.batch": 32}
    settings |= {"net.core": "gru", "learner.lr": 0.01, "learner.target_kl": None, "learner.batch": 128}
    run = sparring.train(
        RECALL, run_dir=tmp_path / "run", steps=8000, learners=2, settings=settings, quiet=True
    )
    assert sparring.evaluate(run, 50, greedy=True)["return_mean"] == 0
    assert max(line["learners"] for line in metrics(run.dir)) == 2


@pytest.mark.long
def test_imitating_the_ladders_lux_beats_the_most_common_action(tmp_path):
    if not (folder := os.environ.get("SPARRING_EPISODES")):
        pytest.skip("SPARRING_EPISODES names no folder of ladder episodes")
    result = sparring.imitate("lux", folder, run_dir=tmp_path, steps=16_000, quiet=True)
    assert result["held_out"] and result["accuracy"] > result["baseline"]


def test_episodes_without_one_legal_choice_are_refused(tmp_path):
    write(tmp_path / "1.npz", np.zeros((3, 4)), np.full((3, 1), -1))
    with pytest.raises(sparring.InputError, match="nothing to imitate"):
        imitate("CartPole-v1", tmp_path, tmp_path / "run")
