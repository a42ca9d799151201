"""The embedded layout model on torch's device. With OCR on a GPU, it would otherwise take a third of worker time."""

from collections.abc import Sequence

import numpy as np
import torch

from folioflow.core.raster import Image, resize
from folioflow.models.gpu.device import Device, Hosted, Tensor
from folioflow.models.gpu.translation import translate
from folioflow.models.vision import cdla, embedded
from folioflow.models.vision.seam import Layout


class TorchCdla:
    batch = 4

    def __init__(self, device: Device) -> None:
        model, self._labels = embedded.read_cdla()
        self._device, self._hosted = device, Hosted(translate(model), device)

    def detect(self, images: Sequence[Image]) -> list[Layout]:
        # The model's shapes are fixed at one page.
        return self._hosted.run(lambda batch: [self._detect(batch[0])], images, 1)

    def warm_up(self) -> None:
        self.detect([np.full((*cdla.SIZE, 3), 255, np.uint8)])

    def _detect(self, image: Image) -> Layout:
        height, width = cdla.SIZE
        batch = self._device.staging(1, height, width, 3)
        batch.numpy()[0] = image if image.shape[:2] == cdla.SIZE else resize(image, width, height)
        return cdla.decode(self._hosted.replay(self._forward, batch, 1).numpy()[0], self._labels, image)

    def _forward(self, page: Tensor) -> Tensor:
        """Return, for each grid point, the offsets to a box's four edges and then each class's score."""
        planes = zip(page.flip(3).unbind(3), cdla.MEAN.tolist(), cdla.SPREAD.tolist(), strict=True)
        outputs = self._hosted.module(torch.stack([(plane - mean) / spread for plane, mean, spread in planes], 1))
        scores, distances = outputs[: len(cdla.STRIDES)], []
        for stride, output in zip(cdla.STRIDES, outputs[len(cdla.STRIDES) :], strict=True):
            chances = output.unflatten(2, (4, -1)).softmax(3)
            distances.append(stride * (chances * torch.arange(chances.shape[3], device=page.device)).sum(3))
        before, after = torch.cat(distances, 1).chunk(2, 2)
        return torch.cat([-before, after, torch.cat(scores, 1)], 2)
