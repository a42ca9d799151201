"""`folioflow serve`"""

import socket
from typing import Annotated

import typer

from folioflow.cli.console import say
from folioflow.core.errors import UsageError, describe

GRACE_SECONDS = 5


def serve(
    out: Annotated[
        str | None, typer.Option(metavar="DIR_OR_URL", help="Where jobs and results go. FOLIOFLOW_OUT, or else ./out.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on; 127.0.0.1 by default.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The port to listen on; 8080 by default.")] = None,
) -> None:
    """Serve the job API and its web page, and run the jobs."""
    from folioflow.api.keys import NO_KEY
    from folioflow.api.settings import DEFAULT_OUT, load_api_settings

    api = load_api_settings(host=host, port=port)
    if not api.all_keys:
        raise UsageError(NO_KEY)

    import uvicorn

    from folioflow.api.app import create_app
    from folioflow.api.readiness import probe_store
    from folioflow.config.operations import load_operations
    from folioflow.config.settings import load_settings
    from folioflow.store.locations import Location

    store = Location.of(load_operations(out=out).out or DEFAULT_OUT)
    app = create_app(store, api, load_settings())
    listen(api.host, api.port, "--port").close()
    try:
        probe_store(store)
    except Exception as error:
        raise UsageError(f"{store.url} cannot be written to ({describe(error)})") from None
    say(f"the job API and its web page are at {api.url}; results go to {store.url}")
    uvicorn.run(app, host=api.host, port=api.port, log_level="warning", timeout_graceful_shutdown=GRACE_SECONDS)


def listen(host: str, port: int, option: str) -> socket.socket:
    """Open a listening socket, or raise a UsageError. Used to detect a busy port before anything is started."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"{host}:{port} cannot be used ({error.strerror}); choose another with {option}") from None
