"""Other parsers over a folder, on all cores. speed.py runs this with the peers' own Python: peers.py PEER FOLDER OUT"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def pymupdf4llm(path):
    import pymupdf4llm

    return pymupdf4llm.to_markdown(str(path), use_ocr=False)


def liteparse(path):
    from liteparse import LiteParse

    return LiteParse(ocr_enabled=False, output_format="markdown", quiet=True).parse(str(path)).text


def rapidocr(paths):
    """With its defaults, under which one loop already uses every core."""
    from rapidocr import RapidOCR

    engine = RapidOCR()
    return ("\n".join(engine(str(path)).txts or ()) for path in paths)


if __name__ == "__main__":
    peer, paths, out = sys.argv[1], sorted(Path(sys.argv[2]).iterdir()), Path(sys.argv[3])
    out.mkdir()
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        texts = rapidocr(paths) if peer == "rapidocr" else pool.map(globals()[peer], paths)
        for path, text in zip(paths, texts, strict=True):
            (out / f"{path.name}.md").write_text(text)
