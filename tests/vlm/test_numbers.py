import pytest

from folioflow.vlm.numbers import correct_numbers
from tests.support.reading import table_of, texts_of


@pytest.mark.parametrize(
    ("said", "layer", "corrected"),
    [
        ([["Net", "2,510"], ["Tax", "375"]], "Net 2,710 Tax 375", [["Net", "2,710"], ["Tax", "375"]]),
        ([["58", "58"]], "53 58", [["53", "58"]]),
        ([["$1.25", "(4,410)"]], "4,470 1.25", [["$1.25", "(4,470)"]]),
        ([["2022", "12"]], "202221 12", [["2022", "12"]]),
        ([["9", "14", "20"]], "9 20", [["9", "14", "20"]]),
    ],
)
def test_a_misread_number_takes_the_layer_s_value_and_no_other_changes(said, layer, corrected):
    assert texts_of(correct_numbers(table_of(said), layer)) == corrected
