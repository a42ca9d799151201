"""The `folioflow` command as users run it: in a process of its own."""

import subprocess
import sys

COMMAND = [sys.executable, "-m", "folioflow"]


def folioflow(*args, **options):
    return subprocess.run([*COMMAND, *map(str, args)], capture_output=True, text=True, **options)
