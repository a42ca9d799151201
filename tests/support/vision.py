"""The real vision service on a thread, with engines that need no torch."""

import asyncio
import threading
from contextlib import contextmanager
from functools import cache

import numpy as np

from folioflow.models.vision.embedded import EmbeddedVision
from folioflow.models.vision.engines import Engines
from folioflow.models.vision.service.app import VisionService
from folioflow.models.vision.service.hosting import listen
from folioflow.models.vision.wire import Models

embedded = cache(EmbeddedVision)


class ScriptedLayout:
    """`answer(image)` gives a layout. While `open` is clear, batches wait."""

    batch = 4

    def __init__(self, answer=lambda image: embedded().layout(image)):
        self.answer, self.batches, self.open = answer, [], threading.Event()
        self.open.set()

    def detect(self, images):
        self.batches.append(len(images))
        self.open.wait()
        return [self.answer(image) for image in images]


class EmbeddedOcr:
    def line_maps(self, images):
        return [(255 * embedded()._line_map(image)).round().astype(np.uint8) for image in images]

    def read_lines(self, strips):
        return embedded().read_lines(strips)


@contextmanager
def serving(layout, ocr=None, name="scripted", port=0, load=None, **options):
    """Yields the service's URL."""
    models = Models(layout=name, ocr="served-ocr" if ocr else None)
    service = VisionService(models, load or (lambda: Engines(layout, ocr)), **options)
    loop = asyncio.new_event_loop()
    (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()
    runner = asyncio.run_coroutine_threadsafe(listen(service, "127.0.0.1", port), loop).result()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        layout.open.set()
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
