"""The league at work: in the coordinator's core, on an AI server, and in whole runs."""

import hashlib
import json
import os
import signal
from collections import Counter

import numpy as np
import pytest
import safetensors.numpy
from sparring.services.ai_server.core import AiServer

import sparring
from sparring.data.layout import STEP
from sparring.envs.find import make_env
from sparring.league.store import read_table
from sparring.runs.progress import State
from sparring.training.trainer import Trainer
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.meter import Meter
from sparring.transport.wire.coordinator_pb2 import Assignment, Report
from sparring.transport.wire.league_pb2 import Contestant, Match, MatchProgress, Tally
from tests.cluster import Cluster
from tests.league_games import HANDS, HANDS_GAME
from tests.playing import config_of, job_of, unrolls
from tests.running import assert_balanced, members, metrics, snapshot, wait_until

ROCK = Contestant(bot="rock")


class Stadium(Cluster):
    """A coordinator, with one made-up server that plays whatever it is given at once."""

    def __init__(self, folder, **given):
        super().__init__(folder, **{"game": HANDS_GAME, "league__anchor": "rock", **given})
        self.server, self.version = self.join("ai-server", "server"), 0

    @property
    def table(self):
        return self.core.league.table

    def play(self, score_of=lambda match: 0.5, rounds=1):
        played = []
        for _ in range(rounds):
            played += (matches := self.assignments["server"].matches)
            self.server.ClearField("matches")
            for match in matches:
                points, episodes = score_of(match), match.episodes
                result = Tally(episodes=episodes, points=points * episodes, squared_points=points * episodes)
                self.server.matches.append(MatchProgress(id=match.id, started=episodes, result=result))
            self.run(0.1)
        return played

    def checkpoint(self):
        self.version += 1
        self.save(self.version, 100 * self.version)


def trains(match):
    return not match.home.WhichOneof("source")


def test_a_result_sent_twice_counts_once(tmp_path):
    stadium = Stadium(tmp_path, league__opponents="rock")
    played = stadium.play(lambda match: 1)
    elo = stadium.table.latest_elo
    stadium.run(1)  # The same report, ten times more.
    assert stadium.table.players["rock"].episodes == sum(match.episodes for match in played) > 0
    assert stadium.table.latest_elo == elo > 0
    stadium.core.close()
    stadium.open(game=HANDS_GAME)
    stadium.run(1)
    assert stadium.table.latest_elo == elo


def test_a_crashed_game_is_no_loss_and_its_match_is_played_again(tmp_path):
    stadium = Stadium(tmp_path, league__opponents=["rock", "paper"], league__pair_episodes=4)
    assert sum(match.episodes for match in stadium.assignments["server"].matches if not trains(match)) == 4
    del stadium.reports["server"]
    stadium.run(5)
    assert stadium.table.results == {} and stadium.table.latest_elo == 0
    stadium.server = stadium.join("ai-server", "server")
    stadium.play(rounds=5)
    assert stadium.table.between("rock", "paper") == (2, 4)


