"""`make test-cluster`: a user's day on a real cluster. Each test goes on from the one before."""

import itertools
import json
import re
import shutil
import sys
import time

import pytest
import yaml

import sparring
from tests.deployment.kube import load_image, own_namespace
from tests.deployment.programs import ROOT, run, succeeds
from tests.deployment.watching import ROLES, UPSTREAM, prometheus_image
from tests.running import wait_until

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The files that a user would edit."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("deploy", "examples"):
        shutil.copytree(ROOT / name, folder / name)
    load_image("sparring:local")
    if (image := prometheus_image(tmp_path_factory.mktemp("prometheus"))) != UPSTREAM:
        load_image(image)
        edit(folder / "deploy" / "41-prometheus.yaml", UPSTREAM, image)
    return folder


@pytest.fixture(scope="module")
def first():
    with own_namespace("sparring") as namespace:
        yield namespace


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count == 1
    path.write_text(text)


def add_settings(path, settings):
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | settings))


def apply_with_budget(checkout, steps):
    edit(checkout / "deploy" / "10-run.yaml", r"steps: \S+", f"steps: {steps}")
    run("kubectl", "apply", "-f", checkout / "deploy")


def await_release(namespace):
    status = namespace.await_status("finished", lambda status: status["state"] == "finished")
    namespace.await_status("the workers have gone", lambda _: len(namespace.pods()) == 1)
    assert namespace.replicas() == (0, 0, 0)
    return status


def compiled_kernels(*start):
    return sorted(run(*start, "-c", "find numba -name '*.nbc'").split())


def assert_nothing_was_compiled(namespace):
    built = compiled_kernels("docker", "run", "--rm", "--entrypoint=sh", "sparring:local")
    assert built == compiled_kernels("kubectl", "-n", namespace.name, "exec", "deploy/ai-server", "--", "sh")
    assert len(built) > 5


def test_one_apply_and_it_learns(checkout, first):
    run("kubectl", "apply", "--warnings-as-errors", "-f", checkout / "deploy")
    first.await_training("applied", servers=1, learners=1)
    first.kubectl("wait", "--for=condition=Ready", "pods", "-l", "tier=run", "--timeout=60s")
    assert first.pods("app=grafana")  # The restricted profile has admitted it, whether or not its image came.
    assert len({first.secret("token", "token"), first.secret("grafana", "password"), "", "admin"}) == 4
    first.await_status(
        "0.8 against greedy", lambda s: s.get("eval", {}).get("greedy", {}).get("score", 0) > 0.8
    )
    assert_nothing_was_compiled(first)


def test_the_accounts_can_do_no_more_than_their_work(first):
    def may(account, *what):
        user = f"--as=system:serviceaccount:sparring:{account}"
        return succeeds("kubectl", "auth", "can-i", "--namespace=sparring", user, *what)

    assert may("coordinator", "patch", "deployments/ai-server", "--subresource=scale")
    assert not may("coordinator", "patch", "deployments/grafana", "--subresource=scale")
    for account, what in itertools.product(
        ("coordinator", "prometheus", "default"),
        (
            "patch deployments/ai-server",
            "create pods",
            "list secrets",
            "create secrets",
            "patch configmaps/run",
        ),
    ):
        assert not may(account, *what.split())


def test_servers_and_learners_scale(first):
    for deployment, replicas, fleet in (
        ("ai-server", 4, (4, 1)),
        ("ai-server", 2, (2, 1)),
        ("learner", 2, (2, 2)),
    ):
        first.kubectl("scale", f"deployment/{deployment}", f"--replicas={replicas}")
        status = first.await_training(f"{deployment} scaled to {replicas}", *fleet)
    assert status["steps_lost"] == 0
    with first.prometheus() as prometheus:
        wait_until(
            lambda: prometheus.targets_up() == dict.fromkeys(ROLES, 2) | {"coordinator": 1, "dispatcher": 1}
        )
        assert len(prometheus.values("sparring_ring_fill")) == 2
        assert list(prometheus.alerts().values()) == ["inactive"] * 7


@pytest.mark.parametrize(
    "app", ["ai-server", "dispatcher", "learner", "coordinator", "prometheus", "grafana"]
)
def test_a_deleted_pod_costs_no_training(first, app):
    before, victim = sparring.status(first.address), next(iter(first.pods(f"app={app}")))
    first.kubectl("delete", "pod", victim)
    after = first.await_training(f"{app} replaced", servers=2, learners=2)
    assert after["run_id"] == before["run_id"] and after["steps_trained"] > before["steps_trained"]
    assert victim not in (now := first.pods(f"app={app}")) and now
    assert first.restarts() == 0


def test_applying_again_changes_nothing(checkout, first):
    def state():
        secrets = first.secret("token", "token"), first.secret("grafana", "password")
        return first.replicas(), secrets, set(first.pods()), sparring.status(first.address)["run_id"]

    before = state()
    run("kubectl", "apply", "-f", checkout / "deploy")
    first.await_training("applied again", servers=2, learners=2)
    assert state() == before and before[0] == (2, 1, 2)


