import json
import os

from helpers import toolkit, write

from agent_toolkit import Catalog
from agent_toolkit.catalog.locate import origin_for_agents
from agent_toolkit.integrations.decision_log import record


def test_a_log_is_made_private_whether_new_or_old(catalog, tmp_path):
    old = write(tmp_path / "old.jsonl", "")
    old.chmod(0o644)
    for log in (old, tmp_path / "new/log.jsonl"):
        assert record(str(log), Catalog().route("docker"), origin_for_agents()) is None
        assert json.loads(log.read_text())["task"] == "docker"
        assert log.stat().st_mode & 0o777 == 0o600


def test_a_log_that_cannot_be_made_private_is_not_written(catalog, tmp_path, monkeypatch):
    log = write(tmp_path / "log.jsonl", "")
    log.chmod(0o644)
    monkeypatch.setattr(os, "fchmod", lambda *_: None)  # As on a file system without modes.
    assert "private" in record(str(log), Catalog().route("docker"), origin_for_agents())
    assert log.read_text() == ""


def test_the_hooks_log_stays_out_of_the_project(catalog, home):
    event = json.dumps({"prompt": "docker image", "cwd": str(catalog)})
    toolkit("hook", "-C", catalog, stdin=event, env={"TOOLKIT_LOG": "log.jsonl"})
    assert "docker image" in (home / "log.jsonl").read_text()
    assert not (catalog / "log.jsonl").exists()
