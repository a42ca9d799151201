"""A page too large for the detector is searched in tiles."""

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

from folioflow.parser.words.ocr import ocr_words
from tests.support.vision import embedded

pytestmark = pytest.mark.slow


class Watched:
    reads_in_batches = False

    def __init__(self):
        self.tiles, self.read_lines = [], embedded().read_lines

    def find_lines(self, image):
        self.tiles.append(image.shape[0] * image.shape[1])
        return embedded().find_lines(image)


@pytest.mark.parametrize(("columns", "rows"), [(1, 70), (4, 24)])
def test_every_line_of_an_oversized_page_is_read_once_and_in_its_place(columns, rows):
    draw = PIL.ImageDraw.Draw(page := PIL.Image.new("RGB", (1100 * columns, 72 * rows + 40), "white"))
    places = {f"{1000 + 100 * x + y}": (20 + 1100 * x, 30 + 72 * y) for x in range(columns) for y in range(rows)}
    for number, place in places.items():
        draw.text(place, f"{number} barrels were filled by the pump and weighed beside the shed", "black", font_size=24)
    words = ocr_words(np.array(page), [], vision := Watched())
    assert len(vision.tiles) > 1
    assert max(vision.tiles) < 3_000_000
    assert sorted(word.text for word in words if word.text.isdigit()) == sorted(places)
    assert len(words) == 12 * len(places)
    for word in words:
        assert word.text not in places or word.box[:2] == pytest.approx(places[word.text], abs=12)
