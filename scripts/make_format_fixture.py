"""Store a little of everything, for later releases to be tested against.

    uv run --group dev python -m scripts.make_format_fixture tests/fixtures/format-N.zip

It uses a bucket, because a folder's paths and times would not be the same when the test unpacks it.
"""

import os
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from folioflow.config.privacy import SWITCHES
from folioflow.store.inputs import Input
from folioflow.store.locations import Location
from folioflow.store.lock import locked
from folioflow.store.planning import inbox
from folioflow.store.planning.manifest import Entry, Manifest
from folioflow.store.planning.sharding import MAX_LOGS
from folioflow.store.tree import Tree
from tests.support import s3_server
from tests.support.archives import zipped
from tests.support.command import COMMAND
from tests.support.correcting import correct
from tests.support.documents import CROPS, EXAMPLES, letter
from tests.support.served import Served

BUCKET = "s3://folioflow-fixture"
FARES = """<!doctype html><html lang="en-GB"><title>Ferry fares</title><meta name="author" content="Harbour office">
<h1 id="fares">Fares</h1><p>A <b>day</b> ticket covers 10<sup>2</sup> crossings.</p>
<table><tr><th>Ticket<th>Price<tr><td>Day<td>4.50</table>"""


def fill(bucket, scratch):
    ledger = letter(scratch / "ledger.pdf", "The first harvest.", "The second harvest.", table=CROPS)
    bucket.fs.mkdir(bucket.path)
    for file in (ledger, EXAMPLES / "rain-garden.pdf"):
        bucket.fs.pipe_file((bucket / "in" / file.name).path, file.read_bytes())
    bucket.fs.pipe_file((bucket / "in/not-a.pdf").path, b"GIF89a")
    bucket.fs.pipe_file((bucket / "in/fares.html").path, FARES.encode())
    bucket.fs.pipe_file((bucket / "in/papers.zip").path, zipped({"minutes.md": "# Minutes\n\nThe quay is mended."}))
    bucket.fs.pipe_file((bucket / "in/papers.zip.metadata.json").path, b'{"groups": ["sales", "legal"]}')
    out = ["--out", f"{BUCKET}/out"]
    # The refusal makes it exit with 1.
    subprocess.run([*COMMAND, "parse", f"{BUCKET}/in", *out], cwd=scratch, check=False)
    correct(Tree(bucket / "out"), Input(bucket / "in/ledger.pdf", "ledger.pdf").doc_id, 1, 0, text="The early harvest.")
    for arguments in (["compact"], ["changes", "--state", "changes.db"]):
        subprocess.run([*COMMAND, *arguments, *out], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    with Served(scratch, out[1]) as served:
        served.client.wait(served.client.submit(ledger, metadata={"owner": "farm"}))


def add_leftovers(bucket):
    """Add a notification, a killed run's lock, a compacted manifest and a deleted document's entries."""
    tree, gone = Tree(bucket / "out"), Input(bucket / "in/gone.pdf", "gone.pdf")
    inbox.leave(tree, bucket / "in", "ledger.pdf")
    with locked(tree, gone.doc_id, "killed-run"):
        lock = tree.lock(gone.doc_id).read()
    tree.write(tree.lock(gone.doc_id), lock)
    manifest = Manifest(tree)
    for _ in range(MAX_LOGS + 1):
        manifest.mark_in_progress([Entry(**gone.identity)])
    manifest.compact()
    manifest.record(Entry(**gone.identity, status="deleted"))
    manifest.save()


if __name__ == "__main__":
    with TemporaryDirectory() as folder, zipfile.ZipFile(sys.argv[1], "x", zipfile.ZIP_DEFLATED) as archive:
        scratch = Path(folder)
        with subprocess.Popen([sys.executable, s3_server.__file__, "0", scratch / "-"], stdout=subprocess.PIPE) as s3:
            try:
                os.environ.update(
                    SWITCHES,
                    PREFECT_HOME=folder,
                    AWS_ENDPOINT_URL=f"http://127.0.0.1:{int(s3.stdout.readline())}",
                    AWS_ACCESS_KEY_ID="test",
                    AWS_SECRET_ACCESS_KEY="test",
                    AWS_DEFAULT_REGION="us-east-1",
                    AWS_EC2_METADATA_DISABLED="true",
                )
                fill(bucket := Location.of(BUCKET), scratch)
                add_leftovers(bucket)
                for file in bucket.files():
                    archive.writestr(f"bucket/{file.below(bucket)}", file.read())
                archive.write(scratch / "changes.db", "changes.db")
            finally:
                s3.kill()
