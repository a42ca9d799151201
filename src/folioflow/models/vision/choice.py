"""Which vision models a run uses, and how its workers reach them."""

import platform
from dataclasses import dataclass
from functools import cache

from folioflow.models.vision.seam import Vision

_EMBEDDED_OCR = "pp-ocrv6-small"
# On other processors, OpenVINO may only simulate 8-bit arithmetic, which is slower than full precision.
OCR_IN_INT8 = platform.machine().lower() in ("x86_64", "amd64")


@dataclass(frozen=True)
class Service:
    """A vision service and the models it reported. With no OCR, workers run the embedded one."""

    url: str
    layout: str
    ocr: str | None
    precision: str | None = None


def vision_identity(service: Service | None) -> str:
    """Name the user's choice of models. A document that was parsed with other models is parsed again."""
    return f"{service.layout}+{service.ocr or _EMBEDDED_OCR}" if service else f"cdla+{_EMBEDDED_OCR}"


def vision_cache_key(service: Service | None) -> str:
    """Name the models and the precision in which they really run, which also depends on the device."""
    key = vision_identity(service)
    if service and service.precision:
        key += f" in {service.precision}"
    return f"{key}, OCR in int8" if OCR_IN_INT8 and not (service and service.ocr) else key


def vision_for(service: Service | None = None) -> Vision:
    """Return the service's client, or the embedded models if there is no service. Each is created once per process."""
    return _served(service) if service else _embedded()


@cache
def _served(service: Service) -> Vision:
    from folioflow.models.vision.client import ServedVision
    from folioflow.models.vision.wire import Models

    return ServedVision(service.url, Models(layout=service.layout, ocr=service.ocr), _embedded())


@cache
def _embedded() -> Vision:
    from folioflow.models.vision.embedded import EmbeddedVision

    return EmbeddedVision()
