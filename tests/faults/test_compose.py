"""The Compose files, as Compose itself reads them. No Docker engine is needed."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from folioflow import hub
from folioflow.presets import PRESETS

pytestmark = pytest.mark.faults
DOCKER = Path(__file__).parents[2] / "docker"


@pytest.fixture
def configure(tmp_path):
    command = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(command[0]) or subprocess.run([*command, "version"], capture_output=True).returncode:
        pytest.skip("Docker Compose is not installed")
    folder = shutil.copytree(DOCKER, tmp_path / "docker")

    def configure(settings):
        (folder / ".env").write_text(settings)
        arguments = ["--profile", "notifications", "config", "--format", "json"]
        return subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True)

    return configure


@pytest.mark.parametrize("gpu", [True, False])
def test_the_stack_is_whole_and_only_the_job_api_is_published_beyond_loopback(configure, gpu):
    example = (DOCKER / ".env.example").read_text()
    assert "set it in .env" in configure(example).stderr

    filled = example.replace("=\n", "=secret\n")
    services = json.loads(configure(filled if gpu else filled.replace("\nCOMPOSE_FILE", "\n#")).stdout)["services"]

    ports = [(name, port) for name, service in services.items() for port in service.get("ports", [])]
    assert [(name, port["published"]) for name, port in ports if port.get("host_ip") != "127.0.0.1"] == [
        ("api", "8080")
    ]
    assert all("healthcheck" in service for service in services.values() if service.get("restart", "no") != "no")
    for reader in ("worker", "api"):
        assert ("FOLIOFLOW_VLM_URL" in services[reader]["environment"]) == ("vllm" in services) == gpu
    if gpu:
        wanted = {hub.VLM, f"--revision={hub.REVISIONS[hub.VLM]}", *PRESETS[24].vllm_flags(shared=True)}
        assert wanted <= set(services["vllm"]["command"])
