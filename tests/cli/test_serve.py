import socket

import pytest
from typer.testing import CliRunner

from folioflow.api.settings import load_api_settings
from folioflow.cli.main import app
from folioflow.core.errors import UsageError
from tests.support.stack import free_port


def refusal(*args):
    error = CliRunner().invoke(app, list(map(str, args))).exception
    assert isinstance(error, UsageError)
    return str(error)


@pytest.mark.parametrize("command", [["serve"], ["up", "--api-host", "0.0.0.0"]])
def test_with_no_key_it_does_not_start(command, monkeypatch):
    monkeypatch.setenv("FOLIOFLOW_API_KEYS", " , ")
    assert "needs a key" in refusal(*command)


def test_a_port_that_is_taken_is_named(monkeypatch):
    monkeypatch.setenv("PUBLIC_API_KEY", "key")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "choose another with --port" in refusal("serve", "--port", taken.getsockname()[1])


def test_review_keys_alone_are_enough_and_up_makes_one_only_if_no_key_is_set(monkeypatch):
    started = []
    monkeypatch.setattr("folioflow.deployments.machine.run_machine", lambda _, given, *rest: started.append(given))
    up = ["up", "--port", str(free_port()), "--api-port", str(free_port())]

    CliRunner().invoke(app, up)
    for name in ("PUBLIC_API_KEY", "FOLIOFLOW_REVIEW_KEYS"):
        with monkeypatch.context() as patch:
            patch.setenv(name, "key")
            assert load_api_settings().all_keys == ["key"]
            CliRunner().invoke(app, up)

    assert ["FOLIOFLOW_REVIEW_KEYS" in given for given in started] == [True, False, False]


def test_view_names_a_busy_port_and_a_folder_with_no_results(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "choose another with --port" in refusal("view", tmp_path, "--port", taken.getsockname()[1])
    (tmp_path / "a.pdf").touch()
    for out in (tmp_path, tmp_path / "missing", tmp_path / "a.pdf"):
        assert f"{out} holds no folioflow results" in refusal("view", out, "--port", free_port())
