"""The processes of a benchmark: a command's time and peak memory with its children, and an S3 server. For Linux."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

FOLIOFLOW = [sys.executable, "-m", "folioflow"]


class Run(NamedTuple):
    seconds: float
    all_mb: float
    """The sum of each process's own peak."""
    largest_mb: float


def measure(command):
    peaks, started = {}, time.monotonic()
    with TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        while process.poll() is None:
            peaks |= _peaks(process.pid)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()[-2000:]}")
    return Run(time.monotonic() - started, sum(peaks.values()), max(peaks.values()))


def _peaks(pid):
    peaks = {}
    with suppress(OSError, TypeError):
        peaks[pid] = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                peaks |= _peaks(int(child))
    return peaks


@contextmanager
def s3_server(log):
    """Run moto's server as this process's S3, and that of its children. Its requests go to the file `log`."""
    command = [sys.executable, "-m", "moto.server", "-p", "0"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
                time.sleep(0.2)
            os.environ.update(AWS_ENDPOINT_URL=address[0], AWS_ACCESS_KEY_ID="test", AWS_SECRET_ACCESS_KEY="test")
            yield
        finally:
            server.kill()
