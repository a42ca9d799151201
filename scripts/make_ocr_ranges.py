"""Measure the values that pass through the embedded recogniser, which its 8-bit form needs: make_ocr_ranges.py

Run it when the model changes. It draws its own samples, and needs the DejaVu and Noto CJK fonts.
"""

import json

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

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
random = np.random.default_rng(0)


def line(text, font):
    font, (ink, paper) = PIL.ImageFont.truetype(font, int(random.integers(10, 40))), COLOURS[random.integers(5)]
    left, top, right, bottom = font.getbbox(text)
    margin = round(font.size * random.uniform(0.1, 0.4))
    image = PIL.Image.new("RGB", (right - left + 2 * margin, bottom - top + 2 * margin), paper)
    PIL.ImageDraw.Draw(image).text((margin - left, margin - top), text, ink, font)
    blurred = cv2.GaussianBlur(np.array(image), (0, 0), random.uniform(0.1, 0.8))
    return (blurred + random.normal(0, random.choice([0, 6]), blurred.shape)).clip(0, 255).astype(np.uint8)


def ranges(model, images):
    from openvino import Model

    nodes = int8.convolutions(model)
    probe = embedded._compile(Model([node.input_value(0) for node in nodes.values()], model.get_parameters()))
    seen = {name: [] for name in nodes}
    for image in images:
        for name, values in zip(nodes, probe(embedded._for_ppocr(image)).to_tuple(), strict=True):
            values = values.reshape(values.shape[1], -1)
            seen[name].append(values[:, random.integers(values.shape[1], size=10_000 // len(images))])
    found = {name: int8.describe(np.hstack(values)) for name, values in seen.items()}
    # A shifted input would give padding another value than zero.
    return {name: one for name, one in found.items() if not one.zero or nodes[name].input(1).get_shape()[2] == 1}


if __name__ == "__main__":
    lines = [line(text, font) for text, fonts in TEXTS.items() for font in fonts for _ in range(2)]
    table = ranges(embedded._read_model("rapidocr", embedded.RECOGNISER), [as_strip(image)[:, :640] for image in lines])
    embedded.RANGES.write_text(json.dumps(table).replace("], ", "],\n ") + "\n")
