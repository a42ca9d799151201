"""How quickly the library answers: python -m benchmarks.library OUT... [--documents 10000]

Each OUT is an output of `folioflow parse`. Its documents are published again and again under new names, until there are
enough. A copy has a `documents` row and a manifest entry of its own. Its other files are its original's, which saves
encoding them, and it has no figures. The command is the real `folioflow view`, and the output is on the local disk.

The first screen is the two requests that the page starts with: the collections and the first 50 documents. In Chromium,
it is the time from a reload until the rows are there, and a search is timed from its last key.
"""

import argparse
import os
import re
import socket
import subprocess
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx
from playwright.sync_api import expect, sync_playwright

from benchmarks.processes import FOLIOFLOW
from folioflow.core.document import Document
from folioflow.core.hashing import digest
from folioflow.export.chunking.budget import DEFAULT
from folioflow.export.files import encode_all
from folioflow.export.parquet import to_parquet
from folioflow.store.locations import Location
from folioflow.store.planning.manifest import Entry, Manifest
from folioflow.store.publish import write_results
from folioflow.store.tree import Tree
from tests.support.browser import chromium

DOCUMENTS = "/library/default/documents"
REPEATS, IDLE_SECONDS = 9, 7


def fill(tree, outputs, count):
    """Publish the copies, and return how many pages and characters they have."""
    files = (file for out in outputs for file in sorted(Path(out, "json").rglob("*.json")))
    originals = [Document.model_validate_json(file.read_bytes()) for file in files]
    encoded = [(original, encode_all(original, False, DEFAULT)) for original in originals]
    manifest, pages, characters = Manifest(tree), 0, 0
    with patch("os.fsync"):
        for number, (original, content) in enumerate(islice(cycle(encoded), count)):
            name = f"folder-{number % 97}/{number}-{original.name}"
            copy = original.model_copy(update={"name": name, "doc_id": digest(tree.collection, name, length=16)})
            write_results(tree, copy, {**content, "documents": to_parquet(copy, "documents")}.__getitem__)
            manifest.record(Entry(**copy.model_dump(include={"doc_id", "name", "source", "status"})))
            pages += len(copy.pages)
            characters += sum(len(block.text) for page in copy.pages for block in page.blocks)
        manifest.save()
    return pages, characters


def first_screen(http):
    http.get("/library").raise_for_status()
    return http.get(DOCUMENTS).raise_for_status().json()


def timed(ask):
    started = time.monotonic()
    return ask(), time.monotonic() - started


def measure_cold(http, count, started):
    """Ask once a second, as the page does, until the index is complete."""
    steps = {
        "first screen with documents": lambda answer: len(answer["documents"]) == min(count, 50),
        "every name listed": lambda answer: answer["total"] == count,
        "all text indexed": lambda answer: not answer["indexing"],
    }
    slowest = 0
    for label, is_reached in steps.items():
        while True:
            answer, seconds = timed(lambda: first_screen(http))
            slowest = max(slowest, seconds)
            if is_reached(answer):
                break
            time.sleep(1)
        print(f"cold, {label}: {time.monotonic() - started:.1f} s after the command")
    print(f"cold, slowest first screen: {slowest:.2f} s")


def measure_warm(http):
    def search(**query):
        return lambda: http.get(DOCUMENTS, params=query).raise_for_status().json()

    asks = {
        "first screen": lambda: first_screen(http),
        "name 'der-12/ 77'": search(name="der-12/ 77"),
        **{f"text {text!r}": search(text=text) for text in ("the", "percent of", "no such phrase", "収入")},
        "review queue": lambda: http.get("/library/default/queue").raise_for_status().json(),
    }
    for label, ask in asks.items():
        answers, times = zip(*(timed(ask) for _ in range(REPEATS)), strict=True)
        print(f"warm, {label}: median {median(times):.3f} s, slowest {max(times):.3f} s, {answers[0]['total']} found")
    time.sleep(IDLE_SECONDS)
    print(f"warm, first screen after a pause, which lists the output again: {timed(asks['first screen'])[1]:.3f} s")


def measure_browser(address):
    with sync_playwright() as playwright, chromium(playwright) as browser:
        page = browser.new_page()
        page.goto(address)
        rows = page.locator("#documents li")
        rows.first.wait_for()

        def first_rows():
            page.reload(wait_until="commit")
            rows.first.wait_for()

        def search(label, text):
            page.get_by_placeholder(label).fill(text)
            page.locator("#listed", has_not_text=everything).wait_for()

        everything, times = page.locator("#listed").text_content(), {}
        for _ in range(REPEATS):
            times.setdefault("first screen", []).append(timed(first_rows)[1])
            time.sleep(IDLE_SECONDS)
            times.setdefault("first screen after a pause", []).append(timed(first_rows)[1])
            for label, text in (("Search names", "der-12/ 77"), ("Search the text", "percent of")):
                times.setdefault(f"{label} {text!r}", []).append(timed(partial(search, label, text))[1])
                page.get_by_placeholder(label).clear()
                expect(page.locator("#listed")).to_have_text(everything)
    for label, seconds in times.items():
        print(f"Chromium, {label}: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("outputs", nargs="+", metavar="OUT")
    parser.add_argument("--documents", type=int, default=10_000)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        tree = Tree(Location.of(f"{folder}/out"))
        pages, characters = fill(tree, options.outputs, options.documents)
        print(f"{options.documents:,} documents, {pages:,} pages, {characters / 1e6:.0f} million characters")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (scratch := Path(folder, "scratch")).mkdir()
        env = {**os.environ, "PREFECT_HOME": folder, "TMPDIR": str(scratch)}
        command, started = [*FOLIOFLOW, "view", tree.out.url, "--no-browser", "--port", str(port)], time.monotonic()
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as view:
            try:
                url, key = re.search(r"(http://\S+)/#key=(\w+)", view.stderr.readline()).groups()
                print(f"address printed: {time.monotonic() - started:.1f} s after the command")
                with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=60) as http:
                    measure_cold(http, options.documents, started)
                    measure_warm(http)
                measure_browser(f"{url}/#key={key}")
                peak = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{view.pid}/status").read_text())[1])
                size = sum(file.stat().st_size for file in scratch.rglob("library.db*"))
                print(f"peak memory {peak / 1024:.0f} MB, index {size / 2**20:.0f} MB")
            finally:
                view.terminate()


if __name__ == "__main__":
    main()
