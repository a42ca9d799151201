"""Which vision models the settings name."""

from functools import cache

from folioflow.settings import Settings
from folioflow.vision.seam import Vision


async def vision_identity(settings: Settings) -> str:
    """Goes into cache keys, so it names the models and all that changes their results."""
    return "cdla+pp-ocrv6-small"


def vision_for(settings: Settings) -> Vision:
    """Called in a worker process for every page."""
    return _embedded()


@cache
def _embedded() -> Vision:
    from folioflow.vision.embedded import EmbeddedVision

    return EmbeddedVision()
