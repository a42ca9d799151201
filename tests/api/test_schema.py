import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.served import KEY

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_answer_that_is_not_described(served, ledger, tmp_path):
    # Made-up ids would find nothing but 404. Erasing comes with one of those.
    job = served.client.wait(served.client.submit(ledger()))
    (tmp_path / "schemathesis.toml").write_text(
        f'[[operations]]\nexclude-path = "/jobs/{{job_id}}/data"\nparameters = {{ job_id = "{job.job_id}" }}\n'
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{served.url}/openapi.json"]
    options = ["-H", f"Authorization: Bearer {KEY}", "-c", CHECKS, "--phases", "coverage,fuzzing", "-n", "15"]

    done = subprocess.run([*command, *options, "--seed", "1", "--no-color"], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout
    assert served.client.status(job) == job
