"""What each agent has, under which name, and what it has switched off."""

import os
import time

import pytest
from helpers import install_plugin, markdown, skill, write

from agent_toolkit.catalog import header
from agent_toolkit.hosts.registry import HOST_NAMES, host_named
from agent_toolkit.library.agent_skills import SkillReader


def states(agent, workdir=None):
    host = host_named(agent)
    skills = SkillReader().skills_of(host, workdir and str(workdir))
    return {each.name: each.state for each in reversed(skills)}


@pytest.mark.parametrize("agent", HOST_NAMES)
def test_every_agent_has_personal_and_project_skills(agent, root):
    host = host_named(agent)
    skill(host.folder("skills", "kiln"))
    skill(root / host.project_places[0] / "loom")
    assert states(agent) == {"kiln": "listed"}
    assert states(agent, root) == {"kiln": "listed", "loom": "listed"}


def test_claudes_names(home):
    skill(home / ".claude/skills/kiln", name="other")
    markdown(home / ".claude/commands/git/ship.md", "Ship it.")
    markdown(home / ".claude/agents/file.md", name="potter", description="Throws pots.")
    plugin = install_plugin(home, "crafts")
    skill(plugin / "skills/forge", name="smithy")
    markdown(plugin / "commands/weld.md", "Weld.")
    markdown(plugin / "agents/smith.md", description="Hammers.")
    names = ["kiln", "git:ship", "potter", "crafts:smithy", "crafts:weld", "crafts:smith"]
    assert states("claude") == dict.fromkeys(names, "listed")


def test_what_claude_would_call_an_unknown_skill(home):
    skill(home / ".claude/skills/conditional", paths=["*.py"])
    skill(home / ".claude/skills/group/nested")
    write(home / ".claude/skills/lower/skill.md", "Text.")
    expected = dict.fromkeys(["conditional", "nested", "lower"], "unlisted")
    if os.path.exists(home / ".claude/skills/lower/SKILL.md"):
        expected["lower"] = "listed"
    assert states("claude") == expected


def test_claudes_switches_and_which_layer_wins(home, root):
    skill(install_plugin(home, "p") / "skills/x")
    skill(home / ".claude/plugins/cache/market/p/1.0.0/skills/y")
    for name in "abcd":
        skill(home / ".claude/skills" / name)
    overrides = {"a": "off", "b": "name-only", "c": "user-invocable-only", "p:x": "off"}
    settings = {"skillOverrides": overrides, "permissions": {"deny": ["Skill(p:y)"]}}
    write(home / ".claude/settings.json", settings)
    mine = {"a": "off", "b": "name-only", "c": "off", "d": "listed", "p:x": "listed", "p:y": "off"}
    assert states("claude") == mine
    (root / ".git").mkdir()
    write(root / ".claude/settings.json", {"skillOverrides": {"a": "on", "c": "on"}})
    local = {"skillOverrides": {"c": "off"}, "enabledPlugins": {"p@market": False}}
    write(root / ".claude/settings.local.json", local)
    assert states("claude", root / "src") == mine | {"a": "listed", "p:x": "off"}


def test_a_plugin_that_is_one_skill(home):
    skill(install_plugin(home, "crafts"), name="kiln")
    assert states("claude") == {"crafts:kiln": "listed"}


@pytest.mark.parametrize(("source", "names"), [("./", {"p:b"}), ("./p", {"p:a", "p:b"})])
def test_a_local_marketplaces_plugin_loads_from_its_source(home, root, source, names):
    skill(install_plugin(home, "p") / "skills/outdated")
    known = {"market": {"source": {"source": "directory", "path": str(root)}}}
    write(home / ".claude/plugins/known_marketplaces.json", known)
    entry = {"name": "p", "source": source, "skills": ["./more/b"]}
    write(root / ".claude-plugin/marketplace.json", {"name": "market", "plugins": [entry]})
    skill(root / source / "skills/a")
    skill(root / source / "more/b")
    assert states("claude").keys() == names


def test_codexs_switches(home, root):
    skills = home / ".codex/skills"
    for name in ("by-name", "by-path", "explicit", "in-project", ".system/bundled"):
        skill(skills / name)
    for plugin in ("on", "off"):
        skill(home / f".codex/plugins/cache/shop/{plugin}/1.0/skills/x")
    write(skills / "explicit/agents/openai.yaml", "policy: {allow_implicit_invocation: false}")
    rule = "[[skills.config]]\n{} = '{}'\nenabled = {}\n".format
    rules = rule("name", "by-name", "false") + rule("path", skills / "by-path/SKILL.md", "false")
    write(home / ".codex/config.toml", rules + '[plugins."off@shop"]\nenabled = false')
    rules = rule("name", "in-project", "false") + rule("name", "by-name", "true")
    write(root / ".codex/config.toml", rules)
    listed = {name for name, state in states("codex", root).items() if state != "off"}
    assert listed == {"bundled", "on:x"}


def test_geminis_switches(home, root):
    skill(home / ".gemini/skills/folder", name="kiln")
    skill(home / ".agents/skills/loom")
    skill(home / ".gemini/extensions/crafts/skills/forge")
    write(home / ".gemini/settings.json", {"skills": {"disabled": ["kiln"]}})
    write(root / ".gemini/settings.json", {"skills": {"disabled": ["loom"]}})
    enablement = {"crafts": {"overrides": [f"!{root}/*"]}}
    write(home / ".gemini/extensions/extension-enablement.json", enablement)
    assert states("gemini") == {"kiln": "off", "loom": "listed", "forge": "listed"}
    assert set(states("gemini", root).values()) == {"off"}


@pytest.mark.parametrize(
    ("agent", "file", "settings"),
    [
        ("copilot", "settings.json", {"disabledSkills": ["old-kiln"]}),
        ("opencode", "opencode.json", {"permission": {"skill": {"*": "allow", "old-*": "deny"}}}),
    ],
)
def test_the_other_agents_switches(home, agent, file, settings):
    skill(home / ".agents/skills/old-kiln")
    skill(home / ".agents/skills/loom")
    write(host_named(agent).folder(file), settings)
    assert states(agent) == {"old-kiln": "off", "loom": "listed"}


def test_a_projects_link_may_not_lead_outside_it(root, tmp_path):
    skill(tmp_path / "private/secret")
    (root / ".claude").mkdir()
    os.symlink(tmp_path / "private", root / ".claude/skills")
    os.symlink(tmp_path / "private/secret", root / ".claude/commands")
    assert states("claude", root) == {}


def test_a_skill_saved_in_windows_1252_is_not_lost(home):
    write(home / ".claude/skills/kiln/SKILL.md", b"---\ndescription: Fire a caf\xe9's cups.\n---\n")
    assert states("claude") == {"kiln": "listed"}


def test_a_file_is_parsed_once_for_all_agents_and_again_when_it_changes(home, monkeypatch):
    def descriptions():
        reader = SkillReader()
        hosts = map(host_named, ["codex", "gemini"])
        return [each.entry.description for host in hosts for each in reader.skills_of(host)]

    parsed = []
    parse = header.parse
    monkeypatch.setattr(header, "parse", lambda text: parsed.append(text) or parse(text))
    skill(home / ".agents/skills/sew", "Sews.")
    time.sleep(0.03)  # A file that has only just changed is not trusted to stay so.
    assert descriptions() == descriptions() == ["Sews."] * 2
    assert len(parsed) == 1
    skill(home / ".agents/skills/sew", "Hems.")
    assert descriptions() == ["Hems."] * 2
