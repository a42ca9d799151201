"""Our tuned PP-DocLayoutV3 against transformers and paddleocr, on the same random weights."""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.dp_bench import render
from folioflow import convert
from folioflow.errors import UsageError
from folioflow.settings import Settings

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def pages():
    scan = render(EXAMPLES / "pump-test-scan.pdf")
    return [render(EXAMPLES / "rain-garden.pdf"), (np.rot90(scan) * [1, 0.9, 0.7]).astype(np.uint8)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, pages):
    from tests.support.models import random_layout

    return random_layout(tmp_path_factory.mktemp("layout"), pages[0], boxes=60)


@pytest.fixture(scope="module")
def ours(folder, pages):
    from folioflow.gpu.device import device_for
    from folioflow.vision.torch_layout import TorchLayout

    return TorchLayout(folder, device_for(Settings(device="cpu"))).detect(pages)


def assert_same(layouts, expected):
    for layout, other in zip(layouts, expected, strict=True):
        assert len(layout.detections) > 5
        assert [found.kind for found in layout.detections] == [found.kind for found in other.detections]
        for found, wanted in zip(layout.detections, other.detections, strict=True):
            assert found.box == pytest.approx(wanted.box, abs=1)
            assert found.score == pytest.approx(wanted.score, abs=0.002)


@pytest.mark.torch
def test_a_batch_gives_what_the_stock_model_gives_page_by_page(folder, pages, ours):
    from benchmarks.layout_service import StockLayout

    stock = StockLayout(folder, "cpu")
    assert_same(ours, [stock.detect([page])[0] for page in pages])


@pytest.mark.torch
def test_first_boxes_bound_their_masks_as_the_stock_ones_do():
    """Random weights make masks that cover the page, so the test above cannot tell."""
    import torch
    from transformers.models.pp_doclayout_v3.modeling_pp_doclayout_v3 import mask_to_box_coordinate

    from folioflow.vision.torch_layout import boxes_around

    masks = torch.from_numpy(np.random.default_rng(0).random((2, 40, 20, 30)) < 0.003)
    assert not masks.any((2, 3)).all()
    assert torch.allclose(boxes_around(masks), mask_to_box_coordinate(masks, torch.float32), atol=1e-6)


@pytest.mark.torch
def test_another_models_folder_is_refused(tmp_path):
    from folioflow.gpu.device import device_for
    from folioflow.vision.torch_layout import TorchLayout
    from tests.support.models import random_paddleocr_vl

    with pytest.raises(UsageError, match="PPDocLayoutV3"):
        TorchLayout(random_paddleocr_vl(tmp_path, tiny=True), device_for(Settings(device="cpu")))


@pytest.mark.parametrize(("device", "problem"), [("mps", "does not run on mps"), ("cpu", "has no inference.yml")])
def test_the_paddle_engine_says_what_it_cannot_run(tmp_path, device, problem):
    from folioflow.vision.paddle_layout import PaddleLayout

    with pytest.raises(UsageError, match=problem):
        PaddleLayout(tmp_path, Settings(device=device))


@pytest.mark.paddle
def test_paddleocr_on_transformers_gives_the_same(folder, pages, ours):
    from folioflow.vision.paddle_layout import PaddleLayout

    assert_same(ours, PaddleLayout(folder, Settings(device="cpu"), backend="transformers").detect(pages))


@pytest.mark.paddle
def test_paddleocr_on_paddle_gives_the_same(folder, pages):
    from folioflow.gpu.device import device_for
    from folioflow.raster import resize
    from folioflow.vision.paddle_layout import PaddleLayout
    from folioflow.vision.torch_layout import TorchLayout

    # Paddle resizes with OpenCV, whose rounding is enough to sway random weights.
    squares, settings = [resize(page, 800, 800) for page in pages], Settings(device="cpu")
    assert_same(
        TorchLayout(folder, device_for(settings)).detect(squares), PaddleLayout(folder, settings).detect(squares)
    )


@pytest.mark.parametrize(
    "engine", [pytest.param(name, marks=getattr(pytest.mark, name)) for name in ("torch", "paddle")]
)
def test_one_setting_runs_an_engine_in_process_and_its_wild_boxes_lose_no_word(engine, folder, monkeypatch):
    monkeypatch.setenv("FOLIOFLOW_LAYOUT_ENGINE", engine)
    monkeypatch.setenv("FOLIOFLOW_LAYOUT_MODEL", str(folder))
    blocks = convert(EXAMPLES / "rain-garden.pdf", pages="1").pages[0].blocks
    assert {"recovered" in block.flags for block in blocks} == {True, False}
    words = " ".join(block.text for block in blocks).split()
    assert [words.count(word) for word in ("Sizing", "mosquitoes")] == [1, 1]
