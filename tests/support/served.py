"""`folioflow serve` and `folioflow view` as processes, and requests to them as a client of the contract makes them."""

import os
import subprocess
from contextlib import contextmanager

import httpx

from folioflow.client import Client
from tests.support.command import COMMAND
from tests.support.stack import free_port
from tests.support.waiting import wait_until

KEY, OTHER_KEY, REVIEW_KEY = "first-key", "second-key", "review-key"


def bearer(key=KEY):
    return {"Authorization": f"Bearer {key}"}


def post(http, data, name="a.pdf", media_type="application/pdf", route="pdf", **query):
    return http.post(f"/parse/{route}", params=query, files={"file": (name, data, media_type)})


def post_any(http, data, name, metadata=None, **query):
    fields = {} if metadata is None else {"metadata": metadata}
    return http.post("/parse", params=query, data=fields, files={"file": (name, data)})


class Served:
    _ready_path = "/ready"

    def __init__(self, folder, out=None, env=None, port=None):
        self.out, self.port = out or folder / "out", port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / f"serve-{self.port}.log"
        self._folder = folder
        keys = {"FOLIOFLOW_API_KEYS": f"{KEY}, {OTHER_KEY}", "FOLIOFLOW_REVIEW_KEYS": REVIEW_KEY}
        self._env = {**os.environ, **keys, **(env or {})}
        self.http = httpx.Client(base_url=self.url, headers=bearer(), timeout=60)
        self.client = Client(self.url, KEY)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)
        self.http.close()
        self.client.close()

    def start(self):
        command = [*COMMAND, *self._arguments(), "--port", str(self.port)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=self._env, cwd=self._folder, stdout=log, stderr=log)
        wait_until(lambda: self.process.poll() is not None or self._is_ready(), pause=0.2)
        assert self.process.poll() is None, self.log.read_text()

    def _arguments(self):
        return ["serve", "--out", str(self.out)]

    def _is_ready(self):
        try:
            return self.http.get(self._ready_path).is_success
        except httpx.TransportError:
            return False


@contextmanager
def served_with(vlm, folder):
    """`folioflow serve` with a stand-in VLM. It may log no traceback."""
    settings = {"FOLIOFLOW_VLM_URL": vlm.url, "FOLIOFLOW_VLM_RETRIES": "0", "MAX_RETRIES": "1", "MAX_PAGES": "500"}
    with Served(folder, env=settings) as served:
        yield served
    assert "Traceback" not in served.log.read_text()


class Viewed(Served):
    """`folioflow view`, whose kept key is `KEY`. Its log and that key go in `folder`."""

    _ready_path = "/health"

    def __init__(self, folder, out=None, env=None, port=None):
        (folder / "folioflow-view-key").write_text(KEY)
        super().__init__(folder, out, {"PREFECT_HOME": str(folder), **(env or {})}, port)

    def _arguments(self):
        return ["view", str(self.out), "--no-browser"]


def child_of(parent, words):
    """The process id of the one child whose command has these words."""
    listed = subprocess.check_output(["ps", "-ww", "-o", "pid=,args=", "--ppid", str(parent)], text=True)
    (pid,) = (int(line.split()[0]) for line in listed.splitlines() if words in line)
    return pid
