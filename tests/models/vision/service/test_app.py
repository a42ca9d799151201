import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import aiohttp
import numpy as np
import pytest

from folioflow import convert, to_markdown
from folioflow.config.options import Options
from folioflow.config.settings import Settings
from folioflow.core.errors import ServiceError, UsageError
from folioflow.core.geometry import Box
from folioflow.models.vision import wire
from folioflow.models.vision.client import Connection, ServedVision, ask_models
from folioflow.models.vision.seam import Detection, Layout
from folioflow.parser.readers import open_readers
from tests.support.documents import letter
from tests.support.vision import EmbeddedOcr, ScriptedLayout, embedded, serving

NOTICE = Path(__file__).parents[4] / "examples" / "notice.jpg"


def blank(height=64, width=64):
    return np.full((height, width, 3), 255, np.uint8)


def whole_page(image):
    return Layout([Detection("table", Box(0, 0, image.shape[1], image.shape[0]), 0.5)], authoritative=True)


def client_of(url):
    return ServedVision(url, ask_models(url), embedded())


async def ask(url, body=None):
    async with aiohttp.request("GET" if body is None else "POST", url, data=body) as response:
        return response.status, await response.read()


async def until_queued(url, count):
    async with asyncio.timeout(20):
        while f"folioflow_vision_queued {count}.0".encode() not in (await ask(f"{url}/metrics"))[1]:  # noqa: ASYNC110
            await asyncio.sleep(0.01)


def test_a_scan_reads_the_same_through_the_service(monkeypatch):
    expected = to_markdown(convert(NOTICE))
    with serving(layout := ScriptedLayout(), EmbeddedOcr()) as url:
        monkeypatch.setenv("FOLIOFLOW_VISION_URL", url)
        assert to_markdown(convert(NOTICE)) == expected
        assert b'requests_total{job="lines",status="200"}' in asyncio.run(ask(f"{url}/metrics"))[1]
    assert layout.batches == [1]


@pytest.mark.parametrize(("model", "batches"), [("CDLA torch/1", []), ("PP-DocLayoutV3 0a1b torch/1", [1])])
def test_plain_prose_goes_only_to_a_layout_model_that_may_lead(model, batches, tmp_path, monkeypatch):
    path = letter(tmp_path / "letter.pdf", "The ferry leaves the north pier at dawn.")
    expected = to_markdown(convert(path))
    with serving(layout := ScriptedLayout(), name=model) as url:
        monkeypatch.setenv("FOLIOFLOW_VISION_URL", url)
        assert to_markdown(convert(path)) == expected
    assert layout.batches == batches


@pytest.mark.parametrize(
    ("model", "size"), [("CDLA torch/1", (800, 608)), ("PP-DocLayoutV3 0a1b torch/1", (2200, 1700))]
)
def test_only_the_embedded_layout_model_gets_a_shrunk_page_and_its_boxes_fit_the_whole_one(model, size):
    seen = []
    with serving(ScriptedLayout(lambda image: seen.append(image.shape[:2]) or whole_page(image)), name=model) as url:
        (found,) = client_of(url).layout(blank(2200, 1700)).detections
    assert (seen, found.box) == ([size], pytest.approx((0, 0, 1700, 2200)))


def test_a_trusted_model_sets_kinds_and_order_while_workers_keep_the_ocr(monkeypatch):
    def bottom_first(image):
        page = Box(0, 0, image.shape[1], image.shape[0])
        below, above = page._replace(y0=page.y1 / 2), page._replace(y1=page.y1 / 2)
        return Layout([Detection("footnote", below, 0.9), Detection("code", above, 0.9)], authoritative=True)

    with serving(ScriptedLayout(bottom_first)) as url:
        monkeypatch.setenv("FOLIOFLOW_VISION_URL", url)
        first, second = convert(NOTICE).pages[0].blocks
    assert (first.kind, second.kind, second.text) == ("footnote", "code", "Tool Shed Notice")


