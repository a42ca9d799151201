"""What differs between VLMs: prompts, pixel bounds and reply syntax."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

Task = Literal["text", "code", "table", "formula", "chart", "seal"]


@dataclass(frozen=True)
class Dialect:
    name: str
    prompts: Mapping[Task, str]
    min_pixels: int
    max_pixels: int
    patch: int
    """A crop's sides are multiples of this."""
    max_tokens: int
    skip_special_tokens: bool
    clean: Callable[[str], str]
    r"""Strips the model's own markup, leaving text, OTSL, and maths between \( \) or \[ \]."""


def _clean_paddle(reply: str) -> str:
    return reply.replace("\\[\\[", "\\[").replace("\\]\\]", "\\]").strip()


_DOCTAG = re.compile(
    r"<loc_\d+>|<_[A-Za-z+#]+_>|<\|end_of_text\|>|<end_of_utterance>"
    r"|</?(?:doctag|text|otsl|formula|code|caption|footnote|title|list_item|(?:un)?ordered_list"
    r"|page_header|page_footer|section_header_level_\d)>"
)


def _clean_granite(reply: str) -> str:
    # It writes indices as $^{2}$. Any other dollar sign is a price.
    reply = re.sub(r"\$([_^]\{[^{}$]*\})\$", r"\\(\1\\)", reply)
    return _DOCTAG.sub(lambda tag: "\n" if tag[0].startswith("</") else "", reply).strip()


PADDLEOCR_VL = Dialect(
    name="paddleocr-vl",
    prompts={
        "text": "OCR:",
        "code": "OCR:",
        "table": "Table Recognition:",
        "formula": "Formula Recognition:",
        "chart": "Chart Recognition:",
        "seal": "Seal Recognition:",
    },
    min_pixels=112_896,
    max_pixels=1_003_520,
    patch=28,
    max_tokens=4096,
    skip_special_tokens=True,
    clean=_clean_paddle,
)

GRANITE_DOCLING = Dialect(
    name="granite-docling",
    prompts={
        # Its documented whole-page prompt repeats lines when it is given a crop.
        "text": "<text>",
        "code": "Convert code to text.",
        "table": "Convert table to OTSL.",
        "formula": "Convert formula to LaTeX.",
        "chart": "Convert chart to table.",
    },
    min_pixels=0,
    max_pixels=2048 * 2048,
    patch=1,
    max_tokens=2048,
    # Its table tags are special tokens.
    skip_special_tokens=False,
    clean=_clean_granite,
)

DIALECTS = {dialect.name: dialect for dialect in (PADDLEOCR_VL, GRANITE_DOCLING)}


def dialect_for(model: str, chosen: str | None = None) -> Dialect:
    return DIALECTS[chosen] if chosen else GRANITE_DOCLING if "docling" in model.lower() else PADDLEOCR_VL
