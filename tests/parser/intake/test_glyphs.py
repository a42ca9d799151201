import pytest

from folioflow.parser.intake.pdf import render_page

SANS, SERIF = 32, 34


def in_missing_font(path, letter_width, flags, matrix):
    """A page of 200 points with two words at 10 points, in a font that is neither embedded nor installed."""
    stream = f"BT /F 10 Tf {matrix} 100 100 Tm (Warm mow) Tj ET"
    descriptor = f"<</FontName/Unknown/Flags {flags}/StemV 80/Ascent 800/Descent -200/FontBBox[0 -200 1000 800]>>"
    widths = f"/FirstChar 32/LastChar 126/Widths[{f'{letter_width} ' * 95}]"
    font = f"<</Type/Font/Subtype/Type1/BaseFont/Unknown{widths}/FontDescriptor{descriptor}>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources<</Font<</F{font}>>>>>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    path.write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF")
    return render_page(path, 0, None).words


@pytest.mark.parametrize("flags", [SANS, SERIF])
@pytest.mark.parametrize(("matrix", "zoom"), [("1 0 0 1", 1), ("0 2 -1 0", 2)])
def test_words_in_a_missing_font_have_the_pdfs_widths_whatever_was_drawn_before(tmp_path, flags, matrix, zoom):
    first = in_missing_font(tmp_path / "first.pdf", 400, flags, matrix)
    in_missing_font(tmp_path / "wide.pdf", 1000, flags, matrix)
    again = in_missing_font(tmp_path / "again.pdf", 400, flags, matrix)

    assert again == first
    # Pages are drawn with two pixels to a point.
    lengths = {word.text: word.box.height if word.angle else word.box.width for word in again}
    assert lengths == pytest.approx({"Warm": 32 * zoom, "mow": 24 * zoom})
