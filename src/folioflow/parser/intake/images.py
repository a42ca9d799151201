"""PNG, JPEG, WebP, TIFF and HEIC files, as a viewer would show them."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import numpy as np
import PIL.Image
import PIL.ImageOps

from folioflow.core.errors import RefusedError
from folioflow.core.properties import Properties
from folioflow.core.raster import MAX_PAGE_PIXELS, Image, blobs, ink_of, resize
from folioflow.parser.content import PageContent
from folioflow.parser.formats import sniff
from folioflow.parser.intake.exif import read_exif

_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF")
_LARGE_PIXELS, _FINE_DPI, _BAND = 20_000_000, 590, 128
# In pixels of a halved image: the thickness of a speck, and that of the letters of 8-point print at 300 dpi.
_SPECK, _LARGE_MARK = 3, 15


def count_frames(path: Path, max_megapixels: float, max_frames: int) -> int:
    """Count an image's frames from its headers alone, stopping past `max_frames`. Refuses an oversized frame."""
    with _opened(path) as image:
        frames = 0
        while frames <= max_frames:
            if image.width * image.height > max_megapixels * 1e6:
                raise RefusedError(
                    f"the image is {image.width} × {image.height} pixels, "
                    f"over the limit of {max_megapixels:g} megapixels (FOLIOFLOW_MAX_MEGAPIXELS)"
                )
            frames += 1
            # Further frames of other formats are animations, previews or depth maps.
            if image.format != "TIFF":
                break
            try:
                image.seek(frames)
            except EOFError:
                break
        return frames


def properties(path: Path) -> Properties:
    with _opened(path) as image:
        return read_exif(image)


def load_frame(path: Path, index: int) -> PageContent:
    with _opened(path) as image:
        # A HEIC file opens at its main picture, which need not be its first.
        if image.format == "TIFF":
            image.seek(index)
        x_dpi, y_dpi = map(float, image.info.get("dpi", (1, 1)))
        PIL.ImageOps.exif_transpose(image, in_place=True)
        shown = _on_white(_to_eight_bits(image))
        half = _halved(shown, min(x_dpi, y_dpi))
        pixels, zoom = (np.asarray(shown), 1.0) if half is None else (half, 0.5)
    # Correct non-square pixels: a fax's vertical resolution is half its horizontal one.
    stretch = x_dpi / y_dpi if y_dpi > 0 and 0.2 < x_dpi / y_dpi < 5 else 1.0
    height, width = pixels.shape[0] * stretch, pixels.shape[1]
    scale = min(1.0, math.sqrt(MAX_PAGE_PIXELS / (width * height)))
    is_resized = scale < 1 or stretch != 1
    return PageContent(resize(pixels, width * scale, height * scale) if is_resized else pixels, scale * zoom)


def _halved(image: PIL.Image.Image, dpi: float) -> Image | None:
    """A large image at half its size, if it is a fine scan or its print is large. Reading gains nothing from more."""
    if image.width * image.height < _LARGE_PIXELS:
        return None
    half = np.empty(((image.height + 1) // 2, (image.width + 1) // 2, 3), np.uint8)
    # Band by band, because Pillow makes several copies on the way to an array.
    for top in range(0, len(half), _BAND):
        band = (0, 2 * top, image.width, min(image.height, 2 * (top + _BAND)))
        half[top : top + _BAND] = np.asarray(image.reduce(2, band))
    if dpi >= _FINE_DPI:
        return half
    marks = [side for mark in blobs(ink_of(half)) if (side := min(mark.width, mark.height)) > _SPECK]
    return half if marks and median(marks) >= _LARGE_MARK else None


@contextmanager
def _opened(path: Path) -> Iterator[PIL.Image.Image]:
    # Turn off Pillow's size limit. Ours is a setting, and is checked before any pixel is decoded.
    PIL.Image.MAX_IMAGE_PIXELS = None
    formats = _with_heic() if sniff(path) == "heic" else _FORMATS
    try:
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(path, formats=formats) as image:
            yield image
    except PIL.UnidentifiedImageError:
        raise RefusedError("the image is damaged: its header cannot be read") from None
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, RuntimeError) as error:
        raise RefusedError(f"the image is damaged: {error}") from None


def _with_heic() -> tuple[str, ...]:
    """Let Pillow open HEIC files, and return its name for the format. The decoder applies the file's rotation."""
    if not find_spec("pillow_heif"):
        raise RefusedError("it is a HEIC image; to read it, install folioflow with its `heic` extra")
    import pillow_heif

    # One thread, since there is a worker for each core.
    pillow_heif.register_heif_opener(decode_threads=1, thumbnails=False, depth_images=False, aux_images=False)
    return ("HEIF",)


def _to_eight_bits(image: PIL.Image.Image) -> PIL.Image.Image:
    """Scale a 16-bit or 32-bit grey image to 8 bits, by its brightest value. Pillow would just clip it at 255."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.asarray(image, np.float32).clip(0)
    return PIL.Image.fromarray((values * (255 / (values.max() or 1))).astype(np.uint8))


def _on_white(image: PIL.Image.Image) -> PIL.Image.Image:
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    image = image.convert("RGBA")
    shown = np.asarray(image.convert("L"))[np.asarray(image.getchannel("A")) > 127]
    # White lettering made for a dark page would vanish on a white one.
    paper = PIL.Image.new("RGB", image.size, "black" if shown.size and shown.min() > 200 else "white")
    paper.paste(image, mask=image)
    return paper