def test_matchmaking_returns_to_the_opponents_that_beat_us(tmp_path):
    stadium = Stadium(tmp_path, league__opponents=list(HANDS))
    for nemesis in ("paper", "scissors", "paper"):
        played = stadium.play(lambda match, nemesis=nemesis: float(match.away.bot != nemesis), rounds=300)
        met = Counter(match.away.bot for match in played[len(played) // 2 :] if trains(match))
        # A quarter of the games are spread evenly, which is how it notices the change.
        assert met[nemesis] / met.total() == pytest.approx(0.75 + 0.25 / 3, abs=0.08)
        assert len(met) == 3


def test_a_snapshot_waits_for_mastery_or_for_the_longest_wait(tmp_path):
    stadium = Stadium(tmp_path, league__opponents="rock", league__max_wait_s=30)

    def snapshots_after(seconds, our_score):
        stadium.play(lambda match: our_score, rounds=10 * seconds)
        stadium.checkpoint()
        return len(stadium.table.snapshots())

    assert snapshots_after(20, 0.55) == 0
    assert snapshots_after(2, 0.7) == 1
    assert snapshots_after(29, 0.5) == 1
    assert snapshots_after(2, 0.5) == 2
    stadium.run(10)  # Nobody has played the new one yet.
    assert snapshots_after(0, 1) == 2


def test_pool_and_disk_stay_flat_over_many_snapshots(tmp_path):
    stadium = Stadium(tmp_path, league__size=4, league__max_wait_s=0.1, league__pair_episodes=2)
    sizes = []
    for _ in range(60):
        stadium.play(rounds=2)
        stadium.checkpoint()
        on_disk = [
            path.stat().st_size for path in (tmp_path / "league.sqlite", *tmp_path.glob("snapshots/*"))
        ]
        sizes.append((len(on_disk), sum(on_disk) // 1000))
    assert stadium.table.admitted == 60 and len(set(sizes[10:])) == 1 and sizes[-1][0] == 5
    assert len(stadium.table.results) <= 15
    stadium.play(rounds=20)
    assert all(stadium.table.matrix()[1][~np.eye(6, dtype=bool)] >= 2)


def test_best_is_the_newest_policy_that_is_not_clearly_worse(tmp_path):
    stadium = Stadium(tmp_path, eval__every_s=1, eval__episodes=100, league__max_wait_s=1000)
    stadium.checkpoint()
    assert sparring.load(f"{tmp_path}@best").version == 1  # Until the first evaluation, the latest.
    for result, best in [(0.5, 2), (0.8, 3), (0.5, 3), (0.78, 5), (0.6, 5)]:
        stadium.run(1.1)
        stadium.checkpoint()
        stadium.play(lambda match, result=result: 0.5 if trains(match) else result, rounds=60)
        line = stadium.core.line
        assert (line["eval_steps"], line["eval_score"]) == (100 * stadium.version, pytest.approx(result))
        assert sparring.load(f"{tmp_path}@best").version == best


def test_a_damaged_snapshot_costs_only_itself(tmp_path):
    stadium = Stadium(tmp_path, league__max_wait_s=0.1)
    for _ in range(2):
        stadium.play(rounds=5)
        stadium.checkpoint()
    stadium.core.close()
    (tmp_path / "snapshots" / "000001.safetensors").write_bytes(b"")
    stadium.open(game=HANDS_GAME)
    assert [player.name for player in stadium.table.snapshots()] == ["snapshot 2"]
    assert "the results of snapshot 1 are forgotten" in " ".join(stadium.core.notices())


def test_a_league_that_cannot_be_saved_fails_the_run(tmp_path):
    stadium = Stadium(tmp_path)
    (tmp_path / "league.sqlite").unlink()
    (tmp_path / "league.sqlite").mkdir()
    stadium.play(rounds=30)
    assert stadium.core.progress.state is State.FAILED
    assert "cannot write the league" in stadium.core.progress.failure


def paper_policy(config, spec):
    trainer = Trainer(config, spec)
    trainer.roles[""].policy.heads[0].bias.data[1] = 100
    return trainer


class Server:
    """An AI server whose latest policy always plays paper."""

    def __init__(self, envs=8, **settings):
        config = config_of(HANDS_GAME, league__latest=0, league__rating_share=0.5, **settings)
        self.spec, self.store = make_env(config, 1).spec, BlobStore()
        self.store.publish(Blob.of(safetensors.numpy.save(paper_policy(config, self.spec).weights())))
        self.core = AiServer(job_of(config, self.spec, envs=envs), Meter(), self.store, clock=lambda: 0)

    def play(self, ticks, *matches):
        self.core.follow(Assignment(matches=matches, parcel_rows=10**6))
        assert all(self.core.step() for _ in range(ticks))
        self.core.describe(report := Report())
        return {progress.id: progress for progress in report.matches}

    def unrolls(self):
        self.core.outbox.parcel_rows = 1
        return unrolls(self.spec, self.core.layout.from_bytes(self.core.outgoing(0).payload))


def test_frozen_seats_are_never_trained_on_and_stay_for_the_whole_episode():
    server = Server(game_args={"rounds": 3})
    training = Match(id=1, away=ROCK, episodes=40, home_teams=1)
    rating = Match(id=2, home=Contestant(bot="scissors"), away=ROCK, episodes=10, home_teams=1)
    assert not server.play(7, training, rating)[1].HasField("result")
    results = server.play(60, training, rating)
    assert (results[1].result.episodes, results[1].result.points, results[1].result.returns) == (40, 40, 120)
    assert (results[2].result.episodes, results[2].result.points) == (10, 0)
    found = server.unrolls()
    assert all((unroll["action"][unroll["kind"] == STEP] == 1).all() for unroll in found)
    wins = Counter(int(unroll["observation"][0, 0]) for unroll in found for r in unroll["reward"][:-1] if r)
    assert wins == {0: 60, 1: 60}  # From both seats alike.


def test_a_match_that_is_called_off_ends_its_episodes_and_is_forgotten():
    server = Server(game_args={"rounds": 5})
    started = server.play(6, Match(id=1, away=ROCK, episodes=100, home_teams=1))[1].started
    assert server.play(10)[1].started == started > 0
    assert server.play(1) == {}
    assert sum(unroll["reward"][:-1].sum() for unroll in server.unrolls()) == 5 * started


def test_results_follow_the_ranks_and_not_shaped_reward():
    results = Server(game_args={"bribe": 10}).play(20, Match(id=1, away=ROCK, episodes=20, home_teams=1))
    assert (results[1].result.points, results[1].result.returns) == (20, -200)


def test_a_match_waits_for_its_snapshot_while_self_play_goes_on():
    server = Server()
    config = config_of(HANDS_GAME, net__hidden=[5])  # An opponent may have any network.
    blob = Blob.of(paper_policy(config, server.spec).checkpoint(0).policy_only().encode())
    match = Match(id=1, away=Contestant(blob=blob.name), episodes=10, home_teams=1)
    assert server.play(5, match)[1].started == 0 and server.core.bench.wanted == {blob.name}
    server.store.shelf[blob.name] = blob
    assert server.play(5, match)[1].result.points == 5


QUICK = {"league.max_wait_s": 1, "eval.every_s": 1, "eval.episodes": 20, "league.pair_episodes": 20}
BOTS = {"league.opponents": list(HANDS), "eval.against": ["rock"]}


def train(folder, steps, game=HANDS_GAME, **settings):
    return sparring.train(
        game, run_dir=folder, steps=steps, settings=QUICK | settings, serial=True, quiet=True
    )


def test_a_run_shows_the_cycle_and_keeps_its_league_over_a_resume(tmp_path):
    run = train(tmp_path, 40_000, **BOTS)
    before, files = read_table(tmp_path / "league.sqlite"), snapshot(tmp_path / "snapshots")
    assert before.between("paper", "rock") == before.between("scissors", "paper") == (20, 20)
    assert {"rock", "paper", "scissors"} in map(set, before.cycles(most=100))
    assert before.players["random"].elo == 0 and len(files) == run.status["snapshots"] >= 3
    assert run.status["eval"]["rock"]["episodes"] >= 20
    assert_balanced(run.status)

    count = len(metrics(tmp_path))
    train(tmp_path, 80_000)
    resumed, after = metrics(tmp_path)[count], read_table(tmp_path / "league.sqlite")
    assert {key: resumed[key] for key in ("eval", "snapshots")} == {
        k: run.status[k] for k in ("eval", "snapshots")
    }
    assert resumed["elo"] == pytest.approx(before.latest_elo, abs=0.1)
    assert after.admitted > before.admitted and after.between("paper", "rock") == (20, 20)
    assert all(after.players[name].episodes >= player.episodes for name, player in before.players.items())
    assert files.items() < snapshot(tmp_path / "snapshots").items()  # Training has not touched them.
    assert len(set(map(bytes, files.values()))) == len(files)


def test_a_serial_league_repeats_exactly(tmp_path):
    def digest(folder, every_s):
        train(folder, 30_000, **BOTS, **{"checkpoint.every_s": every_s})
        tensors = safetensors.numpy.load_file(folder / "policy.safetensors")
        weights = hashlib.sha256(b"".join(tensors[name].tobytes() for name in sorted(tensors))).hexdigest()
        return weights, read_table(folder / "league.sqlite").results

    assert digest(tmp_path / "a", 1000) == digest(tmp_path / "b", 0.02)


def test_it_learns_to_beat_a_users_policy_which_stays_after_its_file_is_gone(tmp_path):
    config = config_of(HANDS_GAME)
    rival = tmp_path / "rival.safetensors"
    rival.write_bytes(paper_policy(config, make_env(config, 1).spec).checkpoint(0).encode())
    only_the_rival = {"league.opponents": str(rival), "league.latest": 0, "league.admit_score": 1}
    train(tmp_path / "run", 1000, **only_the_rival, **{"league.max_wait_s": 1000})
    rival.rename(moved := tmp_path / "moved.safetensors")
    run = train(tmp_path / "run", 60_000, **{"league.max_wait_s": 1000})
    assert sparring.evaluate(run, against=moved, greedy=True)["win_rate"] == 1


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        (HANDS_GAME, {"league.opponents": "rok"}, "did you mean rock"),
        (HANDS_GAME, {"eval.against": "no/such/run"}, "bots are random, rock, paper, scissors"),
        (HANDS_GAME, {"league.anchor": "agent.py"}, "no Kaggle game"),
        (HANDS_GAME, {"league.opponents": "tests/formats/1/pendulum"}, "trained on other spaces"),
        (HANDS_GAME, {"league": {"latest": 0, "uniform": 0, "prioritized": 0}}, "must be above 0"),
        ("CartPole-v1", {"league.opponents": "greedy"}, "has one team"),
    ],
)
def test_a_wrong_opponent_is_refused_and_leaves_no_folder(tmp_path, game, settings, message):
    with pytest.raises(sparring.InputError, match=message):
        train(tmp_path / "run", 1, game, **settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("workers", [1, 2])
def test_eval_rotates_seats_and_opponents(workers):
    result = sparring.evaluate("paper", 126, against=HANDS, game=HANDS_GAME, workers=workers)
    assert {name: part["score"] for name, part in result["by_opponent"].items()} == dict(
        zip(HANDS, (1, 0.5, 0), strict=True)
    )
    assert [part["episodes"] for part in result["by_opponent"].values()] == [42] * 3
    rates = [result[name] for name in ("win_rate", "draw_rate", "loss_rate", "score")]
    assert rates == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0.5])
    with pytest.raises(sparring.InputError, match="nobody to play against"):
        sparring.evaluate("random", against="random", game="CartPole-v1")


@pytest.mark.long
def test_real_processes_run_the_league_through_crashes(launcher, tmp_path):
    settings = [f"{key}={json.dumps(value)}" for key, value in (QUICK | BOTS).items()]
    command = launcher.start(
        "train", HANDS_GAME, *settings, "--servers", 2, "--run-dir", run := tmp_path / "run"
    )

    def snapshots_that_played():
        table = read_table(run / "league.sqlite")
        return [p.name for p in table.snapshots() if p.episodes and table.between(p.name, "rock")[1]]

    for role in ("ai-server", "coordinator"):
        known = set(wait_until(snapshots_that_played))
        os.kill(wait_until(lambda role=role: members(run, role))[0]["pid"], signal.SIGKILL)
        wait_until(lambda known=known: len(set(snapshots_that_played()) - known) >= 2)
    wait_until(lambda: "eval" in metrics(run)[-1])
    command.process.send_signal(signal.SIGINT)
    assert " v rock" in command.wait().out
    assert read_table(run / "league.sqlite").between("paper", "rock") == (20, 20)
    result = json.loads(launcher.start("eval", f"{run}@best", "--against", "rock", "--json").wait().out)
    assert result["episodes"] == 100 and result["score_ci95"][0] <= result["score"] <= result["score_ci95"][1]


def test_best_does_not_fall_far_behind_while_evaluation_is_slow(tmp_path):
    stadium = Stadium(tmp_path, eval__every_s=1)
    stadium.run(1.1)
    stadium.checkpoint()
    stadium.play(rounds=60)
    for best in (1, 3):
        stadium.checkpoint()
        assert sparring.load(f"{tmp_path}@best").version == best
    stadium.core.close()
    assert "eval" in stadium.core.line
    stadium.open(game=HANDS_GAME, eval__against=[])
    assert "eval" not in stadium.core.line


def test_a_snapshot_cannot_be_named_as_a_fixed_player(tmp_path):
    stadium = Stadium(tmp_path, league__max_wait_s=0.1)
    stadium.checkpoint()
    stadium.core.close()
    with pytest.raises(sparring.InputError, match=r"snapshots/000001\.safetensors"):
        stadium.open(game=HANDS_GAME, league__anchor="snapshot 1")


def test_a_kaggle_opponent_is_found_again_after_a_move(tmp_path, monkeypatch):
    def source_from(folder):
        monkeypatch.chdir(folder)
        cluster = Cluster(tmp_path / "run", game="geese", league__opponents="agent.py")
        cluster.core.close()
        return cluster.core.league.table.players["agent.py"].source

    (old := tmp_path / "old").mkdir()
    (old / "agent.py").write_text("def agent(): return 'EAST'")
    assert source_from(old) == source_from(tmp_path) == str(old / "agent.py")
    new = old.rename(tmp_path / "new")
    with pytest.raises(sparring.InputError, match="cannot read"):
        source_from(tmp_path)
    assert source_from(new) == str(new / "agent.py")


def test_evaluation_workers_die_with_their_parent(launcher):
    command = launcher.start("eval", "random", "--game", "Acrobot-v1", "--episodes", 10**6, "--workers", 2)
    wait_until(lambda: len(launcher.survivors()) == 2)
    command.process.kill()
    wait_until(lambda: not launcher.survivors())


def test_a_new_snapshot_plays_before_anyone_is_drawn(tmp_path):
    stadium = Stadium(tmp_path, league__opponents=list(HANDS), league__max_wait_s=1)
    stadium.play(lambda match: 0, rounds=50)  # The bots would get most of the draws.
    stadium.checkpoint()
    stadium.play(rounds=1)
    following = [match for match in stadium.play(rounds=2) if trains(match)]
    assert len(following) >= 4 and all(match.away.blob for match in following)
