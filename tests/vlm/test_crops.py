import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from folioflow.vlm.crops import bands, fit
from folioflow.vlm.dialects import PADDLEOCR_VL


@settings(max_examples=60)
@given(st.integers(1, 2500), st.integers(1, 2500))
def test_any_crop_is_brought_within_paddleocr_vl_s_bounds(height, width):
    height, width, _ = fit(np.zeros((height, width, 3), np.uint8), PADDLEOCR_VL).shape

    assert height % 28 == width % 28 == 0
    assert 112_896 <= height * width <= 1_003_520
    assert max(height, width) < 200 * min(height, width)


def test_an_oversized_region_is_cut_between_its_lines():
    crop = np.full((9000, 1500, 3), 255, np.uint8)
    for top in range(10, 8960, 45):
        crop[top : top + 25, 20:1400:7] = 0

    pieces = bands(crop, PADDLEOCR_VL)

    assert len(pieces) == 4
    assert np.array_equal(np.concatenate(pieces), crop)
    assert all(piece[0].min() == piece[-1].min() == 255 for piece in pieces)
