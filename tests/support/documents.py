"""Small documents, drawn on demand. Places are in points from the top left."""

import io
from pathlib import Path

import pypdfium2
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

EXAMPLES = Path(__file__).parents[2] / "examples"
SIZE = (420, 595)
PROSE = (
    "The ferry leaves the north quay every hour while the river is below the second mark, and carries "
    "twelve passengers with their bicycles. In fog it waits until the far bank can be seen from the steps."
)
OTHER_PROSE = (
    "Tickets are sold on board and may be used for the return on the same day. Children under six travel "
    "free, as do dogs that are kept on a short lead and away from the engine hatch."
)
CROPS = [["Crop", "Bed", "Weight"], ["Carrots", "North", "2,710"], ["Turnips", "South", "375"], ["Beans", "East", "58"]]


class Pdf:
    def __init__(self, size=SIZE, **options):
        self._buffer = io.BytesIO()
        self.height = size[1]
        self.canvas = Canvas(self._buffer, pagesize=size, invariant=True, **options)

    def text(self, text, x=40, y=100, size=11, font="Helvetica", width=340, mode=0):
        for i, line in enumerate(text if isinstance(text, list) else simpleSplit(text, font, size, width)):
            self.canvas.saveState()
            self.canvas.setFont(font, size)
            self.canvas.drawString(x, self.height - y - 1.25 * size * i, line, mode=mode)
            self.canvas.restoreState()
        return self

    def heading(self, text, y=70, size=16, x=40):
        return self.text(text, x, y, size, "Helvetica-Bold")

    def table(self, rows, x=40, y=220, width=100, height=22, ruled=True):
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                self.text(cell, x + c * width + 6, y + r * height + 15, 10, width=width - 12)
        if ruled:
            columns, lines = range(len(rows[0]) + 1), range(len(rows) + 1)
            self.canvas.grid([x + c * width for c in columns], [self.height - y - r * height for r in lines])
        return self

    def picture(self, image, x, y, width, height):
        self.canvas.drawImage(ImageReader(image), x, self.height - y - height, width, height)
        return self

    def page(self):
        self.canvas.showPage()
        return self

    def bytes(self):
        self.canvas.save()
        return self._buffer.getvalue()

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.bytes())
        return path

    def image(self, dpi=150):
        return pypdfium2.PdfDocument(self.bytes())[0].render(dpi / 72).to_pil().convert("RGB")


def letter(path, *pages, table=None):
    """A digital PDF with a sentence on each page, and a ruled table below it if given."""
    pdf = Pdf()
    for sentence in pages:
        pdf.text(sentence, y=150)
        (pdf.table(table) if table else pdf).page()
    return pdf.save(path)


def otsl(rows):
    return "".join("".join(f"<fcel>{cell}" for cell in row) + "<nl>" for row in rows)
