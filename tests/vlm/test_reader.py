import numpy as np
import pytest

from folioflow.regions import Region
from folioflow.settings import Settings
from folioflow.vlm.client import connect
from folioflow.vlm.dialects import GRANITE_DOCLING, PADDLEOCR_VL
from folioflow.vlm.reader import read_regions, wants_vlm
from tests.support.documents import CROPS, OTHER_PROSE, PROSE, Pdf, otsl
from tests.support.reading import block, table_of, texts_of
from tests.support.vlm_server import Cut

WHOLE = (0, 0, 1, 1)
PARAGRAPH = Pdf((420, 70)).text(PROSE, y=22).image()
TABLE = Pdf((320, 100)).table(CROPS, x=10, y=6).image()


async def read(image, plain):
    async with connect(Settings()) as client:
        (result,) = await read_regions(np.asarray(image), [Region(block=plain)], client)
    return result


@pytest.mark.parametrize(
    ("reply", "flag"),
    [
        (Cut(PROSE[:60]), "vlm_cut_off"),
        (Cut(PROSE[:100], None), "vlm_cut_off"),
        (Cut("the the the", "repetition"), "vlm_looped"),
        (PROSE + " from the steps." * 30, "vlm_looped"),
        ("", "vlm_empty"),
        (PROSE[:30], "vlm_dropped_text"),
        (f"{PROSE} {OTHER_PROSE}", "vlm_invented"),
    ],
)
async def test_a_faulty_answer_is_retried_in_halves_and_then_replaced_by_the_plain_one(vlm, reply, flag):
    vlm.answer = lambda seen: reply

    result = await read(PARAGRAPH, block(PROSE, box=WHOLE))

    assert (result.text, result.reader, result.needs_review) == (PROSE, "text_layer", True)
    assert result.flags == [flag]
    assert len(vlm.seen) == 3


async def test_a_second_try_that_passes_is_used_and_says_so(vlm):
    vlm.script = ["\\[\\frac{a}{b\\]", "\\[\\frac{a}{b}\\]"]

    result = await read(
        Pdf((60, 30)).text("a / b", x=10, y=20).image(), block("a / b", "formula", WHOLE, flags=["formula_as_text"])
    )

    assert (result.text, result.reader, result.flags) == (r"\frac{a}{b}", "vlm", ["vlm_retried"])
    assert vlm.seen[0].image.size != vlm.seen[1].image.size


async def test_doubtful_ocr_does_not_overrule_a_good_answer(vlm):
    vlm.answer = lambda seen: PROSE

    result = await read(
        PARAGRAPH, block("Tlie fcny lcavcs", box=WHOLE, reader="ocr", confidence=0.6, flags=["low_confidence"])
    )

    assert (result.text, result.flags, result.confidence) == (PROSE, [], 0.85)


@pytest.mark.parametrize(
    ("reader", "weight", "flags"), [("text_layer", "2,710", ["number_corrected"]), ("ocr", "2,510", [])]
)
async def test_numbers_are_corrected_from_a_text_layer_alone(vlm, reader, weight, flags):
    vlm.answer = lambda seen: otsl(CROPS).replace("2,710", "2,510")

    result = await read(TABLE, block(table_of(CROPS).as_text(), "table", WHOLE, reader))

    assert (texts_of(result.table)[1][2], result.flags) == (weight, flags)
    assert weight in result.text


async def test_blank_paper_is_not_sent(vlm):
    plain = block("", "table", WHOLE, "none")

    assert await read(Pdf().page().image(), plain) == plain
    assert vlm.seen == []


async def test_a_chart_s_values_are_marked_as_estimates(vlm):
    vlm.answer = lambda seen: "Crop | Weight\nBeans | 58"

    result = await read(TABLE, block("", "chart", WHOLE, "none"))

    assert (vlm.seen[0].prompt, result.flags, result.table.rows) == ("Chart Recognition:", ["estimated"], 2)


def test_auto_sends_the_hard_and_the_doubtful():
    def sent(one, dialect=PADDLEOCR_VL, charts=False):
        return wants_vlm(one, "auto", dialect, charts)

    assert all(map(sent, [block(kind="table"), block(kind="formula"), block(kind="seal"), block(flags=["unreadable"])]))
    assert not any(map(sent, [block("Text."), block(flags=["recovered"]), block(kind="figure"), block(kind="chart")]))
    assert sent(block(kind="chart"), charts=True)
    assert not sent(block(kind="seal"), GRANITE_DOCLING)
