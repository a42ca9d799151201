import pytest

from folioflow.vlm.answers import parse_answer
from folioflow.vlm.dialects import GRANITE_DOCLING, PADDLEOCR_VL
from tests.support.reading import texts_of

AT = "<loc_0><loc_0><loc_500><loc_500>"


@pytest.mark.parametrize(
    ("dialect", "task", "reply", "text"),
    [
        (PADDLEOCR_VL, "formula", r"\[\[E = mc^2\]\]", "E = mc^2"),
        (PADDLEOCR_VL, "formula", "$$a \\\\[2pt] b$$", r"a \\[2pt] b"),
        (PADDLEOCR_VL, "formula", "\\[a=1\\]\n\\[b=2\\]", r"\begin{gathered} a=1 \\ b=2 \end{gathered}"),
        (
            PADDLEOCR_VL,
            "text",
            "It costs $35 for \\(x^2\\), trans-\nported.",
            r"It costs $35 for \(x^2\), transported.",
        ),
        (PADDLEOCR_VL, "code", "if a:\n    b()", "if a:\n    b()"),
        (GRANITE_DOCLING, "formula", rf"<formula>{AT}\int _ {{ a }} x</formula></doctag>", r"\int _ { a } x"),
        (GRANITE_DOCLING, "text", AT + "Area in m$^{2}$ for $5 or $6</text>", r"Area in m\(^{2}\) for $5 or $6"),
    ],
)
def test_a_dialect_s_markup_is_taken_off(dialect, task, reply, text):
    assert parse_answer([reply], task, dialect).text == text


@pytest.mark.parametrize(
    ("dialect", "task", "replies"),
    [
        (GRANITE_DOCLING, "table", [f"<otsl>{AT}<ched>Month<ched>Rain<nl><fcel>May<fcel>62<nl></otsl>"]),
        (PADDLEOCR_VL, "table", ["<fcel>Month<fcel>Rain<nl>", "<fcel>May<fcel>62"]),
        (PADDLEOCR_VL, "chart", ["Month | Rain\nMay | 62"]),
    ],
)
def test_tables_and_charts_become_grids_also_from_several_bands(dialect, task, replies):
    assert texts_of(parse_answer(replies, task, dialect).table) == [["Month", "Rain"], ["May", "62"]]
