import json

import pytest
from helpers import install_plugin, skill, toolkit, write

from agent_toolkit import Catalog
from agent_toolkit.hosts.servers import configured_servers

SERVER = {"command": "x", "env": {"TOKEN": "s3cret"}}
DECLARED = {"mcpServers": {"github": SERVER}}


@pytest.mark.parametrize(
    ("file", "content", "is_configured"),
    [
        (".claude.json", DECLARED, True),
        (".claude.json", {"projects": {"/other": DECLARED}}, False),
        (".claude.json", "{broken", False),
        (".cursor/mcp.json", {"mcpServers": {"GitHub": SERVER}}, True),
        (".gemini/settings.json", '// mine\n{"mcpServers": {"github": {"url": "a//b"}}}', True),
        (".gemini/settings.json", DECLARED | {"mcp": {"excluded": ["github"]}}, False),
        (".gemini/extensions/e/gemini-extension.json", DECLARED, True),
        (".codex/config.toml", '[mcp_servers.github]\ncommand = "x"', True),
        (".codex/config.toml", '[mcp_servers.github]\ncommand = "x"\nenabled = false', False),
        (".copilot/mcp-config.json", DECLARED, True),
        (".zcode/cli/config.json", {"mcp": {"servers": {"github": SERVER}}}, True),
        (".config/opencode/opencode.json", {"mcp": {"github": SERVER}}, True),
        (".config/opencode/opencode.jsonc", '{"mcp": {"github": {"type": "local",},},}', True),
        (".config/opencode/opencode.json", {"mcp": {"github": {"enabled": False}}}, False),
    ],
)
def test_servers_are_looked_up_in_the_agents_settings(catalog, home, file, content, is_configured):
    skill(catalog / "library/issues", "Triage issues.", mcp_server="github", mcp_note="Use gh.")
    write(catalog / "plugins/kit/.mcp.json", DECLARED)
    write(home / file, content)
    decision = Catalog().route("triage issues").to_dict()
    assert decision["mcp"] == [{"server": "github", "configured": is_configured, "note": "Use gh."}]
    assert "s3cret" not in json.dumps(decision)


def test_an_installed_plugins_server_counts(catalog, home):
    skill(catalog / "library/issues", "Triage issues.", mcp_server="github", mcp_note="Use gh.")
    assert "github, not configured: Use gh." in toolkit("route", "triage issues").stdout
    write(install_plugin(home, "kit") / ".mcp.json", {"github": SERVER})
    assert "github, configured" in toolkit("route", "triage issues").stdout
    write(catalog / ".claude/settings.json", {"enabledPlugins": {"kit@market": False}})
    assert "github, not configured" in toolkit("route", "triage issues").stdout


@pytest.mark.parametrize("file", ["settings.json", "settings.local.json"])
def test_a_projects_server_can_be_switched_off(root, file):
    write(root / ".mcp.json", DECLARED)
    assert configured_servers("claude", str(root)) == {"github"}
    assert configured_servers("codex", str(root)) == set()
    write(root / ".claude" / file, {"disabledMcpjsonServers": ["github"]})
    assert configured_servers("claude", str(root)) == set()
