from types import SimpleNamespace

from folioflow.models.vision.service.metrics import Metrics


def test_batches_that_overlap_count_once_as_busy_time_and_a_pause_does_not_count(monkeypatch):
    clock = SimpleNamespace(monotonic=iter([10, 11, 13, 14, 20, 22]).__next__)
    monkeypatch.setattr("folioflow.models.vision.service.metrics.time", clock)
    metrics = Metrics()

    with metrics.running("lines", 3), metrics.running("lines", 1):
        pass
    with metrics.running("lines", 2):
        pass

    assert metrics.registry.get_sample_value("folioflow_vision_busy_seconds_total", {"job": "lines"}) == 6
