import json

import pytest
from helpers import SCRIPTS, TOOLKIT, skill, toolkit, write

from agent_toolkit.system import jsonc


@pytest.fixture(autouse=True)
def claude_alone(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{SCRIPTS}:/usr/bin:/bin")
    (home / ".claude").mkdir()


def status():
    result = toolkit("status", "--json")
    report = json.loads(result.stdout)
    assert result.returncode == int(bool(report["problems"]))
    return report


def states(report):
    return {row["agent"]: (row["hook"], row["server"]) for row in report["agents"]}


def commands(report):
    return [problem["command"] for problem in report["problems"]]


def test_a_newcomer_is_told_the_two_commands():
    report = status()
    assert states(report) == {"claude": ("missing", "missing")}
    assert commands(report) == ["toolkit add OWNER/REPO", "toolkit setup claude --write"]


def test_all_answers_after_setup(catalog, home, tmp_path):
    (home / ".cursor").mkdir()
    skill(tmp_path / "crafts/skills/sew")
    toolkit("add", tmp_path / "crafts")
    toolkit("setup", "--write")
    report = status()
    assert states(report) == {"claude": ("answers",) * 2, "cursor": ("unsupported", "answers")}
    assert [(row["name"], row["entries"]) for row in report["sources"]] == [
        ("default catalog", 3),
        ("crafts", 1),
    ]
    assert (report["problems"], report["last_error"]) == ([], None)


def test_a_program_that_is_gone_is_found_out_and_the_command_mends_it(catalog, home):
    toolkit("setup", "--write")
    for file in (home / ".claude.json", home / ".claude/settings.json"):
        file.write_text(file.read_text().replace(TOOLKIT, "/gone/toolkit"))
    report = status()
    assert states(report) == {"claude": ("fails", "fails")}
    assert all("/gone/toolkit" in problem["problem"] for problem in report["problems"])
    toolkit(*commands(report)[0].split()[1:])
    assert status()["problems"] == []


def test_switched_off_hooks_and_lost_permissions_are_problems(catalog, home):
    toolkit("setup", "--write")
    file = home / ".claude/settings.json"
    write(file, jsonc.peek(str(file)) | {"disableAllHooks": True, "permissions": {}})
    off, permission = [problem["problem"] for problem in status()["problems"]]
    assert "disableAllHooks" in off
    assert "permission" in permission


def test_a_command_of_the_users_is_not_run(home):
    handler = {"type": "command", "command": f"touch {home}/ran && toolkit hook"}
    write(home / ".claude/settings.json", {"hooks": {"UserPromptSubmit": [{"hooks": [handler]}]}})
    assert states(status())["claude"][0] == "custom"
    assert not (home / "ran").exists()


def test_the_listing_and_what_is_dropped(home, monkeypatch):
    for name in ("aaa", "bbb", "ccc", "ddd"):
        skill(home / ".claude/skills" / name, "x" * 98)
    toolkit("park", "ddd")
    monkeypatch.setenv("SLASH_COMMAND_TOOL_CHAR_BUDGET", str(6400 + 250))
    report = status()
    [row] = report["agents"]
    assert (row["skills"], row["characters"], row["dropped"], row["parked"]) == (3, 218, 1, 1)
    assert "toolkit park --unused" in commands(report)


def test_the_hooks_last_error_and_unreadable_settings_are_shown(home):
    toolkit("hook", stdin="not JSON")
    write(home / ".claude.json", "{broken")
    shown = toolkit("status").stdout
    assert "the input is not JSON" in shown
    assert "~/.claude.json:1" in shown
