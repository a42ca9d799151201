"""Which vision models a run uses, and how its workers reach them."""

from dataclasses import dataclass
from functools import cache

from folioflow.vision.seam import Vision

_EMBEDDED_OCR = "pp-ocrv6-small"


@dataclass(frozen=True)
class Service:
    """A vision service and the models it reported. With no OCR, workers run the embedded one."""

    url: str
    layout: str
    ocr: str | None


def vision_identity(service: Service | None) -> str:
    """Goes into cache keys, so it names the models and all that changes their results."""
    return f"{service.layout}+{service.ocr or _EMBEDDED_OCR}" if service else f"cdla+{_EMBEDDED_OCR}"


def vision_for(service: Service | None = None) -> Vision:
    """Called in a worker process for every page."""
    return _served(service) if service else _embedded()


@cache
def _served(service: Service) -> Vision:
    from folioflow.vision.client import ServedVision
    from folioflow.vision.wire import Models

    return ServedVision(service.url, Models(layout=service.layout, ocr=service.ocr), _embedded())


@cache
def _embedded() -> Vision:
    from folioflow.vision.embedded import EmbeddedVision

    return EmbeddedVision()
