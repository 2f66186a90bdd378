"""Asks a real Prometheus what the dashboards ask it."""

import json
import math
import shutil
import urllib.parse
import urllib.request

import yaml

from tests.deployment.programs import ROOT, run, succeeds
from tests.running import get, wait_until

UPSTREAM = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["prometheus"]["image"]
ROLES = {"coordinator", "ai-server", "dispatcher", "memory-pool", "learner"}
_STAND_IN = """FROM python:3.14-slim
COPY prometheus /bin/
RUN install -d -o 65534 /prometheus
USER 65534
WORKDIR /prometheus
ENTRYPOINT ["/bin/prometheus"]
"""


def prometheus_image(folder):
    """The upstream one. Where no registry can be reached, one made from the `prometheus` on PATH."""
    if succeeds("docker", "pull", UPSTREAM):
        return UPSTREAM
    assert shutil.which("prometheus"), f"cannot pull {UPSTREAM}, and there is no prometheus on PATH"
    shutil.copy(shutil.which("prometheus"), folder)
    (folder / "Dockerfile").write_text(_STAND_IN)
    run("docker", "build", "--tag", "sparring-test-prometheus:local", folder)
    return "sparring-test-prometheus:local"


def dashboard_queries(name="*"):
    """(title, PromQL) from the JSON that Grafana gets."""
    return [
        (panel["title"], target["expr"].replace("$__rate_interval", "20s"))
        for path in sorted((ROOT / "deploy" / "dashboards").glob(f"{name}.json"))
        for panel in json.loads(path.read_text())["panels"]
        for target in panel["targets"]
    ]


class Prometheus:
    def __init__(self, address):
        self._address = address

    def get(self, path, **arguments):
        code, text = get(self._address, f"/api/v1/{path}?{urllib.parse.urlencode(arguments)}")
        assert code == 200, text
        return json.loads(text)["data"]

    def values(self, query):
        return [float(series["value"][1]) for series in self.get("query", query=query)["result"]]

    def targets_up(self):
        found = self.get("query", query="sum by (role) (up)")["result"]
        return {series["metric"]["role"]: int(series["value"][1]) for series in found}

    def alerts(self):
        """The state of each rule that has been evaluated without an error."""
        rules = [rule for group in self.get("rules")["groups"] for rule in group["rules"]]
        return {rule["name"]: rule["state"] for rule in rules if rule["health"] == "ok"}

    def await_every_panel(self, but=(), timeout_s=300):
        """Returns the first value of each query."""
        wanted, found = [each for each in dashboard_queries() if each[0] not in but], {}

        def all_answer():
            for each in wanted:
                if (values := self.values(each[1])) and all(map(math.isfinite, values)):
                    found[each] = values[0]
            return len(found) == len(wanted)

        try:
            wait_until(all_answer, timeout_s, pause_s=5)
        except AssertionError:
            raise AssertionError(f"no data for {[each for each in wanted if each not in found]}") from None
        return found
