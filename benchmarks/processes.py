"""The time and peak memory of a command, its child processes included. For Linux."""

import re
import subprocess
import sys
import time
from contextlib import suppress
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
