"""Our passes over PaddleOCR-VL must write what transformers' own `generate` writes."""

import numpy as np
import pytest

from folioflow.settings import Settings
from folioflow.vlm.dialects import PADDLEOCR_VL
from folioflow.vlm.seam import Model

pytestmark = pytest.mark.torch
SHAPES = [(28, 84), (112, 56), (56, 112), (28, 28), (84, 196), (112, 56)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    from tests.support.models import random_paddleocr_vl

    return random_paddleocr_vl(tmp_path_factory.mktemp("vl"), tiny=True)


@pytest.fixture(scope="module")
def jobs():
    noise = np.random.default_rng(0)
    tasks = ["text", "table", "formula"] * 2
    return [(noise.integers(0, 256, (*shape, 3), np.uint8), task) for shape, task in zip(SHAPES, tasks, strict=True)]


def generator_for(folder, max_tokens, **settings):
    from folioflow.gpu.device import device_for
    from folioflow.vlm.paddle_vl import PaddleGenerator

    device = device_for(Settings(half_precision=False, **settings))
    return PaddleGenerator(folder, Model("tiny", PADDLEOCR_VL, max_tokens), device)


def stock_tokens(folder, jobs, max_tokens, stops):
    from transformers import AutoModelForImageTextToText, AutoProcessor

    from folioflow.vlm.stock import chat_prompt

    model, processor = AutoModelForImageTextToText.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    model.model.visual.vision_model.embeddings.interpolation_align_corners = False  # transformers 5.17 has it wrong
    written = []
    for crop, task in jobs:
        inputs = processor(text=chat_prompt(processor, PADDLEOCR_VL.prompts[task]), images=crop, return_tensors="pt")
        row = model.generate(**inputs, do_sample=False, max_new_tokens=max_tokens, eos_token_id=stops or None)[0]
        written.append(row[inputs["input_ids"].shape[1] :].tolist())
    return written


def test_a_mixed_batch_gives_the_stock_tokens_as_its_cache_grows(folder, jobs):
    generator = generator_for(folder, 200)
    generator.stops = []
    expected = stock_tokens(folder, jobs, 200, [])
    assert len({tuple(row) for row in expected}) == len(jobs)
    assert generator.tokens(jobs) == expected


def test_rows_end_one_by_one_and_the_last_is_cut_off(folder, jobs, monkeypatch):
    monkeypatch.setattr("folioflow.vlm.decoder._FIRST_ROOM", 12)
    monkeypatch.setattr("folioflow.vlm.paddle_vl._PATCHES_PER_REGION", 1)
    generator = generator_for(folder, 60, gpu_preset="8")
    free = stock_tokens(folder, jobs, 60, [])
    rare = [[token for token in row if token not in free[-1]] for row in free[:-1]]
    generator.stops = [row[i * len(row) // len(rare)] for i, row in enumerate(rare)]
    expected = stock_tokens(folder, jobs, 60, generator.stops)
    assert len({len(row) for row in expected}) > 2
    assert generator.tokens(jobs) == expected
    endings = [reply.finish_reason for reply in generator.generate(jobs)]
    assert endings == ["stop" if row[-1] in generator.stops else "length" for row in expected]
    assert endings[-1] == "length"
