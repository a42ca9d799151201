"""The service's Prometheus metrics."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ours: dict[str, Any] = {"namespace": "folioflow_vision", "registry": self.registry}
        self.requests = Counter("requests", "Requests answered.", ["job", "status"], **ours)
        self.seconds = Histogram("request_seconds", "From arrival to answer.", ["job"], **ours)
        self.queued = Gauge("queued", "Requests admitted and not yet answered.", **ours)
        self._batches = Histogram("batch_size", "Requests in a batch.", ["job"], buckets=(1, 2, 4, 8, 16), **ours)
        self._busy = Counter("busy_seconds", "Time spent running a model.", ["job"], **ours)
        # By job: how many batches are running, and since when that has been so.
        self._running: dict[str, tuple[int, float]] = {}
        self._lock = threading.Lock()

    @contextmanager
    def running(self, job: str, requests: int) -> Iterator[None]:
        """Count a batch. The time in which it overlaps with another of its job counts once."""
        self._batches.labels(job).observe(requests)
        self._change_running(job, 1)
        try:
            yield
        finally:
            self._change_running(job, -1)

    def _change_running(self, job: str, change: int) -> None:
        with self._lock:
            now = time.monotonic()
            count, since = self._running.get(job, (0, now))
            self._busy.labels(job).inc(now - since if count else 0)
            self._running[job] = count + change, now