async def test_waiting_requests_share_batches_and_a_full_queue_answers_503():
    with serving(layout := ScriptedLayout(whole_page), queue=6) as url:
        layout.open.clear()
        waiting = [asyncio.create_task(ask(f"{url}/v1/layout", wire.pack([blank(40 + i)]))) for i in range(6)]
        await until_queued(url, 6)
        assert await ask(f"{url}/v1/layout", wire.pack([blank()])) == (503, b"its queue is full")
        patient = asyncio.create_task(asyncio.to_thread(lambda: client_of(url).layout(blank())))
        await asyncio.sleep(0.2)
        layout.open.set()
        answers = [wire.LAYOUT.validate_json(body) for _, body in await asyncio.gather(*waiting)]
        assert answers == [whole_page(blank(40 + i)) for i in range(6)]
        assert await patient == whole_page(blank())
    assert 1 < max(layout.batches) <= 4


async def test_a_client_that_leaves_frees_its_place():
    with serving(layout := ScriptedLayout(whole_page)) as url:
        layout.open.clear()
        request = asyncio.create_task(ask(f"{url}/v1/layout", wire.pack([blank()])))
        await until_queued(url, 1)
        request.cancel()
        await until_queued(url, 0)
        assert (await ask(f"{url}/health"))[0] == 200


async def test_it_is_healthy_at_once_and_ready_once_loaded():
    with serving(ScriptedLayout(whole_page)) as url:
        assert [(await ask(url + route))[0] for route in ("/health", "/ready")] == [200, 503]
        await ask(f"{url}/v1/layout", wire.pack([blank()]))
        assert (await ask(f"{url}/ready"))[0] == 200


async def test_bad_requests_get_400_and_reach_no_model():
    page = wire.pack([blank()])
    bad = [
        ("layout", b"not an image"),
        ("layout", page[:-9]),
        ("layout", page.replace(b"64, 64", b"64, 32")),
        ("layout", page.replace(b"64, 64", b"99999, 99999")),
        ("layout", wire.pack([blank(), blank()])),
        ("layout", wire.pack([blank()[..., 0]])),
        ("line-map", wire.pack([blank(50)])),
        ("lines", page),
    ]
    with serving(layout := ScriptedLayout(whole_page), EmbeddedOcr()) as url:
        assert [(await ask(f"{url}/v1/{job}", body))[0] for job, body in bad] == [400] * len(bad)
    assert not layout.batches


def test_models_that_cannot_load_say_why():
    def load():
        raise UsageError("the folder is damaged")

    with serving(ScriptedLayout(), load=load) as url, pytest.raises(ServiceError, match="500: the folder is damaged"):
        client_of(url).layout(blank())


def test_a_restart_is_waited_out_but_other_models_are_refused():
    with serving(ScriptedLayout(whole_page)) as url:
        client, port = client_of(url), int(url.rpartition(":")[2])
        client.layout(blank())
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(client.layout, blank())
        time.sleep(0.1)
        with serving(ScriptedLayout(whole_page), port=port):
            assert answer.result() == whole_page(blank())
    with serving(ScriptedLayout(whole_page), name="other", port=port), pytest.raises(ServiceError, match="changed"):
        client.layout(blank())


async def test_the_models_go_into_the_keys_and_a_service_that_is_down_is_an_error(monkeypatch):
    async def pipeline(**settings):
        async with open_readers(Settings(**settings), Options()) as engine:
            return engine.pipeline

    keys = [await pipeline()]
    for name in ("a", "a", "b"):
        with serving(ScriptedLayout(), name=name) as url:
            keys.append(await pipeline(vision_url=url))
    assert keys[1] == keys[2]
    assert len(set(keys)) == 3
    monkeypatch.setattr("folioflow.models.vision.client.PATIENCE", 0.1)
    with pytest.raises(ServiceError, match=r"did not answer.*check FOLIOFLOW_VISION_URL"):
        await pipeline(vision_url=url)
    connection = Connection(url)
    with pytest.raises(ServiceError):
        connection.call("/health")
    # Having waited once, it does not wait again.
    with pytest.raises(ServiceError):
        connection.call("/health", patience=3600)
