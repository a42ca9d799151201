"""A stand-in for PP-DocLayoutV3 whose raw answers go through the real selection."""

import uuid

import numpy as np

from folioflow.core.geometry import Box
from folioflow.models.vision.doclayout import LABELS, as_layout, select
from folioflow.parser.analysis import analyse
from folioflow.parser.intake.pdf import render_page
from tests.support.documents import SIZE
from tests.support.vision import embedded


class ToldModel:
    """Each answer is a label and four edges, in points on a page of the tests' size. OCR is the real one."""

    layout_may_be_authoritative = True
    reads_in_batches = False

    def __init__(self, *answers, masks=None):
        self.answers, self.masks, self.seen = answers, masks, []
        self.find_lines, self.read_lines = embedded().find_lines, embedded().read_lines

    def layout(self, image):
        self.seen.append(image)
        height, width = image.shape[:2]
        rows = [
            (LABELS.index(label), 0.9, *Box(*edges).scale(width / SIZE[0], height / SIZE[1]), rank)
            for rank, (label, *edges) in enumerate(self.answers)
        ]
        mask_of = None if self.masks is None else self.masks.__getitem__
        return as_layout(select(np.array(rows).reshape(-1, 7), width, height, mask_of))


def follow(pdf, tmp_path, *answers, masks=None):
    """The page's image and its regions."""
    content = render_page(pdf.save(tmp_path / f"{uuid.uuid4().hex}.pdf"), 0, None)
    return content.image, analyse(content, ToldModel(*answers, masks=masks)).regions
