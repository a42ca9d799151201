"""The S3 requests of a first run on one-page documents, as moto's server logs them.

uv run --group dev python -m benchmarks.s3_requests [DOCUMENTS]
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpora import reports
from benchmarks.processes import FOLIOFLOW, s3_server
from folioflow.config.privacy import SWITCHES
from folioflow.store.locations import Location


def parse_in_bucket(files, log):
    """Return the part of the server's log that the run caused."""
    store = Location.of("s3://bench").fs
    store.mkdir("bench")
    store.pipe({f"bench/in/{file.name}": file.read_bytes() for file in files})
    before = len(log.read_text())
    subprocess.run([*FOLIOFLOW, "parse", "s3://bench/in", "--out", "s3://bench/out", "--read", "fast"], check=True)
    return log.read_text()[before:]


def main(count):
    os.environ.update(SWITCHES, AWS_EC2_METADATA_DISABLED="true")
    with TemporaryDirectory() as scratch, s3_server(log := Path(scratch, "log")):
        logged = parse_in_bucket(reports(Path(scratch, "in"), count, 1).iterdir(), log)
    requests = re.findall(r"(GET|HEAD|PUT|POST|DELETE) /bench(\?list|/in|/out/(?:\.folioflow/)?\w+|)", logged)
    for (method, place), number in Counter(requests).most_common():
        print(f"{number / count:6.2f} {method} {place}")
    print(f"{len(requests) / count:6.2f} requests a document, {len(requests)} in all")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
