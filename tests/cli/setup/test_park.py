import json
import time

import pytest
from helpers import SCRIPTS, assert_one_line_error, install_plugin, run, skill, toolkit, write

from agent_toolkit.system import jsonc

DAY = 24 * 60 * 60


@pytest.fixture
def settings(home, monkeypatch):
    """Claude Code with three personal skills."""
    monkeypatch.setenv("PATH", f"{SCRIPTS}:/usr/bin:/bin")
    skill(home / ".claude/skills/rotate-logs", "Rotates log files with logrotate.")
    skill(home / ".claude/skills/sew", "Sews a button onto a shirt.")
    skill(home / ".claude/skills/knit", "Knits a scarf.")
    return write(home / ".claude/settings.json", '{\n  "theme": "dark"\n}\n')


def overrides(settings):
    return jsonc.peek(str(settings)).get("skillOverrides", {})


def conversation(home, name, days_ago, *loaded):
    moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - days_ago * DAY))
    calls = [{"type": "tool_use", "name": "Skill", "input": {"skill": each}} for each in loaded]
    rows = [
        {"type": "user", "message": {"content": "hello"}, "timestamp": moment},
        {"type": "assistant", "message": {"content": calls}, "timestamp": moment},
    ]
    write(home / f".claude/projects/p/{name}.jsonl", "\n".join(map(json.dumps, rows)))


def test_a_parked_skill_is_still_suggested_and_may_be_read(settings, home):
    toolkit("setup", "--write")
    before = settings.read_bytes()
    shown = toolkit("park", "rotate-logs").stdout
    assert overrides(settings) == {"rotate-logs": "user-invocable-only"}
    rule = f"Read(/{home}/.claude/skills/**)"
    assert rule in shown
    assert rule in jsonc.peek(str(settings))["permissions"]["allow"]
    prompt = json.dumps({"prompt": "rotate the log files with logrotate"})
    advice = run("toolkit", "hook", "--agent", "claude", stdin=prompt).stdout
    assert f"read {home}/.claude/skills/rotate-logs/SKILL.md" in advice
    assert "rotate-logs" in toolkit("park").stdout
    toolkit("park", "--undo")
    assert settings.read_bytes() == before


def test_a_skill_that_must_be_invoked_keeps_its_name(settings, home):
    skill(home / ".claude/skills/sew", "Sews.", "Today is !`date`.")
    skill(home / ".claude/skills/knit", "Knits.", context="fork")
    toolkit("park", "sew", "knit")
    assert overrides(settings) == {"sew": "name-only", "knit": "name-only"}


@pytest.mark.parametrize("command", [("park", "--undo"), ("setup", "--remove")])
def test_exactly_what_we_parked_comes_back(settings, home, command):
    skill(home / ".claude/skills/darn")
    write(settings, {"skillOverrides": {"knit": "off", "sew": "on"}})
    result = toolkit("park", "sew", "knit", "darn", "rotate-logs")
    assert "toolkit setup claude --write" in result.stderr
    write(settings, {"skillOverrides": overrides(settings) | {"darn": "off"}})
    assert toolkit(*command).returncode == 0
    assert overrides(settings) == {"knit": "off", "sew": "on", "darn": "off"}
    assert "Nothing is parked" in toolkit("park").stdout


def test_one_skill_can_come_back(settings):
    toolkit("park", "sew", "knit")
    toolkit("park", "--undo", "sew")
    assert list(overrides(settings)) == ["knit"]
    assert_one_line_error(toolkit("park", "--undo", "sew"), "sew is not parked")


def test_each_agent_gets_its_own_switch_and_no_file_moves(settings, home):
    file = skill(home / ".agents/skills/darn", "Darns socks.")
    for agent in ("codex", "gemini", "copilot", "cursor"):
        (home / f".{agent}").mkdir()
    report = json.loads(toolkit("park", "darn", "--json").stdout)
    codex = jsonc.peek(str(home / ".codex/config.toml"))
    assert codex == {"skills": {"config": [{"name": "darn", "enabled": False}]}}
    assert jsonc.peek(str(home / ".gemini/settings.json")) == {"skills": {"disabled": ["darn"]}}
    assert jsonc.peek(str(home / ".copilot/settings.json")) == {"disabledSkills": ["darn"]}
    assert [row["agent"] for row in report["agents"] if row["cannot_park"]] == ["cursor"]
    assert file.exists()
    toolkit("park", "--undo", "--agent", "codex")
    assert list((home / ".codex").iterdir()) == []
    assert (home / ".gemini/settings.json").exists()


def test_profiles_are_kept_apart(settings, home):
    toolkit("park", "sew")
    toolkit("park", "--undo", env={"CLAUDE_CONFIG_DIR": home / "work"})
    assert list(overrides(settings)) == ["sew"]


def test_where_there_is_no_switch_it_says_what_would_work(settings, home):
    skill(install_plugin(home, "crafts") / "skills/weave")
    result = toolkit("park", "weave")
    assert (result.returncode, overrides(settings)) == (1, {})
    assert "toolkit add" in result.stdout


def test_a_wrong_name_parks_nothing(settings):
    assert_one_line_error(toolkit("park", "sew", "kniit"), "did you mean knit?")
    assert overrides(settings) == {}


def test_unused_asks_and_spares_what_was_used_lately(settings, home):
    conversation(home, "old", 31, "knit")
    conversation(home, "new", 29, "sew")
    for answer in ("", "n\n"):
        result = toolkit("park", "--unused", stdin=answer)
        assert (result.returncode, overrides(settings)) == (1, {})
        assert "knit, rotate-logs" in result.stdout
    [plan] = json.loads(toolkit("park", "--unused", "--json").stdout)["agents"]
    assert plan["characters_after"] == len("- sew: Sews a button onto a shirt.\n")
    assert overrides(settings) == {}
    toolkit("park", "--unused", stdin="y\n")
    assert list(overrides(settings)) == ["knit", "rotate-logs"]


def test_unused_refuses_without_recent_conversations(settings, home):
    assert_one_line_error(toolkit("park", "--unused", "--yes"), "no conversation")
    conversation(home, "old", 31)
    write(home / ".claude/projects/p/odd.jsonl", '{"type": "a later format"}')
    assert_one_line_error(toolkit("park", "--unused", "--yes"), "no conversation")
    assert overrides(settings) == {}


def test_unused_leaves_an_agent_alone_whose_use_is_unknown(settings, home):
    skill(home / ".gemini/skills/darn", "Darns socks.")
    conversation(home, "new", 1)
    assert "Gemini CLI is left" in toolkit("park", "--unused", "--yes").stderr
    assert not (home / ".gemini/settings.json").exists()
