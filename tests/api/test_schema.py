import subprocess
import sys
from pathlib import Path

import pytest

from folioflow.client import Client
from tests.support.served import REVIEW_KEY

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_answer_that_is_not_described(served, ledger, tmp_path):
    # Made-up ids would find nothing but 404. Erasing comes with one of those.
    client = Client(served.url, REVIEW_KEY)
    job = client.wait(client.submit(ledger()))
    ids = f'job_id = "{job.job_id}", collection = "{job.collection}", doc_id = "{job.doc_id}"'
    (tmp_path / "schemathesis.toml").write_text(
        f'[[operations]]\nexclude-path = "/jobs/{{job_id}}/data"\nparameters = {{ {ids} }}\n'
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{served.url}/openapi.json"]
    options = ["-H", f"Authorization: Bearer {REVIEW_KEY}", "-c", CHECKS, "--phases", "coverage,fuzzing", "-n", "15"]

    done = subprocess.run([*command, *options, "--seed", "1", "--no-color"], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout
    assert client.status(job) == job
