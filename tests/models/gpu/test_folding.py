import pytest

pytestmark = pytest.mark.torch


def test_a_streamlined_network_gives_the_same_results():
    import torch
    from torch.nn import BatchNorm2d, Conv2d

    from folioflow.models.gpu.folding import fuse_biases, streamline

    torch.manual_seed(0)
    others = [Conv2d(8, 8, 1, **options) for options in ({"stride": 2}, {"padding": 1}, {"groups": 2}, {"bias": False})]
    network = torch.nn.Sequential(Conv2d(3, 8, 1), BatchNorm2d(8), Conv2d(8, 8, 3), *others).requires_grad_(False)
    images = torch.randn(2, 3, 12, 20) + 1
    # In training mode, this gives the norm its statistics.
    network(images)
    expected = network.eval()(images)

    torch.testing.assert_close(fuse_biases(streamline(network, torch.float32))(images), expected)
