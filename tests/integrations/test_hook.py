import json
import os

import pytest
from helpers import PROJECT, install_plugin, run, skill, small_catalog, toolkit, write

from agent_toolkit.cache.snapshot import folder_for
from agent_toolkit.catalog.locate import origin_for_agents

COMMON = {"session_id": "s", "transcript_path": "t", "hook_event_name": "UserPromptSubmit"}
EVENTS = {
    "claude": COMMON | {"permission_mode": "default"},
    "codex": COMMON | {"turn_id": "1", "model": "m", "permission_mode": "default"},
    "gemini": COMMON | {"hook_event_name": "BeforeAgent", "timestamp": "2027-01-01T00:00:00Z"},
    "zcode": COMMON | {"hookEventName": "UserPromptSubmit"},
}


def context(prompt, *arguments, agent="claude"):
    if "-C" in arguments:  # A slow machine may not finish a cold cache within the hook's patience.
        toolkit("list", *arguments)
    event = EVENTS[agent] | {"prompt": prompt, "cwd": os.getcwd()}
    result = toolkit("hook", *arguments, stdin=json.dumps(event))
    assert (result.returncode, result.stderr) == (0, "")
    if not result.stdout:
        return None
    reply = json.loads(result.stdout)
    text = reply["hookSpecificOutput"]["additionalContext"]
    name = event["hook_event_name"]
    assert reply == {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
    return text


@pytest.mark.parametrize("agent", EVENTS)
def test_each_agents_documented_input_and_output(catalog, agent):
    text = context("shrink my docker image", "-C", catalog, agent=agent)
    assert f"read {catalog}/plugins/kit/skills/dockerize/SKILL.md" in text
    assert "matched: docker" in text
    assert "kit:dockerize" not in text


def test_the_namespace_only_where_the_agent_has_it(catalog, home):
    skill(install_plugin(home, "kit") / "skills/dockerize")
    assert "invoke the skill kit:dockerize" in context("docker", "-C", catalog)
    assert "kit:dockerize" not in context("docker", "-C", catalog, agent="codex")


def test_at_most_two_runners_up_and_an_unconfigured_server(root, home):
    for name in "abcde":
        skill(
            root / f"library/{name}", "Fire pottery in a kiln.", mcp_server="oven", mcp_note="Ask."
        )
    write(home / ".cursor/mcp.json", {"mcpServers": {"oven": {"command": "x"}}})
    text = context("fire pottery in a kiln", "-C", root)
    assert text.count("Runner-up") == 2
    assert "oven, which is NOT configured. Ask." in text


@pytest.mark.parametrize("prompt", ["thanks!", "/review docker", "", "deploy the lunar lander"])
def test_it_stays_silent(catalog, prompt):
    skill(
        catalog / "library/deploy", "Deploy the lunar lander.", **{"disable-model-invocation": True}
    )
    assert context(prompt, "-C", catalog) is None


def test_a_path_is_not_a_slash_command(catalog):
    assert "dockerize" in context("/var/lib/docker holds a huge container image", "-C", catalog)


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ([], b"\xff not json"),
        ([], "[]"),
        ([], '{"prompt": 3}'),
        (["--bad-flag"], '{"prompt": "docker"}'),
        (["-C"], '{"prompt": "docker"}'),
        (["-C", "missing"], '{"prompt": "docker"}'),
    ],
)
def test_nothing_blocks_a_prompt(arguments, stdin):
    result = toolkit("hook", *arguments, stdin=stdin)
    assert (result.returncode, result.stdout) == (0, "")


def test_a_cold_cache_is_built_once_in_the_background(catalog):
    def ask():
        return toolkit("hook", "-C", catalog, stdin='{"prompt": "docker"}').stdout

    marker = write(os.path.join(folder_for(origin_for_agents(str(catalog))), "building"), "")
    assert ask() == ""
    marker.unlink()
    assert any("dockerize" in ask() for _ in range(200))


def test_a_catalog_in_the_working_directory_is_not_adopted(catalog, home, tmp_path):
    skill(catalog / ".claude/skills/docker", "Docker.")
    toolkit("build-index")
    assert context("docker") is None
    mine = small_catalog(tmp_path / "mine")
    write(home / ".config/agent-toolkit/settings.json", {"catalog": str(mine)})
    toolkit("list", cwd=tmp_path)
    assert f"read {mine}/" in context("docker")


def test_the_plugins_hook_is_harmless_without_the_command(home):
    hooks = json.loads((PROJECT / "plugins/agent-toolkit/hooks/hooks.json").read_text())
    command = hooks["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    skill(home / ".claude/skills/kiln", "Fire pottery.")
    toolkit("list")
    event = '{"prompt": "fire pottery"}'
    assert "invoke the skill kiln" in run("/bin/sh", "-c", command, stdin=event).stdout
    result = run("/bin/sh", "-c", command, stdin=event, env={"PATH": ""})
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
