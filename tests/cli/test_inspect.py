import numpy as np
import PIL.Image

from tests.support.command import folioflow
from tests.support.documents import EXAMPLES


def test_each_page_is_drawn_and_a_flagged_block_stands_out_in_red(tmp_path):
    result = folioflow("inspect", EXAMPLES / "rain-garden.pdf", "--out", "drawn")

    assert result.stdout.splitlines() == [f"drawn/rain-garden.pdf.page-{number}.png" for number in (1, 2)]
    with_formula, without = (np.asarray(PIL.Image.open(tmp_path / name)) for name in result.stdout.splitlines())
    assert (with_formula == (214, 39, 40)).all(axis=2).any()
    assert not (without == (214, 39, 40)).all(axis=2).any()
