"""Do the checks catch damaged VLM replies, and leave correct ones alone?

    uv run benchmarks/vlm_checks.py DP_BENCH_DIR

A correct reply is DP-Bench's label for a region, written as PaddleOCR-VL would write it, or the text layer of a
fixture in a script that OCR cannot read. Each is checked as it is, and once with each kind of damage.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import lxml.html
import numpy as np
import pypdfium2

from folioflow.analysis import analyse
from folioflow.content import PageContent
from folioflow.document import Block
from folioflow.geometry import UNIT, Box
from folioflow.intake.pdf import render_page
from folioflow.raster import cut_upright
from folioflow.vision.embedded import EmbeddedVision
from folioflow.vision.seam import Detection, Layout
from folioflow.vlm.answers import parse_answer
from folioflow.vlm.checks import Evidence, find_fault, gather_evidence
from folioflow.vlm.dialects import PADDLEOCR_VL
from folioflow.vlm.numbers import correct_numbers
from folioflow.vlm.reader import task_for

SCRIPTS = Path(__file__).parents[1] / "tests/fixtures/scripts"
KINDS = {"Table": "table", "Equation": "formula", "Figure": "figure", "Chart": "figure"}
SCANNED_PAGES = 25


@dataclass
class Sample:
    group: str
    task: str
    reply: str
    evidence: Evidence


class LabelledRegions(EmbeddedVision):
    """The real OCR, with the benchmark's boxes for a layout."""

    layout_may_lead = True
    regions: list

    def layout(self, image):
        return Layout(
            [Detection(kind, box.scale(image.shape[1], image.shape[0]), 1) for kind, box in self.regions], True
        )


def scan(path, dpi):
    return PageContent(np.asarray(pypdfium2.PdfDocument(path)[0].render(dpi / 72).to_pil().convert("RGB")))


def sample(content, region, reply, origin):
    evidence = gather_evidence(cut_upright(content.image, region.block.box, region.rotation), region.block)
    task = task_for(region.block)
    group = (
        "formulas" if task == "formula" else origin if evidence.words or origin == "other scripts" else "doubtful words"
    )
    return Sample(group, task, reply, evidence)


def as_reply(element):
    if element["category"] == "Table":
        rows = lxml.html.fromstring(f"<table>{element['content']['html']}</table>").iter("tr")
        return "".join(
            "".join(f"<fcel>{cell.text_content()}" + "<lcel>" * (int(cell.get("colspan", 1)) - 1) for cell in row)
            + "<nl>"
            for row in rows
        )
    text = element["content"]["text"]
    return rf"\[{text}\]" if element["category"] == "Equation" else text


def labelled_samples(folder, vision, rng):
    labels = json.loads((folder / "boxes.json").read_text())
    scanned = rng.sample(sorted(labels), SCANNED_PAGES)
    for name, page in sorted(labels.items()):
        corners = [(element["coordinates"][0], element["coordinates"][2]) for element in page["elements"]]
        boxes = [Box(a["x"], a["y"], b["x"], b["y"]) for a, b in corners]
        vision.regions = [
            (KINDS.get(e["category"], "paragraph"), box) for e, box in zip(page["elements"], boxes, strict=True)
        ]
        path = folder / "pdfs" / name
        for origin, content in [("digital", render_page(path, 0, None))] + (
            [("scanned", scan(path, 200))] if name in scanned else []
        ):
            regions = [region for region in analyse(content, vision).regions if "recovered" not in region.block.flags]
            for element, box in zip(page["elements"], boxes, strict=True):
                region = max(
                    regions, key=lambda r, box=box: box.clip(r.block.box).area / max(box.area, r.block.box.area)
                )
                # An equation's number becomes its formula's marker, and has no region to be a reply for.
                if region.block.kind != "figure" and box.clip(region.block.box).area:
                    yield sample(content, region, as_reply(element), origin)


