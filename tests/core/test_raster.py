import weakref

import cv2
import numpy as np
import pytest

from folioflow.core.geometry import Box
from folioflow.core.raster import Turn, blobs, edges_in, long_runs, once_per_page, shrink


def inverter():
    """Return a cached function, and weak references to the results that it has computed."""
    computed = []

    @once_per_page
    def invert(image):
        result = 255 - image
        computed.append(weakref.ref(result))
        return result

    return invert, computed


def rendered(tone):
    page = np.full((4, 6), tone, np.uint8)
    page.flags.writeable = False
    return page


@pytest.mark.parametrize("window", [(3, 3), (3, 1), (1, 3)])
@pytest.mark.parametrize("height", [1, 128, 257])
def test_edges_do_not_show_the_bands_in_which_they_are_found(window, height):
    tones = np.random.default_rng(0).integers(0, 60, (height, 20), np.uint8)
    whole = cv2.morphologyEx(tones, cv2.MORPH_GRADIENT, np.ones(window, np.uint8)) > 32
    assert (edges_in(tones, window, 32) == whole).all()


def test_a_rendered_page_is_tilted_once_and_only_its_last_tilt_is_kept():
    page = rendered(5)
    first = weakref.ref(Turn.of(page, 2).image(page))
    assert Turn.of(page, 2).image(page) is first()
    assert Turn.of(page, 40).image(page).shape == Turn.of(page, 40).upright_size[::-1]
    assert first() is None


def test_a_rendered_page_is_worked_on_once_and_callers_may_change_their_result():
    (invert, computed), page, other = inverter(), rendered(5), rendered(55)
    invert(page)[:] = 0
    assert [invert(each)[0, 0] for each in (page, other, page)] == [250, 200, 250]
    assert len(computed) == 2


def test_the_result_is_freed_with_its_page():
    (invert, computed), page = inverter(), rendered(5)
    invert(page)
    assert computed[0]() is not None
    del page
    assert computed[0]() is None


def test_an_image_that_can_change_is_worked_on_each_time():
    (invert, _), image = inverter(), np.zeros((4, 6), np.uint8)
    invert(image)
    image[:] = 255
    assert not invert(image).any()


@pytest.mark.parametrize(("width", "height"), [(61, 1), (1, 61), (9, 9), (25, 37), (1, 1)])
def test_long_runs_are_exactly_those_of_a_plain_opening(width, height):
    random, bar = np.random.default_rng(0), np.ones((height, width), np.uint8)
    for _ in range(50):
        mask = np.zeros((100, 110), np.uint8)
        for x, y, wider, higher in np.hstack([random.integers(0, 60, (4, 2)), random.integers(-1, 2, (4, 2))]):
            mask[y : y + height + higher, x : x + width + wider] = 1
        opened = cv2.morphologyEx(mask, cv2.MORPH_OPEN, bar, borderType=cv2.BORDER_CONSTANT, borderValue=0)
        assert (long_runs(mask, width, height) == opened).all()


@pytest.mark.parametrize("row", range(40, 48))
def test_shrinking_skips_no_thin_line(row):
    page = np.full((101, 101), 255, np.uint8)
    page[row] = 0
    assert shrink(page, 15, 15).min() < 255


def test_a_hole_is_no_blob_but_a_dot_in_it_is():
    mask = np.zeros((20, 20), np.uint8)
    mask[2:12, 2:12], mask[4:10, 4:10], mask[6, 6], mask[15, 3:9] = 1, 0, 1, 1

    assert sorted(blobs(mask)) == [Box(2, 2, 12, 12), Box(3, 15, 9, 16), Box(6, 6, 7, 7)]
