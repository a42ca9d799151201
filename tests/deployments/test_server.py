import os
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime

import httpx
import pytest

from folioflow.core.errors import UsageError
from folioflow.deployments.server import server_module
from tests.support.command import COMMAND
from tests.support.stack import eventually, free_port, is_listening


def test_only_loopback_goes_without_a_password(monkeypatch):
    assert "PREFECT_SERVER_API_AUTH_STRING" not in server_module("127.0.0.1", 4200)[1]
    with pytest.raises(UsageError, match="PREFECT_API_AUTH_STRING"):
        server_module("0.0.0.0", 4200)

    monkeypatch.setenv("PREFECT_API_AUTH_STRING", "admin:secret")
    assert server_module("0.0.0.0", 4200)[1]["PREFECT_SERVER_API_AUTH_STRING"] == "admin:secret"


@contextmanager
def running_server(folder, deploy=True):
    """The API of `folioflow server` on SQLite, through a client that does not retry, like the UI's. It ends killed."""
    port = free_port()
    url = f"http://127.0.0.1:{port}/api"
    env = {**os.environ, "PREFECT_HOME": str(folder), "PREFECT_API_URL": url, "PREFECT_UI_ENABLED": "false"}
    with subprocess.Popen([*COMMAND, "server", "--port", str(port)], env=env, cwd=folder) as process:
        try:
            eventually(lambda: is_listening(port))
            if deploy:
                subprocess.run([*COMMAND, "deploy"], env=env, cwd=folder, check=True)
            with httpx.Client(base_url=url, timeout=60, headers={"Connection": "close"}) as client:
                yield client
        finally:
            process.kill()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as client:
        yield client


@pytest.mark.slow
def test_forms_sent_at_once_are_all_accepted(server):
    parse = server.get("/deployments/name/folioflow-parse/parse").json()["id"]

    def send(_):
        body = {"parameters": {"sources": ["in"], "out": "out"}}
        return server.post(f"/deployments/{parse}/create_flow_run", json=body).status_code

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(send, range(30))) == {201}


@pytest.mark.slow
def test_automations_see_the_states_of_a_run_that_the_scheduler_created(server):
    """Such a run has no Scheduled event, and Prefect would hold back all the events that follow it."""
    run = uuid.uuid4()
    event = {
        "id": str(uuid.uuid4()),
        "follows": str(uuid.uuid4()),
        "occurred": datetime.now(UTC).isoformat(),
        "event": "prefect.flow-run.Crashed",
        "resource": {"prefect.resource.id": f"prefect.flow-run.{run}"},
        "related": [{"prefect.resource.id": "prefect.tag.folioflow-resumable", "prefect.resource.role": "tag"}],
    }

    server.post("/events", json=[event]).raise_for_status()

    resumes = {"flows": {"name": {"any_": ["folioflow-resume"]}}}
    eventually(lambda: str(run) in server.post("/flow_runs/filter", json=resumes).text, patience=60)


@pytest.mark.slow
def test_a_server_killed_while_it_grants_slots_frees_them_when_it_starts_again(tmp_path):
    def take(url, name):
        body = {"names": [name], "slots": 1, "lease_duration": 600}
        return httpx.post(url.join("v2/concurrency_limits/increment-with-lease"), json=body, timeout=None)

    def taken(server):
        limits = server.post("/v2/concurrency_limits/filter").json()
        return {limit["name"]: limit["active_slots"] for limit in limits if limit["active_slots"]}

    with ThreadPoolExecutor(3) as waiting, running_server(tmp_path) as server:
        watch = server.get("/deployments/name/folioflow-watch/watch").json()["global_concurrency_limit"]["name"]
        server.post("/v2/concurrency_limits/", json={"name": "theirs", "limit": 9, "active_slots": 4})
        lease = take(server.base_url, "folioflow-vlm").json()["lease_id"]
        # While a live process has this lock, the server counts a slot and then waits to store its lease.
        (tmp_path / "concurrency_leases/expirations.lock").write_text(str(os.getpid()))
        for name in ("folioflow-vlm", "folioflow-vision-bulk", watch):
            waiting.submit(take, server.base_url, name)
        eventually(lambda: taken(server) == {"folioflow-vlm": 2, "folioflow-vision-bulk": 1, watch: 1, "theirs": 4})

    with running_server(tmp_path, deploy=False) as server:
        assert taken(server) == {"folioflow-vlm": 1, "theirs": 4}
        server.post("/v2/concurrency_limits/decrement-with-lease", json={"lease_id": lease}).raise_for_status()
        assert take(server.base_url, watch).is_success
        assert taken(server) == {watch: 1, "theirs": 4}
