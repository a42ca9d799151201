"""Parse the public sets with one configuration, for their scorers.

    uv run benchmarks/accuracy.py CORPUS_DIR OUT_DIR

CORPUS_DIR holds dp-bench/pdfs and web-pages/pdfs. The Markdown lands below OUT_DIR/dp-bench, OUT_DIR/dp-bench-scans
(the same pages as 200 dpi pictures) and OUT_DIR/web-pages.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import pypdfium2


def rasterise(pdfs, folder, count=None):
    folder.mkdir(parents=True, exist_ok=True)
    for path in (paths := sorted(pdfs.glob("*.pdf")))[:: len(paths) // (count or len(paths))]:
        pypdfium2.PdfDocument(path)[0].render(200 / 72).to_pil().save(folder / f"{path.stem}.png", compress_level=1)
    return folder


def parse(source, out, *options):
    subprocess.run(
        [sys.executable, "-m", "folioflow", "parse", source, "--out", out, "--read", "fast", *options], check=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    pdfs, out = arguments.corpus / "dp-bench/pdfs", arguments.out
    # DP-Bench's truth keeps running headers.
    parse(pdfs, out / "dp-bench", "--keep-headers")
    parse(arguments.corpus / "web-pages/pdfs", out / "web-pages")
    parse(rasterise(pdfs, out / "pictures"), out / "dp-bench-scans", "--keep-headers")
