"""PP-OCRv6 and the embedded layout model through torch, with real weights: as a service, and in process."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

from benchmarks.dp_bench import render
from folioflow import convert, to_markdown
from folioflow.config.settings import Settings
from tests.support.vision import embedded

pytestmark = pytest.mark.torch
EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    from tests.support.models import real_ocr

    return real_ocr(tmp_path_factory.mktemp("ocr"))


@pytest.fixture
def engine_settings(folders):
    return {
        "FOLIOFLOW_LAYOUT_ENGINE": "embedded",
        "FOLIOFLOW_OCR_ENGINE": "torch",
        "FOLIOFLOW_OCR_DETECTOR": str(folders[0]),
        "FOLIOFLOW_OCR_RECOGNISER": str(folders[1]),
    }


def test_in_process_a_scan_reads_as_with_the_embedded_engines(engine_settings, monkeypatch):
    expected = convert(EXAMPLES / "notice.jpg")
    for name, value in engine_settings.items():
        monkeypatch.setenv(name, value)
    document = convert(EXAMPLES / "notice.jpg")
    assert to_markdown(document) == to_markdown(expected)
    assert document.revision != expected.revision


def test_the_command_serves_on_loopback_and_stops_cleanly(engine_settings, monkeypatch):
    command = [sys.executable, "-m", "folioflow", "vision", "--port", "0"]
    with subprocess.Popen(command, env={**os.environ, **engine_settings}, stderr=subprocess.PIPE, text=True) as service:
        try:
            url = next(line for line in service.stderr if line.startswith("ready on")).split()[-1]
            monkeypatch.setenv("FOLIOFLOW_VISION_URL", url)
            markdown = to_markdown(convert(EXAMPLES / "pump-test-scan.pdf"))
        finally:
            service.send_signal(signal.SIGTERM)
    assert url.startswith("http://127.0.0.1:")
    assert "| Medium | 3.5 | 27 |" in markdown
    assert service.returncode == 0


def test_lines_of_many_widths_come_back_in_order_whatever_shares_their_batch(folders):
    import PIL.Image
    import PIL.ImageDraw

    from folioflow.models.gpu.device import device_for
    from folioflow.models.vision.torch_ocr import TorchOcr

    texts = ["The shed is open on Saturdays", "27", "Flow 34", "Please bring tools back clean and dry", "18"]
    strips = []
    for text in texts:
        draw = PIL.ImageDraw.Draw(strip := PIL.Image.new("RGB", (900, 48), "white"))
        draw.text((8, 4), text, "black", font_size=32)
        strips.append(np.array(strip)[:, : round(draw.textlength(text, font_size=32)) + 16])
    ocr = TorchOcr(*folders, device_for(Settings()))
    together = ocr.read_lines(strips)
    assert [reading.text for reading in together] == texts
    assert ocr.read_lines(strips[1:2])[0].positions == together[1].positions


def test_a_line_gets_exactly_the_same_confidences_alone_and_in_a_crowd(folders):
    import torch

    from folioflow.models.gpu.device import device_for
    from folioflow.models.vision.torch_ocr import TorchOcr

    if not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    page = render(EXAMPLES / "rain-garden.pdf", 300)
    strips = [page[top : top + 48, 300 : 300 + width] for top in range(300, 1500, 30) for width in (150, 600, 1300)]
    ocr = TorchOcr(*folders, device_for(Settings()))
    together = ocr.read_lines(strips)
    assert sum(len(reading.text) for reading in together) > 500
    assert [ocr.read_lines([strip])[0] for strip in strips] == together
    with ThreadPoolExecutor(2) as threads:
        parts = threads.map(ocr.read_lines, [strips[i : i + 10] for i in range(0, len(strips), 10)])
    assert list(chain(*parts)) == together


@pytest.mark.parametrize("dpi", [50, 150])
def test_the_embedded_layout_model_finds_the_same_through_torch(dpi):
    from folioflow.models.gpu.device import device_for
    from folioflow.models.vision.torch_cdla import TorchCdla

    page = render(EXAMPLES / "rain-garden.pdf", dpi)
    (layout,), expected = TorchCdla(device_for(Settings())).detect([page]), embedded().layout(page)
    assert len(layout.detections) == len(expected.detections) > 5
    for found, wanted in zip(layout.detections, expected.detections, strict=True):
        assert (found.kind, found.box) == (wanted.kind, pytest.approx(wanted.box, abs=1))
    assert not layout.authoritative
