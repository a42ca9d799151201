import numpy as np
import pytest

from folioflow.core.geometry import Box
from folioflow.parser.content import PageContent, Word
from folioflow.parser.intake.pdf import render_page
from folioflow.parser.words import page
from folioflow.parser.words.strips import strip_under
from tests.support.documents import Pdf
from tests.support.vision import embedded


@pytest.mark.parametrize(
    ("text", "invisible", "left", "expected"),
    [
        ("among", True, 101, ["among"]),
        ("among", True, 108, ["among", "5"]),
        ("among", False, 101, ["among", "5"]),
        ("1,23", True, 101, ["1,23", "5"]),
    ],
)
def test_the_end_of_a_word_of_an_earlier_ocr_layer_is_not_read_again(monkeypatch, text, invisible, left, expected):
    layer = [Word(text, Box(40, 40, 100, 60), 20, invisible=invisible)]
    monkeypatch.setattr(page, "judge_layer", lambda *_: (layer, []))
    monkeypatch.setattr(page, "ocr_words", lambda *_: [Word("5", Box(left, 42, left + 7, 60), 18, reader="ocr")])

    words = page.read_words(PageContent(np.full((100, 200, 3), 255, np.uint8), 1.0, layer), vision=None)

    assert [word.text for word in words] == expected


@pytest.mark.parametrize(("broken", "meant", "is_alone"), [("e\0ect", "effect", True), ("\0", "=", False)])
def test_a_broken_symbol_is_read_with_its_neighbours_and_a_broken_ligature_without(
    tmp_path, monkeypatch, broken, meant, is_alone
):
    content = render_page(Pdf().text(f"cause {meant} result", size=14).save(tmp_path / "a.pdf"), 0, None)
    content.words[1].text, strips = broken, []
    monkeypatch.setattr(page, "strip_under", lambda words, image: strips.append(words) or strip_under(words, image))

    words = page.read_words(content, embedded())

    assert [word.text for word in words] == ["cause", meant, "result"]
    assert [len(strip) for strip in strips] == [1 if is_alone else 3]
