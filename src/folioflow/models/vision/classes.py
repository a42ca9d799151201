"""The recogniser's last layer, which scores 18,710 classes at each step. Most steps need only a tenth of them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from folioflow.core.raster import Image
from folioflow.models.vision.int8 import constant

# Kana, ideographs and emoji.
_RARE = re.compile("[\u3040-\u9fff\U00010000-\U0010ffff]")
# A step needs the rare classes unless another scores this much. Where a rare one wins, the others stay under 18.
# The margin is wider in a line that has a rare one.
_CLEAR, _CLEAR_AMONG_RARE = 19, 22


class Classes:
    def __init__(self, weights: Image, biases: Image, letters: Sequence[str]) -> None:
        self.letters = letters
        self._common = np.flatnonzero([not _RARE.match(letter) for letter in letters])
        self._weights, self._biases = weights, biases
        self._common_weights = np.ascontiguousarray(weights[:, self._common])

    def best(self, features: Image) -> tuple[Image, Image]:
        """Each step's best class and its probability. That of a blank is not worked out."""
        scores = features @ self._common_weights + self._biases[self._common]
        highest = scores.max(axis=1)
        common, chances = _best(scores)
        classes = self._common[common]
        for unclear in (highest < _CLEAR, (highest >= _CLEAR) & (highest < _CLEAR_AMONG_RARE)):
            classes[unclear], chances[unclear] = _best(features[unclear] @ self._weights + self._biases)
            if (classes == self._common[common]).all():
                break
        return classes, chances


def split_off_classes(model: Any, letters: Sequence[str]) -> tuple[Any, Classes]:
    """Return the recogniser without its last layer, and that layer."""
    from openvino import Model

    product = [node for node in model.get_ordered_ops() if node.get_type_name() == "MatMul"][-1]
    (total,) = (reader.get_node() for reader in product.output(0).get_target_inputs())
    classes = Classes(constant(product.input_value(1)), constant(total.input_value(1)), letters)
    return Model([product.input_value(0)], model.get_parameters()), classes


def _best(scores: Image) -> tuple[Image, Image]:
    classes, chances = scores.argmax(axis=1), np.ones(len(scores), np.float32)
    written = scores[classes > 0]
    chances[classes > 0] = 1 / np.exp(written - written.max(axis=1, keepdims=True)).sum(axis=1)
    return classes, chances
