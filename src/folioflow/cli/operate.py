"""`folioflow up`, and the commands for its parts: `server`, `deploy`, `worker` and `notifications`."""

import asyncio
import os
import socket
import sys
from typing import Annotated

import typer

from folioflow.cli.console import say
from folioflow.cli.serve import listen
from folioflow.config.privacy import silence_telemetry
from folioflow.core.errors import UsageError

OutOption = Annotated[str | None, typer.Option(metavar="DIR_OR_URL", help="Where results go. Or set FOLIOFLOW_OUT.")]
WatchOption = Annotated[
    str | None, typer.Option(metavar="DIR_OR_URL", help="Parse what lands here. Or set FOLIOFLOW_WATCH.")
]
HostOption = Annotated[str, typer.Option(help="The address to listen on.")]
PortOption = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
_WORKER_NAME_HELP = (
    "A name that no other running worker has. Runs that a killed worker of this name left behind are resumed at once."
)


def up(
    out: OutOption = None,
    watch: WatchOption = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port of Prefect's server and UI.")] = 4200,
    api_host: Annotated[str | None, typer.Option(help="The job API's address; 127.0.0.1 by default.")] = None,
    api_port: Annotated[int | None, typer.Option(min=1, max=65535, help="The job API's port; 8080 by default.")] = None,
) -> None:
    """Run the Prefect server and UI, the deployments, a worker and the job API on this machine."""
    from folioflow.api.keys import NO_KEY, kept_key
    from folioflow.api.settings import DEFAULT_OUT, load_api_settings
    from folioflow.config.operations import load_operations
    from folioflow.config.settings import load_settings
    from folioflow.deployments.machine import run_machine
    from folioflow.deployments.server import LOOPBACK, prefect_home

    # Report a bad setting now, before the first run fails on it.
    load_settings()
    operations, api = load_operations(out=out, watch=watch), load_api_settings(host=api_host, port=api_port)
    if not (api.all_keys or api.host in LOOPBACK):
        raise UsageError(NO_KEY)
    # Check both ports at once, in case they are the same port.
    with listen("127.0.0.1", port, "--port"):
        listen(api.host, api.port, "--api-port").close()
    # Upkeep has to know where the API stores its jobs.
    given = {"FOLIOFLOW_OUT": operations.out or DEFAULT_OUT, **({"FOLIOFLOW_WATCH": watch} if watch else {})}
    notes = []
    if not api.all_keys:
        key = given["FOLIOFLOW_REVIEW_KEYS"] = kept_key(prefect_home() / "folioflow-api-key")
        notes = [f"API key: {key}", f"to open the web page with it: {api.url}/#key={key}"]
    # Only one `up` at a time can have this port, so no other live worker has this name.
    worker_name = f"{socket.gethostname()}-up-{port}"
    services = [["worker", "--name", worker_name], ["serve", "--host", api.host, "--port", str(api.port)]]
    services += [["notifications"]] if operations.notification_token else []
    run_machine(port, given, services, f"{api.url}/health", notes, say)


def server(host: HostOption = "127.0.0.1", port: PortOption = 4200) -> None:
    """Run the Prefect server and UI, tuned for folioflow."""
    from folioflow.deployments.server import server_module

    module, environment = server_module(host, port)
    os.execve(sys.executable, [sys.executable, "-P", "-m", *module], environment)


def deploy(out: OutOption = None, watch: WatchOption = None) -> None:
    """Apply the deployments, work pool, limits and automations to the server at PREFECT_API_URL."""
    silence_telemetry()
    from folioflow.config.operations import load_operations
    from folioflow.deployments.apply import apply

    print(*asyncio.run(apply(load_operations(out=out, watch=watch))), sep="\n")


def worker(
    bulk_runs: Annotated[int, typer.Option(min=0, help="Bulk runs at once. Each uses FOLIOFLOW_WORKERS cores.")] = 2,
    interactive_runs: Annotated[int, typer.Option(min=0, help="Interactive runs at once, besides those.")] = 2,
    health_port: Annotated[int | None, typer.Option(min=1, max=65535, help="Answer /health on loopback.")] = None,
    name: Annotated[str | None, typer.Option(help=_WORKER_NAME_HELP)] = None,
) -> None:
    """Take runs from the server at PREFECT_API_URL."""
    silence_telemetry()
    from folioflow.config.settings import load_settings
    from folioflow.deployments.worker import work

    load_settings()
    asyncio.run(work(bulk_runs, interactive_runs, health_port, name))


def notifications(host: HostOption = "127.0.0.1", port: PortOption = 8070) -> None:
    """Take S3 and MinIO notifications for the watched bucket, at /notifications/s3."""
    silence_telemetry()
    import uvicorn

    from folioflow.config.operations import load_operations
    from folioflow.deployments.apply import connected
    from folioflow.deployments.notifications import notification_app

    async def serve() -> None:
        app = notification_app(load_operations())
        async with connected():
            await uvicorn.Server(uvicorn.Config(app, host, port, log_level="warning")).serve()

    asyncio.run(serve())
