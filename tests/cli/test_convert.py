from tests.support.command import folioflow
from tests.support.documents import EXAMPLES


def test_markdown_goes_to_standard_output_with_links_to_saved_pictures(tmp_path):
    result = folioflow(
        "convert", EXAMPLES / "rain-garden.pdf", "--pages", "2", "--keep-headers", "--figures", "my pictures"
    )

    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("Garden Notes, winter issue\n\n# 5 Rain through the season\n")
    (picture,) = (tmp_path / "my pictures").iterdir()
    assert f"![](my%20pictures/{picture.name})" in result.stdout


def test_a_refusal_is_one_line_that_names_the_file(tmp_path):
    (tmp_path / "a.pdf").touch()

    result = folioflow("convert", "a.pdf")

    assert (result.returncode, result.stdout, result.stderr) == (1, "", "error: a.pdf: the file is empty (0 bytes)\n")
