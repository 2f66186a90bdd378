"""A service's HTTP port: its numbers for Prometheus, and `/healthz` and `/readyz` for probes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sparring.errors import InputError
from sparring.transport.health import Health
from sparring.transport.meter import DROPPED_PREFIX, REFUSED_PREFIX, SUM_SUFFIX

_BY_REASON = {DROPPED_PREFIX: "steps_dropped_total", REFUSED_PREFIX: "messages_refused_total"}


class Sample(NamedTuple):
    name: str  # Without `sparring_`. A counter's ends in `_total`.
    value: float
    labels: Mapping[str, str] = {}


def counter_samples(totals: Mapping[str, float]) -> Iterator[Sample]:
    for name, value in totals.items():
        if prefix := next(filter(name.startswith, _BY_REASON), None):
            yield Sample(_BY_REASON[prefix], value, {"reason": name.removeprefix(prefix)})
        elif "/" not in name:  # Those hold the user's text, and the coordinator gives their means.
            # Sums of returns and losses can fall, which Prometheus would read as a counter's reset.
            yield Sample(name if name.endswith(SUM_SUFFIX) else f"{name}_total", value)


class _Collector(Collector):
    def __init__(self, samples: Callable[[], Iterable[Sample]]) -> None:
        self._samples = samples

    def collect(self) -> Iterable[Metric]:
        families: dict[str, Metric] = {}
        for name, value, labels in self._samples():
            if name not in families:
                kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
                families[name] = kind(f"sparring_{name}", name.replace("_", " "))
            families[name].add_sample(f"sparring_{name}", dict(labels), value)
        return families.values()


def serve_metrics(host: str, port: int, samples: Callable[[], Iterable[Sample]], health: Health) -> int:
    """Returns the port. It is served until the process exits."""
    registry = CollectorRegistry()
    registry.register(_Collector(samples))
    ProcessCollector(registry=registry)
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        raise InputError(f"cannot serve metrics on port {port}: {error.strerror}") from None
    metrics: Any = server.get_app()
    probes = {"/healthz": health.why_dead, "/readyz": health.why_unready}

    def answer(request: dict[str, Any], respond: Callable[..., Any]) -> Any:
        if not (probe := probes.get(request["PATH_INFO"])):
            return metrics(request, respond)
        fault = probe()
        respond("503 Service Unavailable" if fault else "200 OK", [("Content-Type", "text/plain")])
        return [f"{fault or 'ok'}\n".encode()]

    server.set_app(answer)
    return server.server_port
