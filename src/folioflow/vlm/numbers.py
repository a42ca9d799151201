"""Correcting the numbers in a VLM's table from a sound text layer."""

import re
from collections import Counter

from rapidfuzz.distance import Levenshtein

from folioflow.document import Table

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def correct_numbers(table: Table, layer_text: str) -> Table:
    """The table with each misread number replaced by the one that the layer has in its place."""
    said = [number for cell in table.cells for number in _NUMBER.findall(cell.text)]
    printed = _NUMBER.findall(layer_text)
    surplus, missing = Counter(said) - Counter(printed), Counter(printed) - Counter(said)
    corrected = list(said)

    def swap(index: int, number: str) -> None:
        surplus[said[index]] -= 1
        missing[number] -= 1
        corrected[index] = number

    for edit in Levenshtein.editops(said, printed):
        if edit.tag == "replace":
            wrong, right = said[edit.src_pos], printed[edit.dest_pos]
            if surplus[wrong] > 0 and missing[right] > 0 and not _is_marked(wrong, right):
                swap(edit.src_pos, right)
    # Where the two grids are in different orders, a number's only near twin is taken instead.
    for index, wrong in enumerate(said):
        if corrected[index] == wrong and surplus[wrong] > 0 and wrong not in printed:
            near = [right for right in +missing if len(right) > 2 and Levenshtein.distance(wrong, right) == 1]
            if len(near) == 1 and not _is_marked(wrong, near[0]):
                swap(index, near[0])
    numbers = iter(corrected)
    cells = [cell.model_copy(update={"text": _NUMBER.sub(lambda _: next(numbers), cell.text)}) for cell in table.cells]
    return table.model_copy(update={"cells": cells})


def _is_marked(said: str, printed: str) -> bool:
    """A text layer runs a footnote mark or an exponent into its number, where the VLM rightly parts them."""
    return printed.startswith(said) and not re.fullmatch(r"\d{1,3}(,\d{3})+", printed)
