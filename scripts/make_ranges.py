"""Measure the values that pass through the embedded models, which their 8-bit forms need: make_ranges.py

Run it when a model changes. It draws the recogniser's samples, and needs the DejaVu and Noto CJK fonts.
"""

import json
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import pypdfium2

from folioflow.models.vision import embedded, int8
from folioflow.parser.words.strips import as_strip

LATIN = [f"DejaVu{name}.ttf" for name in ("Sans", "Sans-Bold", "Serif", "SansMono")]
CJK = [f"Noto{name}.ttc" for name in ("SansCJK-Regular", "SerifCJK-Regular", "SansCJK-Bold")]
TEXTS = {
    "The pump filled 1,204 barrels (97.5%) by June.": LATIN + CJK,
    "QUARTERLY RESULTS: $38,650 – see § 4/b": LATIN + CJK,
    "Größe, café, año; x = √2 ± π": LATIN,
    "7": LATIN,
    "水泵在六月之前装满了一千桶，详见附录。": CJK,
    "ポンプは６月までに樽を満たしました": CJK,
}
COLOURS = [("black", "white"), ("black", "white"), ("white", "navy"), ("grey", "ivory"), ("darkred", "gold")]
EXAMPLES, PAGES = Path(__file__).parents[1] / "examples", ("rain-garden.pdf", "pump-test-scan.pdf")
SCORES_AND_EDGES, COARSEST_ROWS = 42, 13
random = np.random.default_rng(0)


def line(text, font):
    font, (ink, paper) = PIL.ImageFont.truetype(font, int(random.integers(10, 40))), COLOURS[random.integers(5)]
    left, top, right, bottom = font.getbbox(text)
    margin = round(font.size * random.uniform(0.1, 0.4))
    image = PIL.Image.new("RGB", (right - left + 2 * margin, bottom - top + 2 * margin), paper)
    PIL.ImageDraw.Draw(image).text((margin - left, margin - top), text, ink, font)
    blurred = cv2.GaussianBlur(np.array(image), (0, 0), random.uniform(0.1, 0.8))
    return (blurred + random.normal(0, random.choice([0, 6]), blurred.shape)).clip(0, 255).astype(np.uint8)


def ranges(model, batches, is_wanted, sample):
    """Describe the inputs of the wanted convolutions that have many channels. Others gain nothing from 8 bits."""
    from openvino import Model

    nodes = {
        node.get_friendly_name(): node
        for node in model.get_ordered_ops()
        if node.get_type_name() == "Convolution" and node.input(1).get_shape()[1] >= 48 and is_wanted(node.output(0))
    }
    probe = embedded._compile(Model([node.input_value(0) for node in nodes.values()], model.get_parameters()))
    seen = {name: [] for name in nodes}
    for batch in batches:
        for name, values in zip(nodes, probe(batch).to_tuple(), strict=True):
            seen[name].append(sample(values.reshape(values.shape[1], -1)))
    found = {name: int8.describe(np.hstack(values)) for name, values in seen.items()}
    # A shifted input would give padding another value than zero.
    return {name: one for name, one in found.items() if not one.zero or nodes[name].input(1).get_shape()[2] == 1}


def ocr_ranges():
    lines = [line(text, font) for text, fonts in TEXTS.items() for font in fonts for _ in range(2)]
    return ranges(
        embedded._read_model("rapidocr", embedded.RECOGNISER),
        [embedded._for_ppocr(as_strip(image)[:, :640]) for image in lines],
        lambda output: output.partial_shape[3].is_dynamic,
        lambda values: values[:, random.integers(values.shape[1], size=10_000 // len(lines))],
    )


def layout_ranges():
    """The convolutions that give the scores and boxes keep full precision, as do those of the coarsest grid."""
    pages = (page for name in PAGES for page in pypdfium2.PdfDocument(EXAMPLES / name))
    return ranges(
        embedded.read_cdla()[0],
        [embedded._for_cdla(page.render(2, rev_byteorder=True).to_numpy()) for page in pages],
        lambda output: output.shape[1] != SCORES_AND_EDGES and output.shape[2] > COARSEST_ROWS,
        lambda values: values[:, ::3].copy(),
    )


if __name__ == "__main__":
    for path, table in ((embedded.OCR_RANGES, ocr_ranges()), (embedded.LAYOUT_RANGES, layout_ranges())):
        path.write_text(json.dumps(table).replace("], ", "],\n ") + "\n")
