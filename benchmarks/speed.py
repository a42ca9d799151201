"""Speed and scale on this machine. Every figure is of whole processes, with its baseline in the same run.

uv venv peers && uv pip install --python peers pymupdf4llm liteparse rapidocr onnxruntime
uv run --group dev benchmarks/speed.py PART... --peers peers/bin/python --pdfs DP_BENCH/pdfs --documents FOLDER...
"""

import argparse
import asyncio
import json
import os
import pty
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pypdfium2
from accuracy import rasterise
from corpora import reports, write_report
from processes import FOLIOFLOW, measure, s3_server

from folioflow.config.privacy import silence_telemetry

HERE = Path(__file__).parent
A4_PIXELS = (4960, 7016)
TRIVIAL_FLOW = "from prefect import flow\nflow(lambda: None, name='trivial')()"


def parse(source, out):
    return measure([*FOLIOFLOW, "parse", source, "--out", out, "--read", "fast"])


def peer(name, source, arguments):
    return measure([arguments.peers, HERE / "peers.py", name, source, source.with_name(f"{source.name}-{name}")])


def show(title, pages, **runs):
    ours = runs["folioflow"].seconds
    print(f"{title}, {pages} pages")
    for name, run in runs.items():
        print(
            f"  {name:12} {run.seconds:7.1f} s {pages / run.seconds:7.2f} pages/s   ours is {run.seconds / ours:.2f}×"
        )


def digital(title, source, pages, work, arguments):
    alone = measure([sys.executable, HERE / "without_prefect.py", source, work / "alone"])
    peers = {name: peer(name, source, arguments) for name in ("pymupdf4llm", "liteparse") if arguments.peers}
    show(title, pages, folioflow=parse(source, work / "out"), no_prefect=alone, **peers)


def typeset(work, arguments):
    pages = arguments.pages or 1000
    source = reports(work / "in", pages, arguments.pages_per_file)
    digital(f"Typeset reports, {arguments.pages_per_file} to a file", source, pages, work, arguments)


def documents(work, arguments):
    real_files("Whole documents", arguments.documents, work, arguments)


def single(work, arguments):
    real_files("Single pages", [arguments.pdfs], work, arguments)


def real_files(title, folders, work, arguments):
    (source := work / "in").mkdir()
    copies = [shutil.copy(pdf, source) for folder in folders for pdf in folder.glob("*.pdf")]
    digital(title, source, sum(len(pypdfium2.PdfDocument(pdf)) for pdf in copies), work, arguments)


def scans(work, arguments):
    source = rasterise(arguments.pdfs, work / "in", arguments.pages)
    show(
        "Scans",
        len([*source.iterdir()]),
        folioflow=parse(source, work / "out"),
        rapidocr=peer("rapidocr", source, arguments),
    )


def memory(work, arguments):
    """With one worker, which then meets every scan."""
    os.environ["FOLIOFLOW_WORKERS"] = "1"
    densest = max(
        arguments.pdfs.glob("*.pdf"), key=lambda pdf: pypdfium2.PdfDocument(pdf)[0].get_textpage().count_chars()
    )
    page = pypdfium2.PdfDocument(densest)[0]
    page.render(A4_PIXELS[1] / page.get_height()).to_pil().resize(A4_PIXELS).save(work / "a4.pdf", resolution=600)
    sources = {
        "A 600 dpi A4 scan": work / "a4.pdf",
        "Many scans": rasterise(arguments.pdfs, work / "in", arguments.pages),
    }
    for title, source in sources.items():
        print(f"{title}: {parse(source, work / f'out-{source.name}').largest_mb:.0f} MB in the largest process")
    del os.environ["FOLIOFLOW_WORKERS"]


def start(work, arguments):
    write_report(page := work / "page.pdf", 1, 0)
    print(f"convert, a typeset page: {median(measure([*FOLIOFLOW, 'convert', page]).seconds for _ in range(5)):.2f} s")
    seconds = sorted(measure([*FOLIOFLOW, "convert", pdf]).seconds for pdf in sorted(arguments.pdfs.glob("*.pdf"))[::5])
    print(
        f"convert, {len(seconds)} real pages: median {median(seconds):.2f} s, {seconds[0]:.2f} to {seconds[-1]:.2f} s"
    )
    pairs = [(parse(page, work / f"out-{i}"), measure([sys.executable, "-c", TRIVIAL_FLOW])) for i in range(3)]
    ours, trivial = (median(run.seconds for run in runs) for runs in zip(*pairs, strict=True))
    print(
        f"parse, one page: {ours:.1f} s; a trivial flow: {trivial:.1f} s; progress after {first_progress(page):.2f} s"
    )


