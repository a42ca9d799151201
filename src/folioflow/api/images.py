"""Images of pages. A job's is rendered from the upload on first request, and then stored with the job."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from io import BytesIO
from pathlib import Path
from typing import Literal

from folioflow.api.copies import Copies
from folioflow.api.jobs.folder import JobFolder
from folioflow.api.jobs.removal import delete_remains
from folioflow.config.settings import Settings
from folioflow.core.scratch import scratch_folder
from folioflow.parser.workers import WorkerPool
from folioflow.store.inputs import fetch

Size = Literal["thumbnail", "full"]
# The limits are on area, not on side length, so that a long screenshot stays legible.
_PIXELS: dict[Size, int] = {"thumbnail": 80_000, "full": 3_000_000}
_MAX_WEBP_SIDE = 16_383
_RENDER_SECONDS, _KEEP_SECONDS = 60, 20


class PageImages:
    def __init__(self, pool: WorkerPool, settings: Settings) -> None:
        self._pool, self._settings = pool, settings
        self._copies = Copies(_KEEP_SECONDS)

    async def get(self, job: JobFolder, number: int, size: Size) -> bytes:
        if image := await asyncio.to_thread(job.image(number, size).read):
            return image
        async with self._on_disk(job) as path:
            drawn = await draw(self._pool, path, number, list(_PIXELS), self._settings)
        await asyncio.to_thread(_store_images, job, number, drawn)
        return drawn[size]

    @asynccontextmanager
    async def _on_disk(self, job: JobFolder) -> AsyncIterator[Path]:
        """Yield a local path to the job's upload. One in a bucket is downloaded once, and kept while it is in use."""
        if job.upload.is_local:
            yield Path(job.upload.path)
            return
        async with self._copies.use(
            job.job_id, lambda folder: asyncio.to_thread(fetch, job.upload, folder, math.inf)
        ) as copy:
            yield copy.path


async def draw(pool: WorkerPool, path: Path, number: int, sizes: list[Size], settings: Settings) -> dict[Size, bytes]:
    return await pool.run(_RENDER_SECONDS, _render_images, path, number, sizes, settings)


def _store_images(job: JobFolder, number: int, drawn: dict[Size, bytes]) -> None:
    for size, image in drawn.items():
        job.tree.write(job.image(number, size), image)
    # The job may have been erased while the page was rendered.
    if not (owner := job.container or job).record.info():
        delete_remains(owner)


def _render_images(path: Path, number: int, sizes: list[Size], settings: Settings) -> dict[Size, bytes]:
    """Render a page as WebP in each size. It uses the same render as the parser, so that the boxes line up."""
    # Only workers need Pillow and OpenCV.
    import PIL.Image

    from folioflow.parser.intake import pages

    with scratch_folder() as scratch:
        page = PIL.Image.fromarray(pages.render(path, number, scratch, settings).image())
    drawn = {}
    for size in sizes:
        scale = min(1, math.sqrt(_PIXELS[size] / (page.width * page.height)), _MAX_WEBP_SIDE / max(page.size))
        sides = max(1, int(page.width * scale)), max(1, int(page.height * scale))
        page.resize(sides, PIL.Image.Resampling.LANCZOS, reducing_gap=2).save(webp := BytesIO(), "WEBP", method=1)
        drawn[size] = webp.getvalue()
    return drawn
