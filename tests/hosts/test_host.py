"""What every agent's record must give."""

import pytest
from helpers import write

from agent_toolkit.hosts.registry import all_hosts, host_named, name_for_client
from agent_toolkit.hosts.wiring import SERVER, Launch

LAUNCH = Launch(["toolkit", "hook"], ["toolkit", "serve"], ["/my [skills]"])


@pytest.mark.parametrize(
    ("client", "agent"),
    [
        ("claude-code", "claude"),
        ("codex-mcp-client", "codex"),
        ("gemini-cli-mcp-client", "gemini"),
        ("copilot-cli", "copilot"),
        ("opencode", "opencode"),
        ("Some Editor", ""),
    ],
)
def test_a_client_is_known_by_its_name(client, agent):
    assert name_for_client(client) == agent


def test_every_agent_gets_the_server_in_the_users_own_settings(home):
    for host in all_hosts():
        edits = host.wiring(LAUNCH)
        assert [edit.purpose for edit in edits].count(SERVER) == 1
        assert all(edit.file.startswith(str(home)) for edit in edits)


def test_claude_may_read_what_its_wiring_allows(home):
    claude = host_named("claude")
    rules = [edit.value for edit in claude.wiring(LAUNCH) if "allow" in edit.keys]
    assert r"Read(//my \[skills\]/**)" in rules
    write(home / ".claude/settings.json", {"permissions": {"allow": rules}})
    inventory = claude.inventory()
    assert inventory.readable == LAUNCH.readable
    assert inventory.reader == "mcp__agent-toolkit__read_skill"


def test_codex_hands_the_server_the_variables_that_move_folders(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    assert host_named("codex").wiring(LAUNCH)[-1].value["env_vars"] == ["XDG_DATA_HOME"]


@pytest.mark.parametrize(
    ("agent", "settings"),
    [
        ("claude", {"disableAllHooks": True}),
        ("copilot", {"disableAllHooks": True}),
        ("gemini", {"hooksConfig": {"enabled": False}}),
        ("gemini", {"hooksConfig": {"disabled": ["agent-toolkit"]}}),
    ],
)
def test_settings_that_stop_the_hook_are_named(agent, settings):
    host = host_named(agent)
    assert host.hook_obstacle() == ""
    write(host.folder("settings.json"), settings)
    assert "off" in host.hook_obstacle()


def test_codex_runs_the_hook_only_once_it_is_trusted():
    codex = host_named("codex")
    assert "/hooks" in codex.hook_obstacle()
    key = codex.folder("hooks.json:user_prompt_submit:0:0")
    write(codex.folder("config.toml"), f"[hooks.state.'{key}']\ntrusted_hash = 'x'")
    assert codex.hook_obstacle() == ""
