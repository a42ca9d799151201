"""PP-OCRv6 through transformers. Inputs are padded to a few fixed shapes, each of which is one CUDA graph."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from transformers import AutoModelForObjectDetection, AutoModelForTextRecognition

from folioflow.core.errors import UsageError
from folioflow.core.raster import Image
from folioflow.models.gpu.device import Device, Hosted, Tensor, load
from folioflow.models.gpu.folding import fuse_biases, streamline
from folioflow.models.vision import ppocr
from folioflow.models.vision.seam import LINE_HEIGHT, LineReading

# Padded input sizes as (height, width), smallest first. cuDNN takes a second to plan each new shape, so there are only
# enough to fit any tile of a page.
_PAGES = ((256, 640), (640, 1280), (1280, 960), (1600, 1280), (1760, 2240), (2240, 1760), (1344, 4160), (4160, 1344))
# The widths to which lines are padded.
_WIDTHS = (96, 192, 320, 480, 640, 896, 1152, 1408, 1664, 2048, 2560, 3328, 4864)
# The most batches that are queued on the device before their results are collected.
_QUEUED_BATCHES = 64
_STRIDE = 8
# The pixel value that the recogniser's inputs were padded with in training.
_PADDING = 128


class TorchOcr:
    def __init__(self, detector: Path, recogniser: Path, device: Device) -> None:
        self._device = device
        self._detector = _host(load(AutoModelForObjectDetection, detector), device)
        self._recogniser = _host(load(AutoModelForTextRecognition, recogniser), device)
        self._letters = _alphabet(recogniser, self._recogniser.module.config.head_out_channels)

    def line_maps(self, images: Sequence[Image]) -> list[Image]:
        """Return each pixel's probability of being text, from 0 to 255.

        One page saturates a GPU, so none are batched.
        """
        return self._detector.run(lambda batch: [self._line_map(batch[0])], images, 1)

    def read_lines(self, strips: Sequence[Image]) -> list[LineReading]:
        buckets: dict[int, list[int]] = defaultdict(list)
        for i, strip in enumerate(strips):
            buckets[_padded_width(strip)].append(i)
        batches = [
            [strips[i] for i in members[start : start + _batch_size(width)]]
            for width, members in buckets.items()
            for start in range(0, len(members), _batch_size(width))
        ]
        read = (self._read(batches[i : i + _QUEUED_BATCHES]) for i in range(0, len(batches), _QUEUED_BATCHES))
        readings = dict(zip(chain(*buckets.values()), chain(*read), strict=True))
        return [readings[i] for i in range(len(strips))]

    def warm_up(self) -> None:
        """Capture every shape, largest first so that the others fit into its memory."""
        self.line_maps(
            [np.zeros((*size, 3), np.uint8) for size in (_PAGES[::-1] if self._device.is_cuda else _PAGES[:1])]
        )
        for width in reversed(_WIDTHS if self._device.is_cuda else _WIDTHS[:1]):
            self.read_lines([np.zeros((LINE_HEIGHT, width - _STRIDE, 3), np.uint8)])

    def _line_map(self, image: Image) -> Image:
        height, width = image.shape[:2]
        sizes = _PAGES if self._device.is_cuda else ()
        rows, columns = next((size for size in sizes if size[0] >= height and size[1] >= width), (height, width))
        batch = self._device.staging(1, rows, columns, 3)
        # The network averages over its whole input. Mirrored padding keeps those averages; white would change them.
        cv2.copyMakeBorder(image, 0, rows - height, 0, columns - width, cv2.BORDER_REFLECT, batch.numpy()[0])
        return np.asarray(self._detector.replay(self._detect, batch, 1).numpy()[0, :height, :width])

    def _read(self, batches: Sequence[Sequence[Image]]) -> list[LineReading]:
        """Hold the model only while the device works, so that another thread can prepare or decode meanwhile."""
        results = self._recogniser.run(self._run_queued, list(map(self._padded, batches)), _QUEUED_BATCHES)
        return [
            ppocr.decode_text(classes.astype(int), scores, self._letters, strip.shape[1] / _STRIDE)
            for result, strips in zip(results, batches, strict=True)
            for (classes, scores), strip in zip(result.numpy(), strips, strict=True)
        ]

    def _padded(self, strips: Sequence[Image]) -> Tensor:
        width = _padded_width(strips[0])
        batch = self._device.staging(len(strips), LINE_HEIGHT, width, 3)
        for row, strip in zip(batch.numpy(), strips, strict=True):
            cv2.copyMakeBorder(strip, 0, 0, 0, width - strip.shape[1], cv2.BORDER_CONSTANT, row, (_PADDING,) * 3)
        return batch

    def _run_queued(self, batches: Sequence[Tensor]) -> list[Tensor]:
        """Queue all batches before waiting for any."""
        results = [self._recogniser.launch(self._recognise, batch, _batch_size(batch.shape[2])) for batch in batches]
        self._recogniser.wait()
        return results

    def _detect(self, images: Tensor) -> Tensor:
        likelihoods = self._detector.module(self._normalise(images)).last_hidden_state
        return (likelihoods[:, 0].float() * 255).round().byte()

    def _recognise(self, strips: Tensor) -> Tensor:
        scores, classes = self._recogniser.module(self._normalise(strips)).last_hidden_state.max(-1)
        return torch.stack([classes.float(), scores.float()], 1)

    def _normalise(self, images: Tensor) -> Tensor:
        """Convert RGB bytes to BGR from -1 to 1, as the embedded engine does."""
        return (images.flip(3).permute(0, 3, 1, 2) / 127.5 - 1).to(self._device.vision_type)


def _host(network: Any, device: Device) -> Hosted:
    return Hosted(fuse_biases(streamline(network, device.vision_type)), device)


def _padded_width(strip: Image) -> int:
    needed: int = strip.shape[1] + _STRIDE
    return next((width for width in _WIDTHS if width >= needed), needed + -needed % 512)


def _batch_size(width: int) -> int:
    """How many lines of this width run together. A batch with fewer is padded, however few they are.

    CUDA's libraries choose their kernels by shape, and kernels round differently. With a second batch size, a line's
    reading would depend on how many others arrive with it.
    """
    return 16 if width <= 320 else 8 if width <= 2048 else 4


def _alphabet(folder: Path, classes: int) -> list[str]:
    try:
        listed = json.loads((folder / "preprocessor_config.json").read_bytes())["character_list"]
    except (OSError, ValueError, KeyError):
        raise UsageError(f"{folder} has no character_list in a preprocessor_config.json") from None
    # The list starts with CTC's blank, and may leave out the space that ends it.
    if len(listed) not in (classes - 1, classes):
        raise UsageError(f"{folder} lists {len(listed)} characters for a model with {classes}")
    return ppocr.alphabet(listed[1:])[:classes]
