"""Parse the public sets with one configuration, for their scorers.

    uv run --group dev benchmarks/accuracy.py CORPUS_DIR OUT_DIR [--sets NAME ...]

CORPUS_DIR holds documents/files, office/files, icdar-2013/pdfs, dp-bench/pdfs and web-pages/pdfs.
Each set's results land below OUT_DIR/NAME. The set dp-bench-scans is DP-Bench's pages as 200 dpi pictures.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import pypdfium2

FOLDERS = {
    "documents": "documents/files",
    "office": "office/files",
    "icdar-2013": "icdar-2013/pdfs",
    "dp-bench": "dp-bench/pdfs",
    "web-pages": "web-pages/pdfs",
    "dp-bench-scans": "dp-bench/pdfs",
}


def rasterise(pdfs, folder, count=None):
    folder.mkdir(parents=True, exist_ok=True)
    for path in (paths := sorted(pdfs.glob("*.pdf")))[:: len(paths) // (count or len(paths))]:
        pypdfium2.PdfDocument(path)[0].render(200 / 72).to_pil().save(folder / f"{path.stem}.png", compress_level=1)
    return folder


def parse(source, out, *options):
    command = [sys.executable, "-m", "folioflow", "parse", source, "--out", out, "--read", "fast", "--json", *options]
    counts = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout or "{}")
    # A refusal, such as of a damaged attachment, is no fault of the run. The scorers count what is missing.
    if not counts or counts["failed"] or counts["partial"]:
        sys.exit(f"{source} was not parsed whole")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sets", nargs="+", choices=FOLDERS, default=list(FOLDERS))
    arguments = parser.parse_args()
    for name in arguments.sets:
        source = arguments.corpus / FOLDERS[name]
        if name == "dp-bench-scans":
            source = rasterise(source, arguments.out / "pictures")
        # DP-Bench's truth keeps running headers.
        parse(source, arguments.out / name, *["--keep-headers"] * name.startswith("dp-bench"))
