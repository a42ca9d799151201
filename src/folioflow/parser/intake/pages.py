"""Opening a file of any format, and rendering its pages to scratch files so that tasks pass only references."""

import hashlib
import marshal
import pickle
from dataclasses import dataclass, fields
from operator import attrgetter
from pathlib import Path

import numpy as np

from folioflow.config.settings import Settings
from folioflow.core.errors import RefusedError
from folioflow.core.geometry import Box
from folioflow.core.properties import Properties
from folioflow.core.raster import Image
from folioflow.core.regions import Bookmark
from folioflow.parser.content import Area, PageContent, Tag, Word
from folioflow.parser.formats import sniff

_FIELDS = attrgetter(*(field.name for field in fields(Word) if field.name not in ("box", "tags")))


@dataclass(frozen=True)
class Render:
    """One page's content, in two scratch files."""

    path: Path
    content_hash: str
    width: float
    height: float
    image_hash: str | None = None

    def image(self) -> Image:
        return np.asarray(np.load(self.path, mmap_mode="r"))

    def content(self) -> PageContent:
        scale, rows, plain_paths, pictures, lines, areas = pickle.loads(self.path.with_suffix(".layer").read_bytes())
        paths = [tuple(Tag(*tag) for tag in path) for path in plain_paths]
        words = [Word(text, Box(*box), *rest) for box, _, (text, *rest) in rows]
        for word, (_, path, _) in zip(words, rows, strict=True):
            word.tags = paths[path]
        annotated = [Area(Box(*box), *rest) for box, *rest in areas]
        bitmaps, drawn = ([Box(*box) for box in boxes] for boxes in (pictures, lines))
        return PageContent(self.image(), scale, words, bitmaps, drawn, annotated)

    def discard(self) -> None:
        self.path.unlink()
        self.path.with_suffix(".layer").unlink()


def count_pages(path: Path, settings: Settings) -> int:
    """Count the pages. Raises `RefusedError` for a file that cannot be parsed, or is past a limit."""
    # PDFium and Pillow are imported here so that they stay out of the parent process.
    from folioflow.parser.intake import images, pdf

    if sniff(path) == "pdf":
        count = pdf.count_pages(path, _password(settings))
    else:
        count = images.count_frames(path, settings.max_megapixels, settings.max_pages)
    if count > settings.max_pages:
        raise RefusedError(f"it has more pages than the limit of {settings.max_pages} (FOLIOFLOW_MAX_PAGES)")
    return count


def overview(path: Path, settings: Settings) -> tuple[list[Bookmark], Properties]:
    """Read what the file says about itself as a whole: its bookmarks and its properties."""
    from folioflow.parser.intake import images, pdf

    return pdf.overview(path, _password(settings)) if sniff(path) == "pdf" else ([], images.properties(path))


def render(path: Path, number: int, scratch: Path, settings: Settings) -> Render:
    """Render one page, and write its image and text layer to the scratch folder."""
    from folioflow.parser.intake import images, pdf

    is_pdf = sniff(path) == "pdf"
    content = pdf.render_page(path, number - 1, _password(settings)) if is_pdf else images.load_frame(path, number - 1)
    # Plain tuples are stored and hashed several times as fast as objects.
    paths: dict[tuple[Tag, ...], int] = {}
    words = [(tuple(word.box), paths.setdefault(word.tags, len(paths)), _FIELDS(word)) for word in content.words]
    layer = (
        content.scale,
        words,
        [tuple(map(tuple, path)) for path in paths],
        [tuple(box) for box in content.pictures],
        [tuple(box) for box in content.drawn_lines],
        [(tuple(box), *rest) for box, *rest in content.areas],
    )
    saved = scratch / f"page-{number}.npy"
    image = np.ascontiguousarray(content.image)
    # On a full disk, `np.save` raises an OSError that has lost its error number.
    with saved.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(image))
        file.write(image.data)
    saved.with_suffix(".layer").write_bytes(pickle.dumps(layer))
    digest = hashlib.sha256(image.data)
    image_hash = digest.hexdigest()[:16]
    # Version 2 of marshal gives equal values the same bytes, whether or not they are one object. Pickle does not.
    digest.update(marshal.dumps((content.image.shape, layer), 2))
    height, width = (round(side / content.scale, 1) for side in content.image.shape[:2])
    return Render(saved, digest.hexdigest(), width, height, image_hash)


def _password(settings: Settings) -> str | None:
    return settings.password.get_secret_value() if settings.password else None
