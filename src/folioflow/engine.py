"""The readers of one run, and the keys under which their results may be cached."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

from folioflow.document import Block
from folioflow.errors import UsageError
from folioflow.hashing import digest
from folioflow.intake import pages
from folioflow.intake.pages import Render
from folioflow.options import Options
from folioflow.regions import PageAnalysis, Region
from folioflow.settings import Settings
from folioflow.vision.choice import vision_for, vision_identity
from folioflow.vlm.reader import read_regions, wants_vlm
from folioflow.vlm.seam import Vlm
from folioflow.workers import shared_pool

T = TypeVar("T")

# Raise one by hand when a change to its stage gives other results. The cache then misses from that stage on.
ANALYSIS_VERSION = 1
VLM_VERSION = 1
ASSEMBLY_VERSION = 1


class Engine:
    def __init__(self, settings: Settings, options: Options, vision: str, vlm: Vlm | None) -> None:
        self.settings = settings
        self.options = options
        self.vlm = vlm
        self._vision = vision

    @property
    def pipeline(self) -> str:
        """The user's choice of models and options. It leaves versions out, so that an upgrade reparses nothing."""
        vlm = (
            (self.vlm.model.name, self.vlm.model.dialect.name, self.options.read, self.settings.vlm_charts)
            if self.vlm
            else None
        )
        return digest(self._vision, vlm, self.options.keep_headers, self.options.pages, length=16)

    @property
    def pages_in_flight(self) -> int:
        """Enough that the workers prepare pages while others wait for the VLM, even at one region a page."""
        return 3 * self.settings.workers + (self.settings.vlm_concurrency if self.vlm else 0)

    def revision(self, content_hash: str | None, failed_pages: Sequence[int] = ()) -> str:
        versions = (ANALYSIS_VERSION, VLM_VERSION, ASSEMBLY_VERSION)
        return digest(content_hash, self.pipeline, versions, failed_pages, length=16)

    def page_key(self, render: Render) -> str:
        return digest(render.content_hash, self._vision, ANALYSIS_VERSION)

    def batch_key(self, render: Render, regions: Sequence[Region]) -> str:
        assert self.vlm
        described = [region.model_dump(mode="json") for region in regions]
        return digest(render.content_hash, described, self.vlm.model.identity, VLM_VERSION)

    def wants_vlm(self, block: Block) -> bool:
        return self.vlm is not None and wants_vlm(
            block, self.options.read, self.vlm.model.dialect, self.settings.vlm_charts
        )

    async def count_pages(self, path: Path) -> int:
        return await self._in_worker(pages.count_pages, path)

    async def render(self, path: Path, number: int, scratch: Path) -> Render:
        return await self._in_worker(pages.render, path, number, scratch)

    async def analyse(self, render: Render) -> PageAnalysis:
        return await self._in_worker(_analyse, render)

    async def read(self, render: Render, regions: Sequence[Region]) -> list[Block]:
        assert self.vlm
        return await read_regions(render.image(), regions, self.vlm)

    async def _in_worker(self, function: Callable[..., T], *args: Any) -> T:
        return await shared_pool(self.settings.workers).run(self.settings.page_timeout, function, *args, self.settings)


def _analyse(render: Render, settings: Settings) -> PageAnalysis:
    from folioflow.analysis import analyse  # only workers need the layout code

    return analyse(render.content(), vision_for(settings))


@asynccontextmanager
async def open_engine(settings: Settings, options: Options) -> AsyncIterator[Engine]:
    """Raises if a configured service is down: there is no quiet switch to a weaker reader."""
    if options.read == "vlm" and not settings.vlm_url:
        raise UsageError("--read vlm needs a VLM; set FOLIOFLOW_VLM_URL")
    async with AsyncExitStack() as stack:
        vlm = None
        if settings.vlm_url and options.read != "fast":
            from folioflow.vlm.client import connect  # aiohttp is slow to import

            vlm = await stack.enter_async_context(connect(settings))
        yield Engine(settings, options, await vision_identity(settings), vlm)
