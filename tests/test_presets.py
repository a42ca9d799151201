import pytest

from folioflow.errors import UsageError
from folioflow.presets import preset_for
from folioflow.settings import load_settings


@pytest.mark.parametrize(("reported", "size"), [(4, 8), (7.6, 8), (11, 12), (16, 12), (22.5, 24), (48, 24), (79.6, 80)])
def test_a_card_gets_the_largest_preset_that_fits(reported, size):
    assert preset_for(reported).gigabytes == size


def test_a_preset_sets_the_concurrency_unless_that_is_set_too(monkeypatch):
    monkeypatch.setenv("FOLIOFLOW_GPU_PRESET", "24")
    assert load_settings().vlm_concurrency == 192
    monkeypatch.setenv("FOLIOFLOW_VLM_CONCURRENCY", "5")
    assert load_settings().vlm_concurrency == 5
    monkeypatch.setenv("FOLIOFLOW_GPU_PRESET", "16")
    with pytest.raises(UsageError, match=r"FOLIOFLOW_GPU_PRESET.*'8', '12', '24' or '80'"):
        load_settings()
