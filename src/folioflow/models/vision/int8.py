"""Rewriting a model's convolutions to work on 8-bit integers, which x86 processors multiply faster."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from folioflow.core.raster import Image

# Without VNNI, a processor adds pairs of products in 16 bits. With weights of 7 bits that cannot overflow.
_MAX_WEIGHT, _MAX_INPUT = 63, 255


def convolutions(model: Any) -> dict[str, Any]:
    """The convolutions that are worth rewriting, by name. They work on a whole image with many channels."""
    return {
        node.get_friendly_name(): node
        for node in model.get_ordered_ops()
        if node.get_type_name() == "Convolution"
        and node.input(1).get_shape()[1] >= 48
        and node.output(0).partial_shape[3].is_dynamic
    }


class Inputs(NamedTuple):
    """What a convolution is usually given."""

    step: float
    """The value of one of the 255 steps."""
    zero: int
    """The step that stands for zero."""
    means: str
    """Each channel's mean step, in hexadecimal."""


def describe(values: Image) -> Inputs:
    """Summarise a sample of a convolution's inputs, as channels × places. Rare extremes are cut off."""
    low, high = np.percentile(values, [0.001, 99.999]).tolist()
    step = round((high - min(low, 0)) / _MAX_INPUT, 5)
    zero = round(-min(low, 0) / step)
    means = (values.mean(axis=1) / step + zero).round().clip(0, _MAX_INPUT)
    return Inputs(step, zero, means.astype(np.uint8).tobytes().hex())


def quantise(model: Any, inputs: Mapping[str, Inputs]) -> None:
    """Rewrite the named convolutions in place."""
    from openvino import opset13 as ops

    nodes = convolutions(model)
    for name, (step, zero, channels) in inputs.items():
        node = nodes[name]
        weights = constant(node.input_value(1))
        scales = np.maximum(abs(weights).max(axis=(1, 2, 3), keepdims=True), 1e-12) / _MAX_WEIGHT
        whole = (weights / scales).round().astype(np.int8)
        limits = np.array([-zero * step, (_MAX_INPUT - zero) * step, 0, _MAX_INPUT], np.float32)
        node.input(0).replace_source_output(ops.fake_quantize(node.input_value(0), *limits, _MAX_INPUT + 1).output(0))
        node.input(1).replace_source_output(ops.multiply(ops.convert(whole, "f32"), scales * step).output(0))
        # A bias takes out the input's shift, and the mean error of the rounded weights, which is half of all error.
        means = np.frombuffer(bytes.fromhex(channels), np.uint8).astype(np.float32)[:, None, None]
        bias = step * (weights * (means - zero) - whole * scales * means).sum(axis=(1, 2, 3))
        readers = node.output(0).get_target_inputs()
        shifted = ops.add(node, bias.reshape(1, -1, 1, 1))
        for reader in readers:
            reader.replace_source_output(shifted.output(0))
    model.validate_nodes_and_infer_types()


def constant(output: Any) -> Image:
    """The values of a constant, which the model may pass through other nodes unchanged."""
    node = output.get_node()
    return np.array(node.get_data()) if node.get_type_name() == "Constant" else constant(node.input_value(0))
