import numpy as np

from folioflow.vision import wire


def test_images_arrive_unchanged_and_grey_ones_travel_light():
    colour = np.random.default_rng(0).integers(0, 256, (50, 70, 3), np.uint8)
    grey = colour[..., :1].repeat(3, axis=2)
    tinted = grey.copy()
    tinted[7, 9, 2] ^= 1
    images = [colour, grey, tinted, colour[::2, 5:], colour[..., 0]]
    for sent, received in zip(images, wire.unpack(wire.pack(images)), strict=True):
        assert np.array_equal(sent, received)
    assert len(wire.pack([grey])) < 0.4 * grey.size
