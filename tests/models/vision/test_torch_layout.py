"""Our tuned PP-DocLayoutV3 against transformers and paddleocr, on the same random weights."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.dp_bench import render
from folioflow import convert
from folioflow.config.settings import Settings
from folioflow.core.errors import UsageError
from folioflow.core.geometry import Box, corners
from folioflow.core.raster import resize
from folioflow.models import hub
from folioflow.models.vision.choice import OCR_IN_INT8, Service, vision_cache_key, vision_identity
from folioflow.models.vision.doclayout import LABELS, THRESHOLD
from folioflow.models.vision.engines import identify
from folioflow.models.vision.outlines import area, convex_hull, shared_area, trace_outline

EXAMPLES = Path(__file__).parents[3] / "examples"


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
    from folioflow.models.gpu.device import device_for
    from folioflow.models.vision.torch_layout import TorchLayout

    return TorchLayout(folder, device_for(Settings(device="cpu"))).detect(pages)


def assert_same(layouts, expected):
    for layout, other in zip(layouts, expected, strict=True):
        assert len(layout.detections) > 5
        assert [found.kind for found in layout.detections] == [found.kind for found in other.detections]
        for found, wanted in zip(layout.detections, other.detections, strict=True):
            assert found.box == pytest.approx(wanted.box, abs=1)
            assert found.score == pytest.approx(wanted.score, abs=0.002)
        # Random masks are ragged, and upstream simplifies a polygon before it drops the inward corners.
        assert np.median(list(map(likeness, layout.detections, other.detections))) > 0.95
        assert any(found.outline for found in layout.detections) == any(found.outline for found in other.detections)


def likeness(found, wanted):
    shapes = [each.outline or corners(each.box) for each in (found, wanted)]
    return shared_area(*shapes) / max(map(area, shapes))


@pytest.mark.torch
def test_a_batch_gives_what_the_stock_model_gives_page_by_page(folder, pages, ours):
    from benchmarks.layout_service import StockLayout

    stock = StockLayout(folder, "cpu")
    assert_same(ours, [stock.detect([page])[0] for page in pages])


@pytest.mark.torch
def test_masks_leave_the_device_as_the_stock_model_gives_them(folder, pages):
    """On a CUDA card this goes through the graph, with a batch that has to be padded."""
    import torch

    from benchmarks.layout_service import StockLayout
    from folioflow.models.gpu.device import device_for
    from folioflow.models.vision.torch_layout import TorchLayout, _unpack_mask

    device = device_for(Settings(half_precision=False))
    # The two resize a little differently on a GPU, which is enough to swap regions whose scores nearly tie.
    pages = [resize(page, 800, 800) for page in pages]
    stock, engine = StockLayout(folder, device.name), TorchLayout(folder, device)
    with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        outputs = stock.model(**stock.processor(images=pages[0], return_tensors="pt").to(device.name))
        batch = [pages[1], pages[1], pages[0]] if device.is_cuda else pages[:1]
        packed = engine._hosted.run(engine._infer, batch, 4)[-1]
    queries = outputs.logits[0].flatten().topk(10).indices // len(LABELS)
    expected = (outputs.out_masks[0, queries].sigmoid() > THRESHOLD).cpu().numpy()

    assert 0.05 < expected.mean() < 0.95
    assert np.mean([_unpack_mask(packed, row) for row in range(10)] == expected) > 0.995


@pytest.mark.torch
def test_outlines_are_the_hulls_of_the_polygons_that_transformers_traces():
    from transformers import PPDocLayoutV3ImageProcessor

    noise, processor, traced = np.random.default_rng(0), PPDocLayoutV3ImageProcessor(), 0
    for _ in range(100):
        mask = np.zeros((200, 200), np.uint8)
        sides, tilt = noise.uniform(40, 110, 2).tolist(), noise.choice([0, noise.uniform(-20, 20)])
        cv2.fillConvexPoly(mask, cv2.boxPoints(((100, 100), sides, tilt)).astype(np.int32), 1)
        mask[noise.integers(100, 170) :, 100:] = 0
        x, y, width, height = cv2.boundingRect(mask)
        box = Box(x, y, x + width, y + height).scale(6, 8)
        (polygon,) = processor._extract_polygon_points_by_masks(
            np.array([box]), mask[None], np.array([800 / 1200, 0.5])
        )

        outline = trace_outline(mask, box, 1200, 1600)

        mine, theirs = outline or corners(box), convex_hull(polygon)
        assert shared_area(mine, theirs) > (0.95 if outline else 0.87) * max(area(mine), area(theirs))
        traced += outline is not None
    assert traced > 30


@pytest.mark.torch
def test_the_precision_in_use_is_in_the_cache_key_and_only_turning_it_off_changes_the_names(folder):
    import torch

    def keys(**settings):
        models = identify(Settings(layout_engine="torch", layout_model=str(folder), **settings))
        service = Service("http://127.0.0.1", models.layout, models.ocr, models.precision)
        return vision_identity(service), vision_cache_key(service)

    name = f"PP-DocLayoutV3 {hub.fingerprint(folder)} torch/1+pp-ocrv6-small"
    ocr = ", OCR in int8" if OCR_IN_INT8 else ""
    assert keys(device="cpu") == keys(device="cpu", half_precision=False) == (name, f"{name} in float32{ocr}")
    if torch.cuda.is_available():
        assert keys() == (name, f"{name} in float16{ocr}")
        assert not set(keys(half_precision=False)) & set(keys())


@pytest.mark.torch
def test_first_boxes_bound_their_masks_as_the_stock_ones_do():
    """Random weights make masks that cover the page, so the test above cannot tell."""
    import torch
    from transformers.models.pp_doclayout_v3.modeling_pp_doclayout_v3 import mask_to_box_coordinate

    from folioflow.models.vision.torch_layout import boxes_around

    masks = torch.from_numpy(np.random.default_rng(0).random((2, 40, 20, 30)) < 0.003)
    assert not masks.any((2, 3)).all()
    assert torch.allclose(boxes_around(masks), mask_to_box_coordinate(masks, torch.float32), atol=1e-6)


@pytest.mark.torch
def test_another_models_folder_is_refused(tmp_path):
    from folioflow.models.gpu.device import device_for
    from folioflow.models.vision.torch_layout import TorchLayout
    from tests.support.models import random_paddleocr_vl

    with pytest.raises(UsageError, match="PPDocLayoutV3"):
        TorchLayout(random_paddleocr_vl(tmp_path, tiny=True), device_for(Settings(device="cpu")))


@pytest.mark.parametrize(("device", "problem"), [("mps", "does not run on mps"), ("cpu", "has no inference.yml")])
def test_the_paddle_engine_says_what_it_cannot_run(tmp_path, device, problem):
    from folioflow.models.vision.paddle_layout import PaddleLayout

    with pytest.raises(UsageError, match=problem):
        PaddleLayout(tmp_path, Settings(device=device))


@pytest.mark.paddle
def test_paddleocr_on_transformers_gives_the_same(folder, pages, ours):
    from folioflow.models.vision.paddle_layout import PaddleLayout

    assert_same(ours, PaddleLayout(folder, Settings(device="cpu"), backend="transformers").detect(pages))


@pytest.mark.paddle
def test_paddleocr_on_paddle_gives_the_same(folder, pages, monkeypatch):
    from folioflow.models.gpu.device import device_for
    from folioflow.models.vision.paddle_layout import PaddleLayout
    from folioflow.models.vision.torch_layout import TorchLayout

    # From safetensors Paddle builds its dynamic model, which gives no masks.
    monkeypatch.setattr("folioflow.models.vision.torch_layout._unpack_mask", lambda *_: np.ones((200, 200), np.uint8))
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
