"""The readers (native, text layer, OCR and VLM) of one run, and the cache keys for their results."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from folioflow.config.options import Options
from folioflow.config.settings import Settings
from folioflow.core.document import Block
from folioflow.core.errors import FolioflowError, UsageError
from folioflow.core.hashing import digest
from folioflow.core.properties import Properties
from folioflow.core.regions import Bookmark, PageAnalysis, Region
from folioflow.models.tesseract import require_languages
from folioflow.models.vision.choice import Service, vision_cache_key, vision_for, vision_identity
from folioflow.models.vlm.dialects import Task
from folioflow.models.vlm.reader import choose_task, read_regions
from folioflow.models.vlm.seam import Vlm
from folioflow.parser.formats import Format
from folioflow.parser.intake import pages
from folioflow.parser.intake.identify import identify
from folioflow.parser.intake.pages import Render
from folioflow.parser.native.dispatch import read_native
from folioflow.parser.native.seam import Contents
from folioflow.parser.workers import shared_pool

T = TypeVar("T")

# Raise a version by hand when a change to its stage alters the results. That invalidates the cache from there on.
ANALYSIS_VERSION = 7
VLM_VERSION = 2
ASSEMBLY_VERSION = 2
NATIVE_VERSION = 1


def revision(content_hash: str, pipeline: str) -> Callable[[Sequence[object]], str]:
    """Return the function from a reading's failures to its revision. A worker can call it without this module."""
    versions = (ANALYSIS_VERSION, VLM_VERSION, ASSEMBLY_VERSION, NATIVE_VERSION)
    return partial(digest, content_hash, pipeline, versions, length=16)


class Readers:
    def __init__(self, settings: Settings, options: Options, service: Service | None, vlm: Vlm | None) -> None:
        self.settings = settings
        self.options = options
        self.vlm = vlm
        self.service = service
        self.started: dict[str, Future[PageAnalysis]] = {}
        """The analyses that were started before the run, by page key."""
        self._vision = vision_identity(service)

    @property
    def pipeline(self) -> str:
        """A hash of the user's models and options. It leaves versions out, so that an upgrade reparses nothing."""
        vlm: list[object] | None = None
        if self.vlm:
            model = self.vlm.model
            vlm = [model.name, model.dialect.name, self.options.read, self.settings.vlm_charts]
            # These count only when they are set, so that manifests written without them still match.
            vlm += filter(None, (model.variant, self.settings.vlm_describe))
        # No languages add nothing, for the same reason.
        chosen = (self.options.keep_headers, self.options.pages, *self.settings.ocr_languages)
        return digest(self._vision, vlm, *chosen, length=16)

    @property
    def native_pipeline(self) -> str:
        """Like `pipeline`, for a document that no model had a part in."""
        return self.options.native_pipeline(self.settings.text_encoding)

    @property
    def pages_in_flight(self) -> int:
        """The most pages to process at once: enough to keep the workers and the VLM busy, even at one region a page."""
        return 3 * self.settings.workers + (self.settings.vlm_concurrency if self.vlm else 0)

    def page_key(self, render: Render) -> str:
        return digest(
            render.content_hash, vision_cache_key(self.service), ANALYSIS_VERSION, *self.settings.ocr_languages
        )

    def batch_key(self, render: Render, regions: Sequence[Region]) -> str:
        assert self.vlm
        requests = [(region.model_dump(mode="json"), self.vlm_task(region.block)) for region in regions]
        return digest(render.content_hash, requests, self.vlm.model.identity, VLM_VERSION)

    def vlm_task(self, block: Block) -> Task | None:
        """What the VLM is to do with the block, if anything."""
        return choose_task(block, self.options.read, self.vlm.model.dialect, self.settings) if self.vlm else None

    async def identify(self, path: Path, name: str) -> tuple[Format, int]:
        return await self.in_worker(identify, path, name, self.settings)

    async def read_native(self, path: Path, format: Format, scratch: Path) -> Contents:
        return await self.in_worker(read_native, path, format, self.settings, scratch)

    async def overview(self, path: Path) -> tuple[list[Bookmark], Properties]:
        """Read the file's bookmarks and properties. If they crash or hang the worker, it counts as having none."""
        try:
            return await self.in_worker(pages.overview, path, self.settings)
        except FolioflowError:
            return [], Properties()

    async def render(self, path: Path, number: int, scratch: Path) -> Render:
        return await self.in_worker(pages.render, path, number, scratch, self.settings)

    async def analyse(self, render: Render) -> PageAnalysis:
        return PageAnalysis.model_validate_json(await self.analyse_to_json(render))

    async def analyse_to_json(self, render: Render) -> str:
        if self.started and (started := self.started.pop(self.page_key(render), None)):
            return _as_json(await asyncio.wrap_future(started))
        return await self.in_worker(_analyse, render, self.service, self.settings.ocr_languages)

    async def read(self, render: Render, regions: Sequence[Region]) -> list[Block]:
        assert self.vlm
        return await read_regions(render.image(), regions, self.vlm, self.settings)

    async def write_searchable(self, path: Path, layers: Mapping[int, Path], target: Path) -> None:
        limit = self.settings.page_timeout * (1 + len(layers) / 50)
        await shared_pool(self.settings.workers).run(limit, _write_searchable, path, layers, target, self.settings)

    async def in_worker(self, function: Callable[..., T], *args: Any) -> T:
        return await shared_pool(self.settings.workers).run(self.settings.page_timeout, function, *args)


