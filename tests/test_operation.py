"""Real processes, sockets and shared memory, through the command line."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families

import sparring
from sparring.transport.credentials import Credentials
from sparring.transport.rpc import Client
from tests.deployment.programs import ROOT
from tests.deployment.watching import dashboard_queries
from tests.games import named
from tests.running import assert_balanced, get, members, metrics, snapshot, wait_for_steps, wait_until

ROLES = ("ai-server", "dispatcher", "memory-pool", "learner", "coordinator")


def assert_no_litter(launcher, shm):
    wait_until(lambda: not launcher.survivors() and not list(shm.iterdir()), timeout_s=10)


def scrape(member):
    families = text_string_to_metric_families(get(member["metrics_address"], "/metrics")[1])
    return {sample.name: sample.value for family in families for sample in family.samples}


@pytest.mark.long
def test_eight_servers_learn_relay_weights_and_balance(launcher, tmp_path, shm):
    run = tmp_path / "runs" / "CartPole-v1"
    command = launcher.start("train", "CartPole-v1", "--servers", 8, "--dispatchers", 2)
    wait_until(lambda: any((line["return_mean"] or 0) >= 475 for line in metrics(run)))
    wait_until(lambda: sum(bool(server["version"]) for server in members(run, "ai-server")) == 8)

    everyone = {
        member["id"]: member
        for member in json.loads(launcher.start("status", run, "--json").wait().out)["members"]
    }
    assert len({member["pid"] for member in everyone.values()}) == 13
    parents = [
        everyone[member["weights_from"]] for member in everyone.values() if member["role"] == "ai-server"
    ]
    assert sorted(parent["role"] for parent in parents) == ["ai-server"] * 5 + ["learner"] * 3
    assert all(scrape(parent)["sparring_blob_bytes_served_total"] > 0 for parent in parents)
    for member in everyone.values():
        counter = {"ai-server": "steps_generated", "coordinator": "heartbeats"}.get(
            member["role"], "steps_received"
        )
        wait_until(lambda member=member, counter=counter: scrape(member).get(f"sparring_{counter}_total"))
        with closing(Client(member["address"], Credentials(""))) as client:
            assert (
                health_pb2_grpc.HealthStub(client.channel).Check(health_pb2.HealthCheckRequest()).status == 1
            )
        listening = [
            each.laddr.ip
            for each in psutil.Process(member["pid"]).net_connections()
            if each.status == "LISTEN"
        ]
        assert listening and all(address.endswith("127.0.0.1") for address in listening)
        if member["role"] in ("dispatcher", "memory-pool", "coordinator"):
            assert not any(
                "libtorch" in region.path for region in psutil.Process(member["pid"]).memory_maps()
            )

    # CartPole has no league and one reward term. `make test-cluster` covers those.
    queries = str(dashboard_queries("pipeline") + dashboard_queries("learning"))
    asked = re.findall(r"sparring_(?!run_term)\w+", queries + (ROOT / "deploy/rules/alerts.yaml").read_text())
    assert set(asked) - {name for member in everyone.values() for name in scrape(member)} == set()

    command.process.terminate()
    assert "\x1b" not in command.wait().out and "bottleneck" in command.out
    assert_balanced(metrics(run)[-1])
    assert_no_litter(launcher, shm)


def test_ctrl_c_saves_and_the_same_command_resumes(launcher, tmp_path, shm):
    run, steps = tmp_path / "runs" / "Pendulum-v1", 0
    for _ in range(2):
        command = launcher.start("train", "Pendulum-v1", "checkpoint.every_s=1000")
        seen = wait_for_steps(run, more_than=steps)["steps_trained"]
        os.killpg(command.process.pid, signal.SIGINT)  # As a terminal does.
        assert "The same command resumes" in command.wait().out and command.err == ""
        steps = metrics(run)[-1]["steps_trained"]
        assert sparring.load(run).steps_trained == steps >= seen
        assert_balanced(metrics(run)[-1])
        assert_no_litter(launcher, shm)
    assert (trained := [line["steps_trained"] for line in metrics(run)]) == sorted(trained)


def test_forked_servers_draw_differently_and_outlive_their_parents(launcher, tmp_path, shm):
    (draws := tmp_path / "draws").mkdir()
    run, game = tmp_path / "run", [named("leaves_its_draws"), f"game_args.folder={draws}"]
    command = launcher.start("train", *game, "--servers", 2, "--run-dir", run)
    wait_for_steps(run)

    def at_work():
        return sorted(each["pid"] for each in members(run, "ai-server") if each["version"])

    first, second = wait_until(lambda: len(pids := at_work()) == 2 and pids)
    assert not set.intersection(*(set((draws / str(pid)).read_text().split()) for pid in (first, second)))
    minder, nursery = psutil.Process(first).parents()[:2]
    nursery.kill()
    minder.kill()
    wait_until(lambda: len(pids := at_work()) == 2 and first not in pids and second in pids)
    command.process.terminate()
    command.wait()
    assert_no_litter(launcher, shm)


def test_a_killed_launcher_leaves_nothing_behind(launcher, tmp_path, shm):
    command = launcher.start("train", "CartPole-v1", "--run-dir", tmp_path / "run")
    seen = wait_for_steps(tmp_path / "run")["steps_trained"]
    command.process.kill()
    command.wait(-signal.SIGKILL)
    assert_no_litter(launcher, shm)
    assert sparring.load(tmp_path / "run").steps_trained >= seen


def test_a_service_that_keeps_failing_ends_the_run_with_its_traceback(launcher, tmp_path, shm):
    command = launcher.start(
        "train", named("Trouble"), "game_args.kind=raise", "--servers", 1, "--run-dir", "run"
    ).wait(1)
    assert "ai-server-0 failed 5 times" in command.err
    assert "games.py" in command.err and "ZeroDivisionError: the game's own fault" in command.err
    assert sparring.status(tmp_path / "run")["state"] == "failed"
    assert_no_litter(launcher, shm)


@pytest.mark.long
def test_a_hung_game_has_its_stack_logged_and_its_server_replaced(launcher, tmp_path):
    settings = ["game_args.kind=hang", f"game_args.marker={tmp_path / 'hung'}", "rollout.step_timeout_s=5"]
    command = launcher.start(
        "train", named("Trouble"), *settings, "--servers", 1, "--steps", 20_000, "--run-dir", "run"
    )
    assert "hung for longer than rollout.step_timeout_s" in command.wait().out
    assert "is waiting for its games to finish a step" in command.out
    assert 'games.py", line' in (tmp_path / "run" / "logs" / "ai-server-0.log").read_text()


@pytest.mark.long
def test_two_runs_never_mix(launcher, tmp_path):
    runs = {tmp_path / "a": "CartPole-v1", tmp_path / "b": "Pendulum-v1"}
    commands = [launcher.start("train", game, "--servers", 1, "--run-dir", run) for run, game in runs.items()]
    for run in runs:
        wait_for_steps(run)
    intruder = launcher.start("train", "CartPole-v1", "learner.lr=0.5", "--run-dir", tmp_path / "a").wait(2)
    assert "another run is using" in intruder.err
    assert "0.5" not in (tmp_path / "a" / "config.yaml").read_text().split("lr:")[1].split()[0]
    for run, command in zip(runs, commands, strict=True):
        assert len(sparring.status(run)["members"]) == 5
        command.process.terminate()
        command.wait()
        assert_balanced(metrics(run)[-1])


def test_overwrite_mode_drops_instead_of_waiting(launcher, tmp_path):
    slow_learner = ["net.hidden=[128,128]", "learner.batch=32", "rollout.envs=64", "pool.when_full=overwrite"]
    command = launcher.start("train", "CartPole-v1", *slow_learner, "--run-dir", tmp_path / "run")
    wait_until(
        lambda: any(
            line["dropped_by_reason"].get("overwritten") and line["version"]
            for line in metrics(tmp_path / "run")
        )
    )
    command.process.terminate()
    command.wait()
    assert_balanced(metrics(tmp_path / "run")[-1])


@pytest.mark.long
def test_memory_is_flat_over_thousands_of_versions(launcher, tmp_path):
    run = tmp_path / "run"
    launcher.start("train", "CartPole-v1", "checkpoint.every_s=0.5", "--run-dir", run)

    def usage(after_version):
        wait_until(lambda: any(line["version"] > after_version for line in metrics(run)))
        processes = launcher.survivors()
        return sum(each.memory_info().rss for each in processes), sum(each.num_fds() for each in processes)

    memory, descriptors = usage(1000)
    later_memory, later_descriptors = usage(metrics(run)[-1]["version"] + 2000)
    # Keeping every batch would add about 80 MB.
    assert later_memory - memory < 25e6 and later_descriptors - descriptors < 10


def test_serve_in_any_order_and_reopen_with_a_raised_budget(launcher, tmp_path, monkeypatch):
    monkeypatch.setenv("SPARRING_TOKEN", "secret\n")
    address, run = f"unix:{tmp_path / 'socket'}", tmp_path / "run"
    workers = [launcher.start("serve", role, "--coordinator", address) for role in ROLES[:-1]]
    wait_until(lambda: all(f"waiting for the coordinator at {address}" in worker.err for worker in workers))
    ports = [re.search(r"metrics on (\S+)", worker.err)[1] for worker in workers]

    def probes(path):
        return {get(port, path)[0] for port in ports}

    assert (probes("/healthz"), probes("/readyz")) == ({200}, {503})
    for steps in (102_400, 204_800):
        coordinator = launcher.start(
            "serve", "coordinator", "CartPole-v1", "--steps", steps, "--run-dir", run, "--listen", address
        )
        wait_for_steps(run, more_than=steps - 1)
        wait_until(lambda: sparring.status(address)["state"] == "finished")
        assert sparring.load(run).steps_trained == steps
        assert_balanced(sparring.status(address))
        wait_until(lambda: probes("/readyz") == {200})
        stranger = launcher.start("serve", "dispatcher", "--coordinator", address, SPARRING_TOKEN="wrong")
        assert "refused SPARRING_TOKEN" in stranger.wait(2).err
        coordinator.process.terminate()
        coordinator.wait()
    for worker in workers:
        assert worker.process.poll() is None
        worker.process.terminate()
        worker.wait()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "Cartpole-v1"], "unknown game Cartpole-v1; did you mean CartPole-v1"),
        (["train", "nowhere.py:make"], "there is no file"),
        (["train", "no.such.module:make"], "there is no module"),
        (["train", "__main__:make"], "%%writefile"),
        (["train", named("not_an_env")], "returned a int"),
        (["train", named("Unsupported")], "observation['chat'][1] has the unsupported space Text"),
        (["train", "CartPole-v1", "learner.gama=1"], "the nearest is learner.gamma"),
        (["train", "CartPole-v1", "--steps", "0"], "budget.steps=0"),
        (["train", "CartPole-v1", "--run-dir", "command-1.out/run"], "cannot write the run folder"),
        (["eval", "nowhere"], "nowhere is no run folder or policy file"),
        (["status", "."], "not a run folder"),
        (["serve", "learner"], "--coordinator"),
        (["serve", "coordinator", "geese", "--run-dir=runs/a", "--kubernetes"], "needs a pod"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_input_gets_one_message(launcher, tmp_path, shm, arguments, message):
    command = launcher.start(*arguments).wait(2)
    assert message in command.err and command.err.count("\n") == 1
    assert command.out in ("", "waiting for the coordinator to make the game\n")  # On a busy machine.
    assert not (tmp_path / "runs").exists()
    assert_no_litter(launcher, shm)


def test_a_ring_that_cannot_fit_is_refused_at_start(launcher, shm):
    huge = [
        "game_args.size=500000",
        "learner.batch=16000000",
        "rollout.envs=1",
        "net.hidden=[]",
        "--servers",
        1,
    ]
    assert "--shm-size" in launcher.start("train", named("Counter"), *huge).wait(2).err
    assert_no_litter(launcher, shm)


def test_a_factorys_own_error_shows_its_traceback(launcher, tmp_path):
    assert (
        "ZeroDivisionError: the factory's own fault" in launcher.start("train", named("broken")).wait(1).err
    )
    assert not snapshot(tmp_path / "runs")


def test_eval_json_is_alone_on_standard_output(launcher):
    result = json.loads(
        launcher.start("eval", "random", "--game", named("Chatty"), "--episodes", 7, "--json").wait().out
    )
    assert (result["episodes"], result["return_mean"], result["length_mean"]) == (7, 1, 3)


@pytest.mark.parametrize("game", ["script.py:make", "script:make"])
def test_a_script_with_no_main_guard_trains_its_own_game(tmp_path, game):
    (script := tmp_path / "script.py").write_text(
        "import gymnasium, os, sparring\n"
        "def make(): return gymnasium.make('CartPole-v1')\n"
        # Bounds the spawning of runs, should it ever come back.
        "os.environ['DEPTH'] = depth = os.environ.get('DEPTH', '') + '.'\n"
        "assert len(depth) < 3\n"
        f"run = sparring.train({game!r}, steps=2048, settings={{'learner.lr': 3e-5}}, quiet=True)\n"
        "print(run.state, sparring.load(run).config.learner.lr)"
    )
    result = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=90
    )
    assert result.stdout.endswith("finished 3e-05\n") and result.stderr == ""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_game_may_have_subprocesses_and_change_directory(launcher, tmp_path, shm, method):
    settings = [f"game_args.method={method}", "rollout.envs=2", "--servers", 1, "--steps", 1024]
    launcher.start("train", named("Simulator"), *settings, "--run-dir", "run").wait()
    assert_balanced(metrics(tmp_path / "run")[-1])
    assert_no_litter(launcher, shm)


def test_a_game_that_is_never_made_is_reported_and_can_be_stopped(launcher, shm):
    command = launcher.start("train", named("never_made"))
    wait_until(lambda: "waiting for the coordinator to make the game" in command.out)
    command.process.terminate()
    command.wait(1)
    assert_no_litter(launcher, shm)


def test_a_second_ctrl_c_breaks_out_of_a_hung_serial_game(launcher, tmp_path):
    settings = ["game_args.kind=hang", f"game_args.marker={tmp_path / 'hung'}"]
    command = launcher.start("train", named("Trouble"), *settings, "--serial", "--run-dir", "run")
    wait_until((tmp_path / "hung").exists)
    wait_until(lambda: command.process.send_signal(signal.SIGINT) or "time.sleep(3600)" in command.err)
    command.process.wait(30)
