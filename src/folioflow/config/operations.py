"""The names of the work pool, queues and limits, and the settings that only a server with workers needs."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings

from folioflow.config.settings import Settings
from folioflow.core.errors import UsageError

POOL = "folioflow-gpu"
CONTROL, INTERACTIVE, BULK = QUEUES = ("control", "interactive", "bulk")
VLM_LIMIT, VISION_LIMIT = "folioflow-vlm", "folioflow-vision"
# The requests or pages that one slot of each limit allows. These are constants, so that all workers agree.
SLOT_SIZES = {VLM_LIMIT: 8, VISION_LIMIT: 2}


def bulk_share(limit: str) -> str:
    """Name the smaller limit that bulk work also takes slots from. The difference is left for interactive runs."""
    return f"{limit}-bulk"


ALL_LIMITS = [name for limit in SLOT_SIZES for name in (limit, bulk_share(limit))]


class Operations(BaseSettings):
    model_config = Settings.model_config

    out: str | None = Field(None, description="The folder or URL that deployments write to by default.")

    vlm_slots: int = Field(24, ge=2, description="Slots of 8 VLM requests each, across all workers.")
    vision_slots: int = Field(16, ge=2, description="Slots of 2 pages each at the vision service, across all workers.")
    interactive_share: float = Field(
        0.125, gt=0, le=0.5, description="The share of those slots that bulk work leaves free; at least one."
    )
    lost_seconds: int = Field(90, ge=40, description="A run that sends no heartbeat for this long has lost its worker.")
    max_resumes: NonNegativeInt = Field(3, description="How often one run is resumed.")

    watch: str | None = Field(None, description="A folder or bucket prefix whose new and changed files are parsed.")
    watch_seconds: PositiveInt = Field(60, description="Seconds between listings of it.")
    watch_settle_seconds: NonNegativeFloat = Field(
        30, description="A file in a folder counts as whole once it has not changed for this long."
    )
    watch_delete: bool = Field(False, description="Delete the results of a watched file that is deleted.")
    notification_token: SecretStr | None = Field(None, description="What a sender of bucket notifications must show.")

    cache_max_gb: NonNegativeFloat = Field(20, description="Upkeep cuts the cache down to this size.")
    cache_max_days: NonNegativeFloat = Field(90, description="Upkeep evicts cache records unused for this long.")
    history_days: PositiveFloat = Field(
        14, description="Upkeep deletes folioflow's flow runs this long after they end."
    )
    results_days: PositiveFloat | None = Field(
        None, description="Upkeep deletes results this long after they were written. By default it keeps them."
    )


def load_operations(**given: object) -> Operations:
    """Read the settings from the environment and `.env`. Arguments that are not None override them."""
    try:
        return Operations(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(f"FOLIOFLOW_{str(problem['loc'][0]).upper()}: {problem['msg']}") from None
