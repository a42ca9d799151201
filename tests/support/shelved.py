"""A collection in the library, filled with no parsing. Each document has a real PDF as its source."""

from folioflow.core.document import Page
from folioflow.core.geometry import Box
from folioflow.store.locations import Location
from folioflow.store.tree import Tree
from tests.support.documents import SIZE, Pdf
from tests.support.library import shelve
from tests.support.reading import block


def doubted(text, flag="low_confidence", **fields):
    return block(text, reader="ocr", flags=[flag], **fields)


class Shelf:
    def __init__(self, out, sources, collection):
        self.tree, self.sources = Tree(Location.of(out), collection), sources
        self.url = f"/library/{collection}"

    def put(self, name, *pages, **fields):
        """Publish a document, and return its path in the API. A page is a list of blocks or texts, or a `Page`."""
        made = [page if isinstance(page, Page) else _page(number, page) for number, page in enumerate(pages, 1)]
        source = _draw(made, self.sources / name)
        known = {"collection": self.tree.collection, "source": str(source), "media_type": "application/pdf"}
        return shelve(self.tree, name, *made, content=source.read_bytes(), **known | fields)


def _page(number, contents):
    """Sets the blocks below each other."""
    blocks = [block(each) if isinstance(each, str) else each for each in contents]
    boxes = (Box(0.08, 0.08 + 0.1 * row, 0.92, 0.16 + 0.1 * row) for row in range(len(blocks)))
    placed = [each.model_copy(update={"box": box}) for each, box in zip(blocks, boxes, strict=True)]
    return Page(number=number, width=SIZE[0], height=SIZE[1], blocks=placed)


def _draw(pages, path):
    pdf = Pdf()
    for page in pages:
        for each in page.blocks:
            pdf.text(each.text, y=each.box.y0 * SIZE[1] + 16)
        pdf.page()
    return pdf.save(path)
