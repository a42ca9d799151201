"""From a model's replies to a block's text or table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from folioflow.document import Table
from folioflow.text import join_lines
from folioflow.vlm.dialects import Dialect, Task
from folioflow.vlm.otsl import parse_otsl, parse_pipe_rows

_DISPLAYED = re.compile(r"\\\[(.+?)\\\]", re.S)
_DELIMITED = re.compile(r"(?<!\\)\\\[(.*?)\\\]|\\\((.*?)\\\)|\$\$(.*?)\$\$|^\$(.*)\$$", re.S)


@dataclass(frozen=True)
class Answer:
    text: str
    table: Table | None = None


def parse_answer(replies: Sequence[str], task: Task, dialect: Dialect) -> Answer:
    """Parse the replies to a region's bands, top to bottom. A table that is no table has text alone."""
    cleaned = [dialect.clean(reply) for reply in replies]
    text = "\n".join(cleaned).strip()
    if task == "formula":
        return Answer(_latex(text))
    if task == "code":
        return Answer(text)
    text = _DISPLAYED.sub(r"\\(\1\\)", text)
    if task in ("table", "chart"):
        otsl = "<nl>".join(_DISPLAYED.sub(r"\\(\1\\)", band) for band in cleaned)
        table = parse_otsl(otsl if "cel>" in text or "<ched>" in text else "") or parse_pipe_rows(text)
        return Answer(table.as_text(), table) if table else Answer(text)
    return Answer(join_lines(text.splitlines()))


def _latex(text: str) -> str:
    """The formula without delimiters. Several in one region become the rows of one."""
    pieces = [" ".join(piece.split()) for piece in _DELIMITED.split(text) if piece and piece.strip()]
    if len(pieces) > 1 and not _DELIMITED.sub("", text).strip():
        return r"\begin{gathered} " + r" \\ ".join(pieces) + r" \end{gathered}"
    return " ".join(pieces)
