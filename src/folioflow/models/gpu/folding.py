"""Making a convolutional network cheaper to run, with the same results."""

from functools import partial
from itertools import pairwise
from typing import Any

import torch


def streamline(network: Any, dtype: Any) -> Any:
    """Fold batch norms into their convolutions, and convert the weights to channels-last for tensor cores."""
    for module in list(network.modules()):
        # In these networks a norm that is declared right after a convolution is also applied right after it.
        for (_, convolution), (name, norm) in pairwise(list(module.named_children())):
            if type(convolution) is torch.nn.Conv2d and hasattr(norm, "running_var"):
                _fold(convolution, norm)
                setattr(module, name, torch.nn.Identity())
    return network.to(dtype=dtype, memory_format=torch.channels_last)


def fuse_biases(network: Any) -> Any:
    """Run 1×1 convolutions as matrix products, which add their bias in the same kernel. cuDNN needs a second pass."""
    for module in network.modules():
        if type(module) is torch.nn.Conv2d and _is_matrix_product(module):
            module.forward = partial(_multiply, module)
    return network


def _is_matrix_product(convolution: Any) -> bool:
    is_pointwise = convolution.kernel_size == convolution.stride == (1, 1) and convolution.padding == (0, 0)
    return bool(is_pointwise and convolution.groups == 1)


def _multiply(convolution: Any, images: Any) -> Any:
    # With channels last in memory, neither `permute` copies anything.
    product = torch.nn.functional.linear(images.permute(0, 2, 3, 1), convolution.weight.flatten(1), convolution.bias)
    return product.permute(0, 3, 1, 2)


def _fold(convolution: Any, norm: Any) -> None:
    scale = norm.weight * (norm.running_var + getattr(norm, "eps", 1e-5)).rsqrt()
    bias = 0 if convolution.bias is None else convolution.bias
    convolution.weight = torch.nn.Parameter(convolution.weight * scale[:, None, None, None], requires_grad=False)
    convolution.bias = torch.nn.Parameter((bias - norm.running_mean) * scale + norm.bias, requires_grad=False)
