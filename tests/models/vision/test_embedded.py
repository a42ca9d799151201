"""The shortcuts of the embedded OCR, against the models as they are shipped."""

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import pytest

from folioflow.models.vision import choice, ppocr
from folioflow.models.vision import embedded as engine
from folioflow.models.vision.classes import Classes
from folioflow.models.vision.memo import by_pixels
from tests.support.vision import embedded


def strip(text, font=None):
    font = font or PIL.ImageFont.load_default(32)
    image = PIL.Image.new("RGB", (round(font.getlength(text)) + 16, 48), "white")
    PIL.ImageDraw.Draw(image).text((8, 24), text, "black", font, anchor="lm")
    return np.array(image)


def test_lines_read_as_with_the_whole_model_in_full_precision():
    model = engine._read_model("rapidocr", engine.RECOGNISER)
    whole, letters = engine._compile(model), ppocr.alphabet(engine._labels(model))
    for text in ("Flow rose by 11.5% to 1,000,288 litres", "(4,794)", "0.0071"):
        scores = whole(engine._for_ppocr(image := strip(text)))[0][0]
        expected = ppocr.decode_text(scores.argmax(axis=1), scores.max(axis=1), letters, image.shape[1] / 8)
        (reading,) = embedded().read_lines([image])
        assert reading.text == expected.text == text
        assert np.median(reading.confidences) == pytest.approx(np.median(expected.confidences), abs=0.02)


def test_a_single_ideograph_in_a_latin_line_is_read():
    try:
        font = PIL.ImageFont.truetype("NotoSansCJK-Regular.ttc", 32)
    except OSError:
        pytest.skip("needs the Noto CJK fonts")
    (reading,) = embedded().read_lines([strip("Total 1200円 for each barrel", font)])
    assert "1200円" in reading.text


def test_a_common_character_that_is_nearly_clear_is_checked_only_in_a_line_with_a_rare_one():
    classes = Classes(np.eye(3, dtype=np.float32), np.zeros(3, np.float32), ["", "-", "一"])
    nearly_clear, clear, rare = (0, 20, 21), (0, 30, 0), (0, 10, 30)
    assert classes.best(np.float32([nearly_clear, clear]))[0].tolist() == [1, 1]
    assert classes.best(np.float32([nearly_clear, rare]))[0].tolist() == [2, 2]


def test_the_widths_of_the_last_lines_are_read_first_and_the_readings_keep_their_order():
    vision, read = engine.EmbeddedVision(), []
    vision._read = lambda image: read.append(image.shape[1]) or image.shape[1]
    for widths in ([600], [300, 590, 100, 310]):
        assert vision.read_lines([np.zeros((48, width, 3), np.uint8) for width in widths]) == widths
    assert read == [600, 590, 300, 310, 100]


@pytest.mark.parametrize("size", [(320, 480), (1600, 96)])
def test_lines_that_cross_the_parts_of_a_large_image_are_found_whole(size, monkeypatch):
    draw = PIL.ImageDraw.Draw(page := PIL.Image.new("RGB", size, "white"))
    tops = range(10, size[1] - 30, 37)
    for top in tops:
        draw.text((10, top), "The pump filled the barrels " * (size[0] // 300), "black", font_size=20)
    whole = embedded()._find_lines(np.array(page))
    monkeypatch.setattr(engine, "_MAX_DETECTOR_PIXELS", 50_000)
    assert len(whole) == len(tops)
    assert embedded()._find_lines(np.array(page)) == pytest.approx(whole, abs=5)


def test_only_the_same_pixels_are_remembered_and_only_the_latest():
    calls = []
    total = by_pixels(lambda image: calls.append(image.shape) or int(image.sum()))
    logo = np.ones((4, 6), np.uint8)
    assert [total(image) for image in (logo, logo.copy(), 2 * logo, logo.reshape(6, 4))] == [24, 24, 48, 24]
    assert len(calls) == 3
    for width in range(1, 300):
        total(np.ones((1, width), np.uint8))
    calls.clear()
    assert total(logo) == 24
    assert calls == [(4, 6)]


def test_the_precision_is_in_the_cache_key_but_reparses_no_document(monkeypatch):
    served = choice.Service("http://127.0.0.1", "layout", "ocr")
    keys = []
    for is_int8 in (True, False):
        monkeypatch.setattr(choice, "OCR_IN_INT8", is_int8)
        keys.append(choice.vision_cache_key(None))
        assert choice.vision_identity(None) == "cdla+pp-ocrv6-small"
        assert choice.vision_cache_key(served) == "layout+ocr"
    assert keys[0] != keys[1]
