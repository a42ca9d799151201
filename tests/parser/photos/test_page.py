import cv2
import numpy as np
import PIL.Image
import pytest

from folioflow.models.vision.choice import vision_for
from folioflow.parser.content import PageContent
from folioflow.parser.photos.page import read_page
from tests.support.documents import CROPS, PROSE, Pdf
from tests.support.reading import blocks_of, parse_drawn, texts_of
from tests.support.scans import photograph, to_photo

pytestmark = pytest.mark.slow
SIZE = (1000, 1300)


def page():
    return np.array(Pdf().text(PROSE).table(CROPS, width=113).image())


@pytest.mark.parametrize("desk", [(45, 45, 45), (255, 255, 255)], ids=["by its edges", "by its lines"])
def test_a_photographed_page_is_straightened(tmp_path, desk):
    photo = PIL.Image.fromarray(photograph(page(), desk=desk, size=SIZE))

    paragraph, table = blocks_of(parse_drawn(photo, tmp_path))

    assert (paragraph.text, texts_of(table.table)) == (PROSE, CROPS)
    assert table.box == pytest.approx((0.2, 0.34, 0.82, 0.47), abs=0.02)


def test_a_page_on_white_whose_lines_are_level_is_straightened_by_its_margins():
    matrix = to_photo(page(), [(0.15, 0.05), (0.85, 0.05), (1, 0.95), (0, 0.95)], SIZE)
    photo = cv2.warpPerspective(page(), matrix, SIZE, borderValue=(255, 255, 255))

    assert read_page(PageContent(photo), vision_for()).warp


def test_text_beside_the_page_is_kept(tmp_path):
    photo = cv2.putText(photograph(page(), size=SIZE), "Paid in May", (350, 1260), 0, 1.2, (255, 255, 255), 2)

    blocks = blocks_of(parse_drawn(PIL.Image.fromarray(photo), tmp_path))

    assert [texts_of(block.table) for block in blocks if block.table] == [CROPS]
    assert "Paid in May" in [block.text for block in blocks]


def test_level_text_on_a_slanting_panel_is_left_alone():
    panel = cv2.fillConvexPoly(
        np.zeros_like(page()), np.array([(50, 60), (830, 120), (860, 1100), (15, 1190)]), (1,) * 3
    )

    assert read_page(PageContent(np.where(panel, page(), np.uint8(40))), vision_for()).warp is None


def test_the_grain_of_a_desk_is_not_kept_as_text_or_as_figures(tmp_path):
    grain = cv2.resize(np.random.default_rng(1).normal(0, 14, (6, 160)), SIZE, interpolation=cv2.INTER_CUBIC)
    photo = photograph(page(), desk=(grain[..., None] + (140, 95, 65)).clip(0).astype(np.uint8), size=SIZE)

    assert [block.kind for block in blocks_of(parse_drawn(PIL.Image.fromarray(photo), tmp_path))] == [
        "paragraph",
        "table",
    ]
