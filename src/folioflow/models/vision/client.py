"""The workers' client for the vision service."""

import time
from collections.abc import Sequence
from dataclasses import replace
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

import cv2
import numpy as np
from pydantic import ValidationError

from folioflow.core.backoff import Backoff
from folioflow.core.errors import ServiceError, describe
from folioflow.core.raster import Image, shrink
from folioflow.models.vision import cdla, ppocr, wire
from folioflow.models.vision.seam import Layout, LineReading, Vision

FIRST_DELAY, LONGEST_DELAY = 0.05, 2.0
# Seconds to keep retrying while the service is full, loading or restarting.
PATIENCE = 120.0
_STRIPS_PER_REQUEST = 256


class Connection:
    """One keep-alive connection, with retries. A worker sends one request at a time, so it needs no more."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._http = kind(parts.hostname or "", parts.port, timeout=10)
        self._prefix = parts.path.rstrip("/")
        self._given_up = False
        self.label = f"the vision service at {self._http.host}:{self._http.port}"

    def call(self, path: str, body: bytes | None = None, identity: str = "", patience: float | None = None) -> bytes:
        backoff = Backoff(FIRST_DELAY, LONGEST_DELAY, seconds=PATIENCE if patience is None else patience)
        while True:
            try:
                status, content = self._exchange(path, body, identity)
            except (OSError, HTTPException) as error:
                self._http.close()
                # Once one page has used up its retries on a dead service, later pages fail at once.
                if self._given_up or (pause := backoff.next_pause()) is None:
                    self._given_up = True
                    raise ServiceError(f"{self.label} did not answer ({describe(error)})") from error
            else:
                self._given_up = False
                if status == 200:
                    return content
                if status not in (502, 503) or (pause := backoff.next_pause()) is None:
                    reason = " ".join(content.decode(errors="replace").split())[:400]
                    raise ServiceError(f"{self.label} answered {status}: {reason}")
            time.sleep(pause)

    def _exchange(self, path: str, body: bytes | None, identity: str) -> tuple[int, bytes]:
        self._http.request("POST" if body else "GET", self._prefix + path, body, {wire.IDENTITY_HEADER: identity})
        if body:
            # No socket timeout: the page timeout already limits the wait for a model.
            self._http.sock.settimeout(None)
        response = self._http.getresponse()
        return response.status, response.read()

    def close(self) -> None:
        self._http.close()


def ask_models(url: str) -> wire.Models:
    connection = Connection(url)
    try:
        return wire.Models.model_validate_json(connection.call("/v1/models", patience=min(2, PATIENCE)))
    except ValidationError:
        raise ServiceError(f"{connection.label} is some other server; check FOLIOFLOW_VISION_URL") from None
    except ServiceError as error:
        raise ServiceError(f"{error}; check FOLIOFLOW_VISION_URL") from None
    finally:
        connection.close()


class ServedVision:
    """The `Vision` interface, backed by a service.

    Every request names the models that it expects, so no result is cached under another model's key.
    """

    def __init__(self, url: str, models: wire.Models, embedded: Vision) -> None:
        self._connection, self._models, self._embedded = Connection(url), models, embedded
        self.layout_may_be_authoritative = not models.layout.startswith(wire.EMBEDDED_LAYOUT)
        self.reads_in_batches = bool(models.ocr)

    def layout(self, image: Image) -> Layout:
        height, width = cdla.SIZE
        if self.layout_may_be_authoritative or image.shape[0] < height or image.shape[1] < width:
            return wire.LAYOUT.validate_json(self._post("layout", [image]))
        # Shrinking a page to the embedded model's size takes less time than sending it whole.
        found = wire.LAYOUT.validate_json(self._post("layout", [shrink(image, width, height)])).detections
        return Layout(
            [replace(each, box=each.box.scale(image.shape[1] / width, image.shape[0] / height)) for each in found]
        )

    def find_lines(self, image: Image) -> Image:
        if not self._models.ocr:
            return self._embedded.find_lines(image)
        height, width = ppocr.detector_size(image)
        (likelihoods,) = wire.unpack(self._post("line-map", [cv2.resize(image, (width, height))]))
        # Tracing the outlines is CPU-bound Python, so the workers do it. In the service it would be a bottleneck.
        return ppocr.decode_lines(likelihoods * np.float32(1 / 255), image)

    def read_lines(self, strips: Sequence[Image]) -> list[LineReading]:
        if not self._models.ocr:
            return self._embedded.read_lines(strips)
        parts = (strips[i : i + _STRIPS_PER_REQUEST] for i in range(0, len(strips), _STRIPS_PER_REQUEST))
        return [reading for part in parts for reading in wire.READINGS.validate_json(self._post("lines", part))]

    def _post(self, job: str, images: Sequence[Image]) -> bytes:
        return self._connection.call(f"/v1/{job}", wire.pack(images), self._models.identity)
