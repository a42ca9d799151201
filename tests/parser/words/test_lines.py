import numpy as np
import pytest

from folioflow.core.geometry import Box, corners
from folioflow.parser.words.lines import read_either_way_up
from tests.support.scans import reading_of


class Recogniser:
    """It reads a strip well only if its dark end is on the left."""

    def __init__(self, reads_in_batches):
        self.reads_in_batches, self.calls = reads_in_batches, []

    def read_lines(self, strips):
        self.calls.append(len(strips))
        return [reading_of("up") if strip[24, 10, 0] < 128 else reading_of("dn", 0.5) for strip in strips]


@pytest.mark.parametrize(
    ("in_batches", "is_upside_down", "calls"),
    [(False, False, [3, 2]), (True, False, [5]), (False, True, [3, 3, 2]), (True, True, [5, 3, 2])],
)
def test_a_recogniser_that_reads_in_batches_gets_an_upright_page_in_one_call(in_batches, is_upside_down, calls):
    image = np.full((200, 200, 3), 255, np.uint8)
    image[:, slice(150, 200) if is_upside_down else slice(50)] = 0
    quads = [np.float32(corners(Box(10, top, 190, top + 20))) for top in range(10, 160, 30)]

    lines = read_either_way_up(image, quads, recogniser := Recogniser(in_batches))

    assert [line.angle for line in lines] == [180 * is_upside_down] * 5
    assert [count for count in recogniser.calls if count] == calls