def test_a_wrong_edit_is_reported_and_training_goes_on(checkout, first):
    edit(checkout / "deploy" / "10-run.yaml", "game: geese", "game: geese\n    eval.against: gredy")
    run("kubectl", "apply", "-f", checkout / "deploy")
    first.await_status("the edit is refused", lambda s: any("mean greedy" in each for each in s["notices"]))
    edit(checkout / "deploy" / "10-run.yaml", "gredy", "greedy")
    assert first.restarts() == 0
    first.await_training("under the old settings", servers=2, learners=2)


def test_the_run_finishes_and_the_workers_stay_gone(checkout, first, tmp_path):
    sparring.pull(first.address, tmp_path / "run")  # While it trains.
    apply_with_budget(checkout, 1000)
    status = await_release(first)
    run("kubectl", "apply", "-f", checkout / "deploy")
    first.kubectl("delete", "pod", "-l", "app=coordinator")
    first.await_status("the coordinator is back", lambda status: status["state"] == "finished")
    time.sleep(20)
    assert first.replicas() == (0, 0, 0) and len(first.pods()) == 1

    command = (sys.executable, "-m", "sparring")
    assert f"{status['steps_trained']:,} steps" in run(*command, "pull", first.address, tmp_path / "run")
    result = json.loads(
        run(*command, "eval", tmp_path / "run", "--against=greedy", "--episodes=1000", "--json")
    )
    print(f"\n  score {result['score']:.3f} against greedy at {status['steps_trained']:,} steps", end="")
    assert result["score"] > 0.9
    run(*command, "report", tmp_path / "run")


def test_a_raised_budget_brings_them_back(checkout, first):
    steps = sparring.status(first.address)["steps_trained"]
    apply_with_budget(checkout, 1e12)
    first.await_training("the workers are back", servers=2, learners=2)
    assert first.replicas() == (2, 1, 2)
    apply_with_budget(checkout, 1000)
    first.kubectl("rollout", "restart", "deployment/coordinator")
    assert await_release(first)["steps_trained"] > steps


def test_a_second_run_fills_every_panel(checkout, first):
    overlay = checkout / "examples" / "second-run"
    quick = {"eval": {"every_s": 5, "episodes": 2}, "league": {"max_wait_s": 20}, "rollout": {"envs": 64}}
    add_settings(overlay / "run.yaml", quick)
    with own_namespace("sparring-duel") as second:
        run("kubectl", "apply", "--warnings-as-errors", "-k", overlay)
        second.await_training("applied", servers=1, learners=1)
        assert second.secret("token", "token") != first.secret("token", "token")
        with second.prometheus() as prometheus:
            found = prometheus.await_every_panel()
            assert prometheus.targets_up() == dict.fromkeys(ROLES, 1)  # And none of the first run's.
        print(*(f"\n  {title}: {value:.4g}" for (title, _), value in found.items()))
        by_title = {title: value for (title, _), value in found.items()}
        assert by_title["Compression"] > 2 and by_title["Reuse"] == 1 and 0 < by_title["Weight delay"] < 5
        assert_nothing_was_compiled(second)


def test_the_autoscaler_follows_a_users_own_game(checkout, first, tmp_path, monkeypatch):
    overlay = checkout / "examples" / "own-game"
    run("docker", "build", "--tag", "my-game:local", overlay)
    load_image("my-game:local")
    add_settings(
        overlay / "run.yaml", {"budget": {"steps": 10**12}, "autoscale": {"max_servers": 4, "every_s": 10}}
    )
    run("kubectl", "apply", "-k", overlay)
    first.await_status(
        "a new run has the workers", lambda s: s["game"] == "my_game:Catch" and s["learners"] == 2
    )
    first.kubectl("scale", "deployment/learner", "deployment/ai-server", "--replicas=1")
    first.await_training("four servers for the slow game", servers=4, learners=1)

    add_settings(overlay / "run.yaml", {"game_args": {"step_s": 0}, "pool": {"reuse": 8}})
    run("kubectl", "apply", "-k", overlay)
    first.await_training("one server for the fast game", servers=1, learners=1)
    for _ in range(12):
        time.sleep(5)
        assert first.replicas() == (1, 1, 1)

    monkeypatch.chdir(overlay)
    pulled = sparring.pull(first.address, tmp_path / "catch")
    assert sparring.evaluate(pulled, episodes=200, greedy=True)["return_mean"] > 0.95


def test_a_new_project_trains_as_its_readme_says(checkout, tmp_path, monkeypatch):
    monkeypatch.chdir(sparring.new(tmp_path / "fresh").parent)
    run("docker", "build", "--tag", "fresh:local", ".")
    load_image("fresh:local")
    with own_namespace("sparring-fresh") as fresh:
        run("kubectl", "apply", "--warnings-as-errors", "-k", "deploy")
        fresh.await_training("applied", servers=1, learners=1)
        sparring.set_settings(fresh.address, {"budget.steps": 400_000})
        status = fresh.await_status("finished", lambda status: status["state"] == "finished")
        assert 400_000 <= status["steps_trained"] < 2e6
        pulled = sparring.pull(fresh.address, "runs/from-cluster")
    print(f"\n  score: {(score := sparring.evaluate(pulled, 400, against='random', greedy=True)['score'])}")
    assert score > 0.7
