"""`folioflow view`"""

import os
import secrets
import socket
import sys
import threading
from typing import TYPE_CHECKING, Annotated

import typer

from folioflow.cli.console import say
from folioflow.cli.serve import GRACE_SECONDS, listen
from folioflow.core.errors import UsageError, describe

if TYPE_CHECKING:
    from folioflow.store.locations import Location

_HOST = "127.0.0.1"


def view(
    out: Annotated[str, typer.Argument(metavar="OUT", help="The folder or URL where the results are.")],
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8070,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Browse, search and correct the results in an output, in a browser on this machine."""
    with listen(_HOST, port, "--port") as server:
        # asyncio does this only for sockets of its own. Without it, each answer waits 40 ms for an acknowledgement.
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        store = _open(out)

        import uvicorn

        from folioflow.api.library.app import create_view_app
        from folioflow.config.settings import load_settings

        app = create_view_app(store, load_settings(), key := _key())
        address = f"http://{_HOST}:{port}/#key={key}"
        say(f"the results in {store.url} are at {address}")
        say("Ctrl-C stops it")
        if browser:
            # The socket already listens, so the browser's request waits until the server has started.
            threading.Thread(target=_open_browser, args=[address], daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=GRACE_SECONDS)
        uvicorn.Server(config).run([server])


def _open(out: str) -> "Location":
    from folioflow.store.library.reading import collections
    from folioflow.store.locations import Location
    from folioflow.store.tree import STATE_FOLDER

    store = Location.of(out)
    try:
        # Runs would never find the corrections that were saved in a collection's folder as if it were an output.
        if store.parent.name == "collections" and (store.parent.parent / STATE_FOLDER).info():
            store = store.parent.parent
        has_results = bool(collections(store))
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"{store.url} cannot be read ({describe(error)})") from None
    if not has_results:
        raise UsageError(f"{store.url} holds no folioflow results; give the --out of a `folioflow parse`")
    return store


def _key() -> str:
    """Return the same key each time, so that open tabs and bookmarks outlast a restart."""
    from folioflow.api.keys import kept_key
    from folioflow.deployments.server import prefect_home

    try:
        return kept_key(prefect_home() / "folioflow-view-key")
    except OSError:
        return secrets.token_hex(24)


def _open_browser(address: str) -> None:
    import webbrowser

    # With no display, Python would start a text browser in this terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        webbrowser.open(address)
