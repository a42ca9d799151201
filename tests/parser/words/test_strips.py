import cv2
import numpy as np
import pytest

from folioflow.core.geometry import Box, corners
from folioflow.models.vision.choice import vision_for
from folioflow.models.vision.seam import LineReading
from folioflow.parser.words.strips import as_strip, words_of
from tests.support.documents import Pdf
from tests.support.scans import reading_of


def test_a_tilted_rule_under_a_cell_s_text_does_not_enlarge_its_box():
    strip = np.full((48, 160, 3), 255, np.uint8)
    for x in (40, 70, 100):
        cv2.rectangle(strip, (x, 10), (x + 18, 34), (0, 0, 0), 2)
    cv2.line(strip, (0, 41), (159, 44), (0, 0, 0), 2)

    (word,), _ = words_of(strip, np.array(corners(Box(0, 0, 160, 48)), float), reading_of("000"))

    assert word.box == pytest.approx((39, 6, 120, 44), abs=2)


def test_a_lone_cross_is_kept_though_the_recogniser_is_unsure_of_its_case():
    strip = np.full((48, 48, 3), 255, np.uint8)
    strip[12:36, 20:28] = 0
    quad = np.array([(0, 0), (48, 0), (48, 48), (0, 48)], float)
    kept = [word.text for text in "XK" for word in words_of(strip, quad, LineReading(text, [0.5], [0.55]))[0]]
    assert kept == ["X"]


@pytest.mark.parametrize(
    "line",
    [
        "If it is damaged, send it back as soon as it is opened.",
        "It is assumed if it is unchanged, and it is amended if it is changed.",
    ],
)
def test_short_words_of_narrow_letters_do_not_make_the_others_look_too_wide(line):
    strip = as_strip(np.array(Pdf(size=(400, 14)).text([line], x=3, y=10.5).image(220)))
    height, width = strip.shape[:2]
    (reading,) = vision_for().read_lines([strip])

    words, _ = words_of(strip, np.array(corners(Box(0, 0, width, height)), float), reading)

    assert [word.text for word in words if word.confidence] == line.split()


@pytest.mark.parametrize(
    ("text", "first_letter", "confidence", "only_text"),
    [("yes", 0, 0.99, True), ("ye", 1, 0.99, False), ("Oye", 0, 0.99, False), ("yes", 0, 0.8, False)],
    ids=["plain", "a skipped shape", "a round capital", "unsure"],
)
def test_a_word_is_only_text_if_no_box_can_be_hidden_in_it(text, first_letter, confidence, only_text):
    strip = np.full((48, 100, 3), 255, np.uint8)
    for x in (14, 40, 66):
        cv2.rectangle(strip, (x, 12), (x + 20, 34), (0, 0, 0), 2)
    reading = LineReading(text, [0.24, 0.5, 0.76][first_letter:], [confidence] * len(text))

    (word,), _ = words_of(strip, np.array(corners(Box(0, 0, 100, 48)), float), reading)

    assert word.only_text == only_text