def _analyse(render: Render, service: Service | None, languages: Sequence[str]) -> str:
    from folioflow.parser.analysis import analyse  # only workers need the layout code

    return _as_json(analyse(render.content(), vision_for(service), languages))


def _as_json(analysis: PageAnalysis) -> str:
    # Read back without its defaults, a page takes a third less memory.
    return analysis.model_dump_json(exclude_defaults=True)


def _write_searchable(path: Path, layers: Mapping[int, Path], target: Path, settings: Settings) -> None:
    from folioflow.parser.intake.searchable import write_searchable  # PDFium stays out of the parent process

    write_searchable(path, layers, target, settings)


@asynccontextmanager
async def open_readers(settings: Settings, options: Options) -> AsyncIterator[Readers]:
    """Connect to the configured models. Raises if a service is down, and never falls back to a weaker reader."""
    if settings.vlm_url and settings.vlm_local:
        raise UsageError("FOLIOFLOW_VLM_URL and FOLIOFLOW_VLM_LOCAL are both set; choose one")
    if options.read == "vlm" and not (settings.vlm_url or settings.vlm_local):
        raise UsageError("--read vlm needs a VLM; set FOLIOFLOW_VLM_URL or FOLIOFLOW_VLM_LOCAL")
    await asyncio.to_thread(require_languages, settings.ocr_languages)
    async with AsyncExitStack() as stack:
        vlm = None if options.read == "fast" else await open_vlm(settings, stack)
        if vlm and settings.vlm_describe and "description" not in vlm.model.dialect.prompts:
            raise UsageError(f"FOLIOFLOW_VLM_DESCRIBE needs a general VLM; {vlm.model.name} cannot describe pictures")
        yield Readers(settings, options, await asyncio.to_thread(find_service, settings), vlm)


async def open_vlm(settings: Settings, stack: AsyncExitStack) -> Vlm | None:
    # Each is imported only if it is used: aiohttp alone is slow to import.
    if settings.vlm_url:
        from folioflow.models.vlm.client import connect

        return await stack.enter_async_context(connect(settings))
    if settings.vlm_local:
        from folioflow.models.vlm.local import open_local

        return await open_local(settings)
    return None


def find_service(settings: Settings) -> Service | None:
    """Return the configured vision service, or start one in this process. None means the embedded models."""
    if settings.vision_url:
        from folioflow.models.vision.client import ask_models

        url, models = str(settings.vision_url), ask_models(str(settings.vision_url))
    elif settings.hosts_vision_service:
        from folioflow.models.vision.service.hosting import host_here

        url, models = host_here(settings)
    else:
        return None
    return Service(url, models.layout, models.ocr, models.precision)
