"""Serves a process's numbers to Prometheus."""

from collections.abc import Callable, Iterator, Mapping

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sparring.errors import InputError
from sparring.transport.meter import DROPPED_PREFIX, REFUSED_PREFIX, SUM_SUFFIX, by_reason

Numbers = Callable[[], Mapping[str, float]]


class _Collector(Collector):
    def __init__(self, counters: Numbers, gauges: Numbers) -> None:
        self._counters, self._gauges = counters, gauges

    def collect(self) -> Iterator[Metric]:
        counters = self._counters()
        for name, prefix in (("steps_dropped", DROPPED_PREFIX), ("messages_refused", REFUSED_PREFIX)):
            reasons = CounterMetricFamily(f"sparring_{name}", name.replace("_", " "), labels=["reason"])
            for reason, count in by_reason(counters, prefix).items():
                reasons.add_metric([reason], count)
            yield reasons
        for name, value in counters.items():
            if not name.startswith((DROPPED_PREFIX, REFUSED_PREFIX)):
                # Sums of returns and losses can fall, which Prometheus would read as a counter's reset.
                family = GaugeMetricFamily if name.endswith(SUM_SUFFIX) else CounterMetricFamily
                yield family(f"sparring_{name}", name.replace("_", " "), value)
        for name, value in self._gauges().items():
            yield GaugeMetricFamily(f"sparring_{name}", name.replace("_", " "), value)


def serve_metrics(host: str, port: int, counters: Numbers, gauges: Numbers) -> int:
    """Returns the port. It is served until the process exits."""
    registry = CollectorRegistry()
    registry.register(_Collector(counters, gauges))
    ProcessCollector(registry=registry)
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        raise InputError(f"cannot serve metrics on port {port}: {error.strerror}") from None
    return server.server_port
