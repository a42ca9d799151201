"""The job API's settings. Most also accept the variable name used by the service that this API is compatible with."""

from typing import Any

from pydantic import AliasChoices, Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings

from folioflow.config.settings import Settings
from folioflow.core.errors import UsageError

DEFAULT_OUT = "out"


def _named(*names: str, default: object = None, **options: Any) -> Any:
    return Field(default, validation_alias=AliasChoices(*names), **options)


def _split(keys: SecretStr | None) -> list[str]:
    return [key.strip() for key in keys.get_secret_value().split(",") if key.strip()] if keys else []


class ApiSettings(BaseSettings):
    model_config = Settings.model_config

    keys: SecretStr | None = _named(
        "FOLIOFLOW_API_KEYS", description="The API's keys, with commas between. Each sees only its own jobs."
    )
    public_api_key: SecretStr | None = _named("PUBLIC_API_KEY", description="One key, alone or beside those.")
    review_keys: SecretStr | None = _named(
        "FOLIOFLOW_REVIEW_KEYS",
        description="More keys, with commas between, that may also see and correct every result in the output.",
    )
    host: str = _named("FOLIOFLOW_API_HOST", default="127.0.0.1", description="The address that the API listens on.")
    port: int = _named("FOLIOFLOW_API_PORT", "APP_PORT", default=8080, ge=1, le=65535, description="Its port.")
    max_file_mb: PositiveFloat = _named(
        "FOLIOFLOW_API_MAX_FILE_MB", "MAX_FILE_SIZE_MB", default=100, description="A larger upload, in MiB, gets 413."
    )
    max_pages: PositiveInt = _named(
        "FOLIOFLOW_API_MAX_PAGES", "MAX_PAGES", default=100, description="A job with more pages to read gets 400."
    )
    max_jobs: PositiveInt = _named(
        "FOLIOFLOW_API_MAX_JOBS",
        "MAX_JOBS",
        default=20,
        description="Jobs queued or running, of all keys and API processes of a store. One more gets 429.",
    )
    max_retries: NonNegativeInt = _named(
        "FOLIOFLOW_API_MAX_RETRIES", "MAX_RETRIES", default=3, description="How often a job retries its failed pages."
    )
    gpu_device_id: str | None = _named(
        "GPU_DEVICE_ID", description="The card for jobs' in-process models, unless `CUDA_VISIBLE_DEVICES` is set."
    )

    @property
    def all_keys(self) -> list[str]:
        public = self.public_api_key.get_secret_value().strip() if self.public_api_key else ""
        return [*_split(self.keys), *filter(None, [public]), *self.all_review_keys]

    @property
    def all_review_keys(self) -> list[str]:
        return _split(self.review_keys)

    @property
    def max_bytes(self) -> int:
        return int(self.max_file_mb * 2**20)

    @property
    def url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


def load_api_settings(**given: object) -> ApiSettings:
    """Load the settings from the environment and `.env`. Arguments that are not None take precedence."""
    try:
        settings = ApiSettings()
    except ValidationError as error:
        problem = error.errors()[0]
        # pydantic reports a setting's first alias, whichever one was set, so list them all.
        aliases = (field.validation_alias for field in ApiSettings.model_fields.values())
        names = next(a.choices for a in aliases if isinstance(a, AliasChoices) and problem["loc"][0] in a.choices)
        raise UsageError(f"{' or '.join(map(str, names))}: {problem['msg']}") from None
    return settings.model_copy(update={name: value for name, value in given.items() if value is not None})