def script_samples(vision):
    for path in sorted(SCRIPTS.glob("*.pdf")):
        truth = analyse(render_page(path, 0, None), EmbeddedVision()).regions[-1].block
        vision.regions = [("paragraph", truth.box.grow(0.01))]
        for dpi in (120, 150, 200, 300):
            content = scan(path, dpi)
            region = next(
                region for region in analyse(content, vision).regions if "recovered" not in region.block.flags
            )
            yield sample(content, region, truth.text, "other scripts")


def damaged(one, rng):
    """Each kind of damage, as (name, reply, finish reason, evidence). Only a cut-off admits to its ending."""
    unit = re.findall(r".*?<nl>", one.reply, re.S) if one.task == "table" else re.findall(r"\S{1,8}\s*", one.reply)
    yield "cut off", one.reply[: int(len(one.reply) * rng.uniform(0.2, 0.95))], "length", one.evidence
    at = rng.randrange(len(unit))
    loop = "".join(unit[at : at + rng.randint(1, 6)])
    yield "loops", "".join(unit[:at]) + loop * rng.randint(20, 120), "stop", one.evidence
    yield "empty over ink", "", "stop", one.evidence
    yield "text over blank paper", one.reply, "stop", blank_evidence(rng)
    if len(unit) >= 4:
        lost = max(2, round(len(unit) * rng.uniform(0.35, 0.8)))
        at = rng.randint(0, len(unit) - lost)
        yield "lacks 35-80% of the text", "".join(unit[:at] + unit[at + lost :]), "stop", one.evidence


def blank_evidence(rng):
    """What the checks make of a patch of grainy paper."""
    grain = np.random.default_rng(rng.getrandbits(32)).normal(rng.uniform(200, 250), rng.uniform(0, 4), (60, 400, 1))
    paper = grain.clip(0, 255).astype(np.uint8).repeat(3, axis=2)
    return gather_evidence(paper, Block(kind="paragraph", box=UNIT, reader="none"))


def is_rejected(one, reply, ending, evidence):
    return find_fault(parse_answer([reply], one.task, PADDLEOCR_VL), [ending], one.task, evidence) is not None


def is_number_restored(one, rng):
    """None where the table has no number to damage."""
    digits = [match.start() for match in re.finditer(r"\d", one.reply)]
    if not digits:
        return None
    at = rng.choice(digits)
    wrong = (
        one.reply[:at] + rng.choice([digit for digit in "0123456789" if digit != one.reply[at]]) + one.reply[at + 1 :]
    )
    right, damaged_table = (parse_answer([reply], "table", PADDLEOCR_VL).table for reply in (one.reply, wrong))
    return correct_numbers(damaged_table, one.evidence.words) == right


def collect(folder, rng):
    vision = LabelledRegions()
    return [one for one in (*labelled_samples(folder, vision, rng), *script_samples(vision)) if one.reply.strip()]


def report(samples, rng):
    results = defaultdict(lambda: defaultdict(list))
    for one in samples:
        results["correct, but rejected"][one.group].append(is_rejected(one, one.reply, "stop", one.evidence))
        for name, reply, ending, evidence in damaged(one, rng):
            results[name][one.group].append(caught := is_rejected(one, reply, ending, evidence))
            results["all damage"][one.group].append(caught)
        for _ in range(10 if one.task == "table" and one.group == "digital" else 0):
            if (restored := is_number_restored(one, rng)) is not None:
                results["wrong digit, restored"][one.group].append(restored)
    groups = sorted({one.group for one in samples})
    print("| Reply | " + " | ".join([*groups, "all"]) + " |")
    for name, by_group in sorted(results.items()):
        columns = [by_group[group] for group in groups]
        columns.append([outcome for column in columns for outcome in column])
        print(f"| {name} | " + " | ".join(f"{np.mean(c):.1%} of {len(c)}" if c else "" for c in columns) + " |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dp_bench", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    report(collect(arguments.dp_bench, random.Random(arguments.seed)), random.Random(arguments.seed))
