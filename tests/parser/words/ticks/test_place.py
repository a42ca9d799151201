from types import SimpleNamespace

import cv2
import numpy as np
import PIL.Image
import pytest

from folioflow.config.settings import Settings
from folioflow.parser.intake import pages
from folioflow.parser.words.ticks.find import find_ticks
from folioflow.parser.words.ticks.place import with_ticks
from tests.support.documents import PROSE, Pdf
from tests.support.reading import blocks_of, parse_drawn
from tests.support.scans import SetReading, draw_box, ocr_word

SMALL = (240, 110)


def text_of(pdf, tmp_path):
    """The words of a digital page with its ticks, which takes no model."""
    content = pages.render(pdf.save(tmp_path / "form.pdf"), 1, tmp_path, Settings()).content()
    return " ".join(word.text for word in with_ticks(content.words, content.image, None))


def choice(pdf, y, first, second, **style):
    pdf.text("Heating:", 20, y).text("Gas", 98, y).text("Oil", 168, y)
    return draw_box(draw_box(pdf, 80, y, first, **style), 150, y, second, **style)


@pytest.mark.parametrize(
    ("outline", "mark"),
    [
        *(("square", mark) for mark in ("cross", "tick", "pen", "long pen", "dot", "solid", "typed")),
        *((outline, "tick") for outline in ("rounded", "shadowed", "oblong")),
        ("circle", "dot"),
        ("circle", "long pen"),
    ],
)
def test_drawn_boxes_stand_before_their_labels(tmp_path, outline, mark):
    assert text_of(choice(Pdf(SMALL), 50, "", mark, outline=outline), tmp_path) == "Heating: ☐ Gas ☑ Oil"


def test_a_bare_tick_in_a_table_is_kept(tmp_path):
    pdf = Pdf(SMALL).table([["Room", "Heated"], ["Hall", ""], ["Shed", ""]], 20, 20)

    assert text_of(draw_box(pdf, 130, 58, "tick", 14, "none"), tmp_path) == "Room Heated Hall ✓ Shed"


@pytest.mark.parametrize(("outline", "mark", "sign"), [("circle", "solid", "●"), ("none", "cross", "X")])
def test_the_drawn_marks_of_a_matrix_are_kept(tmp_path, outline, mark, sign):
    pdf = Pdf(SMALL).table([["Room", "Heated"], ["Hall", ""], ["Shed", ""]], 20, 20)
    for y in (56, 78):
        draw_box(pdf, 134, y, mark, 6, outline)

    assert text_of(pdf, tmp_path) == f"Room Heated Hall {sign} Shed {sign}"


def test_a_box_at_the_far_end_of_a_question_is_kept(tmp_path):
    pdf = draw_box(Pdf(SMALL).text("Insured?", 20, 50), 200, 50, "typed")

    assert text_of(pdf, tmp_path) == "Insured? ☑"


def test_a_chart_s_dashes_are_no_ticks(tmp_path):
    pdf = Pdf(SMALL).text("Rainfall by month and by valley", 40, 20).text(["90", "80", "70", "60"], 20, 45)
    pdf.canvas.setLineWidth(2)
    pdf.canvas.setDash(9, 5)
    pdf.canvas.lines([(50, 20, 120, 70), (110, 20, 200, 70)])

    assert text_of(pdf, tmp_path) == "Rainfall by month and by valley 90 80 70 60"


@pytest.mark.parametrize(
    ("outline", "mark", "side"), [("square", "solid", 8), ("circle", "solid", 8), ("circle", "", 7), ("square", "", 4)]
)
def test_bullets_are_no_boxes(tmp_path, outline, mark, side):
    pdf = Pdf(SMALL).text(["Gas", "Oil"], 40, 40)
    for y in (40, 54):
        draw_box(pdf, 24, y, mark, side, outline)

    assert text_of(pdf, tmp_path) == "Gas Oil"


def test_a_legend_s_white_swatch_is_no_box(tmp_path):
    pdf = Pdf(SMALL).text("Gas", 98, 50).text("Oil", 168, 50)
    pdf.canvas.setFillColorRGB(0.2, 0.4, 0.9)

    assert text_of(draw_box(draw_box(pdf, 80, 50, "solid"), 150, 50), tmp_path) == "Gas Oil"


def test_the_small_cells_of_a_grid_are_no_boxes(tmp_path):
    pdf = Pdf(SMALL).text("Postcode", 20, 50)
    pdf.canvas.grid(range(80, 140, 12), [58, 70])

    assert text_of(pdf, tmp_path) == "Postcode"


@pytest.mark.parametrize(("width", "text"), [(17, "D"), (21, "☐")])
def test_a_squarish_letter_is_told_from_a_box_by_its_width(width, text):
    image = cv2.rectangle(np.full((100, 300, 3), 255, np.uint8), (130, 44), (129 + width, 64), (0, 0, 0))
    words = [ocr_word("Grade", 20, 40, 28), ocr_word("D", 131, 40, 28)]

    assert with_ticks(words, image, SetReading("Grade"))[-1].text == text


def test_all_words_with_a_doubtful_shape_are_read_again_in_one_call():
    image, words, calls = np.full((260, 300, 3), 255, np.uint8), [], []
    for y in (40, 110, 180):
        cv2.rectangle(image, (100, y + 4), (120, y + 24), (0, 0, 0))
        words += [ocr_word("Grade", 10, y, 28), ocr_word("DA", 100, y, 28)]
    vision = SimpleNamespace(read_lines=lambda strips: calls.append(len(strips)) or SetReading("DA").read_lines(strips))

    assert len(find_ticks(words, image, vision)) == 3
    assert calls == [3]


@pytest.mark.slow
def test_a_tilted_scan_keeps_its_boxes_and_its_round_letters(tmp_path):
    pdf = Pdf((420, 240)).text(PROSE, 20, 40).text("O DO 0 OXO Vol. V", 20, 200)
    scan = choice(choice(pdf, 110, "cross", ""), 150, "", "pen").image(200)

    document = parse_drawn(scan.rotate(1.5, PIL.Image.BICUBIC, fillcolor="white"), tmp_path)

    text = " ".join(block.text for block in blocks_of(document))
    assert "Heating: ☑ Gas ☐ Oil Heating: ☐ Gas ☑ Oil" in text
    assert sum(map(text.count, "☐☑✓✗")) == 4
