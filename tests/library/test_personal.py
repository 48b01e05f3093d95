"""Outside any catalog, and which MCP servers the user has."""

import json
import os

import pytest
from helpers import decide, install_plugin, skill, small_catalog, toolkit, write

from agent_toolkit import Catalog


def listed():
    return {row["id"]: row["namespace"] for row in json.loads(toolkit("list", "--json").stdout)}


def test_each_skill_once_under_the_name_that_invokes_it(home, tmp_path):
    skill(home / ".agents/skills/kiln", "Fire pottery.", name="other-name")
    skill(tmp_path / "anywhere/loom", "Weave cloth.")
    skill(install_plugin(home, "crafts") / "skills/forge", "Hammer iron.", name="smithy")
    for agent in (".claude", ".codex"):
        (home / agent / "skills").mkdir(parents=True)
        os.symlink(home / ".agents/skills/kiln", home / agent / "skills/kiln")
    os.symlink(tmp_path / "anywhere/loom", home / ".codex/skills/loom")
    assert listed() == {"kiln": "kiln", "loom": "loom", "forge": "crafts:smithy"}
    assert decide("fire pottery")["choice"]["path"] == str(home / ".claude/skills/kiln/SKILL.md")
    assert "Weave cloth." in toolkit("show", "loom").stdout
    assert "name-folder" in toolkit("lint").stdout
    install_plugin(home, "crafts", enabled=False)
    assert "forge" not in listed()


def test_an_added_or_edited_skill_counts_at_once(home):
    skill(home / ".claude/skills/kiln", "Fire pottery.")
    assert decide("weave cloth")["choice"] is None
    skill(home / ".gemini/skills/loom", "Weave cloth.")
    assert decide("weave cloth")["choice"]["id"] == "loom"
    skill(home / ".claude/skills/kiln", "Dry oak timber.")
    assert decide("dry oak timber")["choice"]["id"] == "kiln"


def test_the_default_catalog_and_the_projects_skills_join_in(home, root, tmp_path):
    write(home / ".config/agent-toolkit/settings.json", {"catalog": str(small_catalog(root))})
    skill(".claude/skills/kiln")
    os.symlink(skill(tmp_path / "secret").parent, ".claude/skills/secret")
    assert listed().keys() == {"dockerize", "tune-sql", "release-notes", "kiln"}
    assert os.path.isfile(decide("postgres")["choice"]["path"])


SERVER = {"command": "x", "env": {"TOKEN": "s3cret"}}


@pytest.mark.parametrize(
    ("file", "content", "is_configured"),
    [
        (".claude.json", {"mcpServers": {"github": SERVER}}, True),
        (".claude.json", {"projects": {"/other": {"mcpServers": {"github": SERVER}}}}, False),
        (".claude.json", "{broken", False),
        (".cursor/mcp.json", {"mcpServers": {"GitHub": SERVER}}, True),
        (".gemini/settings.json", '// mine\n{"mcpServers": {"github": {"url": "a//b"}}}', True),
        (".codex/config.toml", '[mcp_servers.github]\ncommand = "x"', True),
        (".codex/config.toml", '[mcp_servers.github]\ncommand = "x"\nenabled = false', False),
        (".zcode/cli/config.json", {"mcp": {"servers": {"github": SERVER}}}, True),
        (".config/opencode/opencode.json", {"mcp": {"github": SERVER}}, True),
    ],
)
def test_servers_are_looked_up_in_the_agents_settings(catalog, home, file, content, is_configured):
    skill(catalog / "library/issues", "Triage issues.", mcp_server="github", mcp_note="Use gh.")
    write(catalog / "plugins/kit/.mcp.json", {"mcpServers": {"github": SERVER}})
    write(home / file, content)
    decision = Catalog().route("triage issues").to_dict()
    assert decision["mcp"] == [{"server": "github", "configured": is_configured, "note": "Use gh."}]
    assert "s3cret" not in json.dumps(decision)


def test_an_installed_plugins_server_counts(catalog, home):
    skill(catalog / "library/issues", "Triage issues.", mcp_server="github", mcp_note="Use gh.")
    assert "github, not configured: Use gh." in toolkit("route", "triage issues").stdout
    write(install_plugin(home, "kit") / ".mcp.json", {"github": SERVER})
    assert "github, configured" in toolkit("route", "triage issues").stdout
