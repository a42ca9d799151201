"""Reading one page of a PDF or an image: render it, analyse it, and send its hard regions to the VLM."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from folioflow.core.concurrency import gather
from folioflow.core.document import PICTURES, Block, Page
from folioflow.core.errors import DiskError, describe
from folioflow.core.regions import PageAnalysis, Region
from folioflow.core.scratch import writing_to_scratch
from folioflow.models.vlm.reader import IncompleteReadError, without_vlm
from folioflow.parser.assembly.pages import ReadPage
from folioflow.parser.intake.pages import Render
from folioflow.parser.pictures import save_pictures
from folioflow.parser.readers import Readers

REGIONS_PER_BATCH = 16


class Steps(Protocol):
    """The two costly steps, which a flow turns into cached tasks. The label becomes the task run's name."""

    async def analyse(self, label: str, render: Render) -> PageAnalysis: ...

    async def read(self, label: str, render: Render, regions: Sequence[Region]) -> list[Block]: ...


@dataclass
class DirectSteps:
    readers: Readers

    async def analyse(self, label: str, render: Render) -> PageAnalysis:
        return await self.readers.analyse(render)

    async def read(self, label: str, render: Render, regions: Sequence[Region]) -> list[Block]:
        return await self.readers.read(render, regions)


class PageReader:
    def __init__(self, readers: Readers, steps: Steps) -> None:
        self._readers = readers
        self._steps = steps

    async def read(
        self, label: str, path: Path, number: int, figures: Path | None = None, layers: dict[int, Path] | None = None
    ) -> tuple[ReadPage, str | None]:
        """Read one page. Also return the cause if the VLM failed on any of its regions."""
        render = await self._readers.render(path, number, path.parent)
        try:
            analysis = await self._steps.analyse(label, render)
            if layers is not None and analysis.scan:
                layers[number] = path.with_name(f"words-{number}.json")
                with writing_to_scratch():
                    await asyncio.to_thread(layers[number].write_bytes, analysis.scan.model_dump_json().encode())
            regions = analysis.regions
            wanted = [region for region in regions if self._readers.vlm_task(region.block)]
            batches = [wanted[i : i + REGIONS_PER_BATCH] for i in range(0, len(wanted), REGIONS_PER_BATCH)]
            causes = await gather(
                self._read_batch(f"{label} batch {i}", render, batch) for i, batch in enumerate(batches, 1)
            )
            for region in regions:
                # Regions stay in memory until the document is assembled, and assembly does not need these.
                region.printed_lines = []
            if figures and (pictures := [region for region in regions if region.block.kind in PICTURES]):
                folder = figures.absolute()  # noqa: ASYNC240  (a worker keeps the working folder that it started in)
                names = await self._readers.in_worker(save_pictures, render, pictures, number, folder)
                for region, name in zip(pictures, names, strict=True):
                    region.block.image = name
            page = Page(number=number, width=render.width, height=render.height, image_hash=render.image_hash)
            return ReadPage(page, regions), next(filter(None, causes), None)
        finally:
            # Freeing a file of several megabytes takes milliseconds.
            await asyncio.to_thread(render.discard)

    async def _read_batch(self, label: str, render: Render, batch: Sequence[Region]) -> str | None:
        """Read the regions with the VLM. If that fails, they keep their earlier text, and the cause is returned."""
        try:
            blocks, cause = await self._steps.read(label, render, batch), None
        except DiskError:
            raise
        except IncompleteReadError as error:
            blocks, cause = error.blocks, describe(error)
        except Exception as error:
            blocks, cause = [without_vlm(region.block, "vlm_failed") for region in batch], describe(error)
        for region, block in zip(batch, blocks, strict=True):
            region.block = block
        return cause
