"""The server, the deployments and a worker on one machine, started in order and stopped in reverse."""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException

from folioflow.deployments.server import server_command
from folioflow.errors import ServiceError, UsageError

_FOLIOFLOW = [sys.executable, "-P", "-m", "folioflow"]
_HOST = "127.0.0.1"
_STOP_SECONDS = 45


def run_machine(port: int, settings: Mapping[str, str], services: list[list[str]], say: Callable[[str], None]) -> None:
    """Until a signal comes, or one of the processes ends. Each service is the arguments of a folioflow command."""
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        raise UsageError(f"port {port} cannot be used ({error.strerror}); choose another with --port") from None
    command, environment = server_command(_HOST, port)
    environment |= {**settings, "PREFECT_API_URL": f"http://{_HOST}:{port}/api"}
    stop = threading.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: stop.set())
    running: dict[str, subprocess.Popen[bytes]] = {}

    def wait_for(condition: Callable[[], bool]) -> bool:
        while not stop.wait(0.2):
            for name, process in running.items():
                if process.poll() is not None:
                    raise ServiceError(f"the {name} ended with status {process.returncode}")
            if condition():
                return True
        return False

    with ExitStack() as stack:
        say("starting Prefect")
        running["Prefect server"] = stack.enter_context(_process(command, environment))
        if not wait_for(lambda: _is_up(port)):
            return
        deploy = stack.enter_context(_process([*_FOLIOFLOW, "deploy"], environment))
        if not wait_for(lambda: deploy.poll() is not None):
            return
        if deploy.returncode:
            raise ServiceError("the deployments could not be applied")
        for service in services:
            running[f"{service[0]} process"] = stack.enter_context(_process([*_FOLIOFLOW, *service], environment))
        say(f"ready: the Prefect UI is at http://{_HOST}:{port}; Ctrl-C stops everything")
        say(f"for other terminals: export PREFECT_API_URL={environment['PREFECT_API_URL']}")
        wait_for(lambda: False)
        say("stopping")


@contextmanager
def _process(command: list[str], environment: Mapping[str, str]) -> Iterator["subprocess.Popen[bytes]"]:
    # In a session of its own, or Ctrl-C would stop the server before the worker had told it of its runs.
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet, start_new_session=True) as process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
            with suppress(ProcessLookupError, PermissionError, AttributeError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()


def _is_up(port: int) -> bool:
    connection = HTTPConnection(_HOST, port, timeout=2)
    try:
        connection.request("GET", "/api/health")
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
