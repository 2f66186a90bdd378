"""A run on the cluster that `kubectl` points at."""

import base64
import json
import os
import shlex
import shutil
import time
from contextlib import contextmanager

import sparring
from sparring.cluster import kubectl
from tests.deployment.programs import run, succeeds
from tests.deployment.watching import Prometheus
from tests.running import wait_until

WORKERS = ("ai-server", "dispatcher", "learner")
PATIENCE_S = 300


def load_image(name):
    context = run("kubectl", "config", "current-context").strip()
    if command := os.environ.get("LOAD_IMAGE"):
        run(*shlex.split(command), name)
    elif context.startswith("kind-"):
        run("kind", "load", "docker-image", "--name", context.removeprefix("kind-"), name)
    else:
        assert shutil.which("ctr"), "set LOAD_IMAGE to a command that copies an image into this cluster"
        run("sh", "-c", 'docker save "$0" | ctr --namespace k8s.io images import -', name)


@contextmanager
def own_namespace(name):
    assert not succeeds("kubectl", "get", "namespace", name), (
        f"namespace {name} exists, and the test deletes it"
    )
    namespace = Namespace(name)
    try:
        yield namespace
    finally:
        print(
            namespace.kubectl("get", "pods"), namespace.kubectl("logs", "-l", "app=coordinator", "--tail=25")
        )
        run("kubectl", "delete", "namespace", name, "--ignore-not-found")


class Namespace:
    def __init__(self, name):
        self.name, self.address = name, f"k8s://{name}"

    def kubectl(self, *arguments):
        return run("kubectl", "--namespace", self.name, *arguments)

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "--output=json"))

    def secret(self, name, key):
        return base64.b64decode(self.get("secret", name)["data"][key]).decode()

    def replicas(self):
        return tuple(each["spec"]["replicas"] for each in self.get("deployment", *WORKERS)["items"])

    def pods(self, label="tier=run"):
        return {pod["metadata"]["name"]: pod for pod in self.get("pods", "-l", label)["items"]}

    def restarts(self):
        return sum(
            container["restartCount"]
            for pod in self.pods().values()
            for kind in ("initContainerStatuses", "containerStatuses")
            for container in pod["status"].get(kind, ())
        )

    def await_status(self, what, condition, timeout_s=PATIENCE_S):
        began, last = time.monotonic(), [None]

        def holds():
            try:
                last[0] = sparring.status(self.address)
            except sparring.InputError as error:  # The coordinator may be away.
                last[0] = error
                return None
            return condition(last[0]) and last[0]

        try:
            status = wait_until(holds, timeout_s, pause_s=1)
        except AssertionError:
            raise AssertionError(f"not {what}: {last[0]}") from None
        print(f"\n  {what}: {time.monotonic() - began:.0f} s", end="")
        return status

    def await_training(self, what, servers, learners):
        """Until exactly the present pods are members, and have trained more versions together."""

        def whole(status):
            hosts = {member["host"] for member in status["members"]}
            playing = sum(each["role"] == "ai-server" and bool(each["version"]) for each in status["members"])
            return (playing, status["learners"]) == (servers, learners) and hosts == set(self.pods())

        version = self.await_status(what, whole)["version"]
        return self.await_status("training", lambda status: status["version"] > version + 10)

    @contextmanager
    def prometheus(self):
        self.kubectl("rollout", "status", "deployment/prometheus", f"--timeout={PATIENCE_S}s")
        with kubectl.forward(self.name, "prometheus", 9090) as address:
            yield Prometheus(address)