def first_progress(page):
    screen, terminal = pty.openpty()
    started, shown = time.monotonic(), b""
    command = [*FOLIOFLOW, "parse", page, "--out", page.with_name("shown")]
    with subprocess.Popen(command, stderr=terminal, env={**os.environ, "TERM": "xterm"}):
        while "━".encode() not in shown:
            shown += os.read(screen, 4096)
        return time.monotonic() - started


def long(work, arguments):
    runs = {}
    for pages in (count := arguments.pages or 3000) // 10, count:
        write_report(pdf := work / f"{pages}.pdf", pages, pages)
        runs[pages] = run = parse(pdf, work / f"out-{pages}")
        print(f"{pages} pages: {run.seconds:.1f} s, {run.all_mb:.0f} MB in all, {run.largest_mb:.0f} MB in one process")
    short, full = runs.values()
    print(
        "  time {:.2f}×; memory {:.2f}× in all, {:.2f}× in one process".format(
            *(a / b for a, b in zip(full, short, strict=True))
        )
    )


def rerun(work, arguments):
    count = arguments.pages or 10_000
    with s3_server(log := work / "requests.log"):
        asyncio.run(fill_bucket(work, count))
        before = len(log.read_text())
        command = [*FOLIOFLOW, "parse", "s3://bench/in", "--out", "s3://bench/out", "--read", "fast", "--json"]
        summary = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        requests = re.findall(r"(GET|HEAD|PUT|POST|DELETE) /bench(\?|/in/|\S)", log.read_text()[before:])
    kinds = Counter("listings" if to == "?" else "for sources" if to == "/in/" else "others" for _, to in requests)
    print(f"rerun: {summary['unchanged']} of {count} unchanged in {summary['seconds']} s; requests: {dict(kinds)}")


async def fill_bucket(work, count):
    """As a first run leaves it. Only the manifest and the listings are true to life: a rerun must open nothing else."""
    from folioflow.config.options import ParseRequest
    from folioflow.config.settings import Settings
    from folioflow.parser.readers import open_readers
    from folioflow.store.locations import Location
    from folioflow.store.planning.manifest import Entry
    from folioflow.store.planning.plan import make_plan

    request, bucket = (
        ParseRequest(sources=["s3://bench/in"], out="s3://bench/out", read="fast"),
        Location.of("s3://bench"),
    )
    bucket.fs.mkdir(bucket.path)
    bucket.fs.pipe({f"bench/in/{number}.pdf": b"%d" % number for number in range(count)})
    async with open_readers(Settings(), request) as engine:
        plan = make_plan(request, engine.settings, engine.pipeline)
    results = []
    for item in plan.listing.inputs:
        results += [*plan.tree.contents(item.doc_id, item.name), plan.tree.table("documents", item.doc_id)]
        seen = {"stamps": {item.source: item.version}, "metadata_stamps": {item.source: item.metadata_version}}
        plan.manifest.record(Entry(**item.identity, status="completed", pipeline=plan.pipeline, **seen))
    bucket.fs.pipe({file.path: b"-" for file in results})
    plan.manifest.save()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "parts", nargs="+", choices=["documents", "single", "typeset", "scans", "memory", "start", "long", "rerun"]
    )
    parser.add_argument("--peers", help="the Python that has the peers")
    parser.add_argument("--pdfs", type=Path, help="a folder of real one-page PDFs")
    parser.add_argument("--documents", type=Path, nargs="+", help="folders of real whole PDFs")
    parser.add_argument("--pages", type=int, help="another size than the part's own")
    parser.add_argument("--pages-per-file", type=int, default=1)
    arguments = parser.parse_args()
    silence_telemetry()
    with TemporaryDirectory() as scratch:
        os.environ.update(PREFECT_HOME=f"{scratch}/prefect", PREFECT_API_URL="", AWS_EC2_METADATA_DISABLED="true")
        # The first use on a machine builds Prefect's database.
        parse(reports(Path(scratch, "first"), 1, 1), Path(scratch, "first-out"))
        for part in arguments.parts:
            with TemporaryDirectory() as work:
                globals()[part](Path(work), arguments)
