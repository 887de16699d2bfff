"""The server's Prometheus metrics."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from ledger import Ledger
from projections.cage_feed.reader import page
from projections.upkeep import PROJECTIONS
from projections.views.storage import View

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(name, text, labels, "pitledger", registry=registry)

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(name, text, labels, "pitledger", registry=registry)

        self._position = gauge("position", "Events in the ledger.")
        self._view_lag = gauge("projection_lag_events", "Events that a view has to fold.", "view")
        self._sequence = gauge("feed_sequence", "Events in the cage feed.")
        self._feed_lag = gauge("feed_lag_events", "Feed events after a holder's cursor.", "holder")
        self.queued = gauge("queued_requests", "Posts that are waiting for their commit.")
        self.records = counter("records", "Records posted: accepted, duplicate or held.", "outcome")
        self.commits = counter("commits", "Batches of requests given to the writer.")
        self.refusals = counter("refusals", "Requests answered with a problem.", "code")
        self.seconds = Histogram(
            "pitledger_request_seconds",
            "Time to answer.",
            ("route", "status"),
            buckets=_SECONDS,
            registry=registry,
        )
        self.cursors: dict[str, int] = {}
        """For each holder, the sequence of the cursor that it last sent."""

    def measure(self, ledger: Ledger) -> None:
        """Update the gauges that other servers and imports also change, from the store."""
        last = page(ledger, None, 0).last
        reached = {kind.name: View(ledger.database, kind.name).position() for kind in PROJECTIONS}
        position = ledger.position
        self._position.set(position)
        self._sequence.set(last)
        for name in reached:
            self._view_lag.labels(name).set(position - reached[name])
        for holder, cursor in self.cursors.copy().items():
            self._feed_lag.labels(holder).set(max(last - cursor, 0))
