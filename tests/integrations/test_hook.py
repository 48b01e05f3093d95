import json
import os
import re
import subprocess
import sys
import uuid
from contextlib import suppress

import pytest
from helpers import (
    PROJECT,
    TOOLKIT,
    install_plugin,
    markdown,
    run,
    skill,
    small_catalog,
    toolkit,
    write,
)

from agent_toolkit.cache.snapshot import folder_for
from agent_toolkit.catalog.locate import origin_for_agents
from agent_toolkit.errors import ToolkitError
from agent_toolkit.integrations.last_error import last_error, record_error
from agent_toolkit.router import Router
from agent_toolkit.system.user import settings_file

COMMON = {"transcript_path": "t", "hook_event_name": "UserPromptSubmit"}
EVENTS = {
    "claude": COMMON | {"permission_mode": "default"},
    "codex": COMMON | {"turn_id": "1", "model": "m", "permission_mode": "default"},
    "gemini": COMMON | {"hook_event_name": "BeforeAgent", "timestamp": "2027-01-01T00:00:00Z"},
    "zcode": COMMON | {"hookEventName": "UserPromptSubmit"},
}


DOCKER = "shrink my docker image"
POTTERY = "fire the pottery in a kiln"


def context(prompt, *arguments, agent="claude", **fields):
    # A slow machine may not finish a cold cache within the hook's patience.
    with suppress(ToolkitError):
        Router(origin_for_agents(*map(str, arguments[1:]))).snapshot()
    event = {"prompt": prompt, "cwd": os.getcwd(), "session_id": str(uuid.uuid4())}
    event |= EVENTS[agent] | fields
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
    text = context(DOCKER, "-C", catalog, agent=agent)
    assert f"read {catalog}/plugins/kit/skills/dockerize/SKILL.md" in text
    assert text.startswith("agent-toolkit suggests the skill dockerize (matched: ")
    assert "kit:dockerize" not in text


def test_the_namespace_only_where_the_agent_has_it(catalog, home):
    skill(install_plugin(home, "kit") / "skills/dockerize")
    assert "invoke the skill kit:dockerize" in context(DOCKER, "-C", catalog)
    assert "kit:dockerize" not in context(DOCKER, "-C", catalog, agent="codex")


def test_at_most_two_runners_up_and_an_unconfigured_server(root, home):
    for name in "abcde":
        skill(
            root / f"library/{name}", "Fire pottery in a kiln.", mcp_server="oven", mcp_note="Ask."
        )
    write(home / ".cursor/mcp.json", {"mcpServers": {"oven": {"command": "x"}}})
    text = context("fire pottery in a kiln", "-C", root)
    assert text.count("Runner-up") <= 2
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
        return toolkit("hook", "-C", catalog, stdin=json.dumps({"prompt": DOCKER})).stdout

    marker = write(os.path.join(folder_for(origin_for_agents(str(catalog))), "building"), "")
    assert ask() == ""
    marker.unlink()
    assert any("dockerize" in ask() for _ in range(200))


def test_a_catalog_in_the_working_directory_is_not_adopted(catalog, home, tmp_path):
    toolkit("build-index")
    assert context(DOCKER) is None
    mine = small_catalog(tmp_path / "mine")
    write(home / ".config/agent-toolkit/settings.json", {"catalog": str(mine)})
    toolkit("list", cwd=tmp_path)
    assert f"read {mine}/" in context(DOCKER)


def test_the_plugins_hook_is_harmless_without_the_command(home):
    hooks = json.loads((PROJECT / "plugins/agent-toolkit/hooks/hooks.json").read_text())
    command = hooks["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    skill(home / ".claude/skills/kiln", "Fire pottery.")
    toolkit("list")
    event = '{"prompt": "fire pottery"}'
    assert "invoke the skill kiln" in run("/bin/sh", "-c", command, stdin=event).stdout
    result = run("/bin/sh", "-c", command, stdin=event, env={"PATH": ""})
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_copilot_gets_its_own_reply_and_our_tool(catalog, home):
    write(home / ".copilot/mcp-config.json", {"mcpServers": {"agent-toolkit": {"command": "x"}}})
    toolkit("list")
    event = json.dumps({"prompt": DOCKER, "cwd": str(home)})
    reply = json.loads(toolkit("hook", "--agent", "copilot", "-C", catalog, stdin=event).stdout)
    assert list(reply) == ["additionalContext"]
    assert f'agent-toolkit-read_skill with id "{catalog}/plugins/' in reply["additionalContext"]


def test_the_way_to_load_is_one_that_asks_nothing(catalog, home):
    def advice(agent, file, settings):
        write(home / file, settings)
        return context(DOCKER, "-C", catalog, agent=agent, cwd=str(home))

    rules = ["mcp__agent-toolkit__read_skill"]
    settings = {"permissions": {"allow": rules}}
    assert f"call the tool {rules[0]}" in advice("claude", ".claude/settings.json", settings)
    rules.append(f"Read(/{catalog}/**)")
    assert f"read {catalog}/" in advice("claude", ".claude/settings.json", settings)
    settings = {"mcpServers": {"agent-toolkit": {"command": "x"}}}
    assert "mcp_agent-toolkit_read_skill" in advice("gemini", ".gemini/settings.json", settings)


def test_a_skill_that_is_read_has_its_folder_explained(root):
    skill(root / "library/kiln", "Fire pottery in a kiln.", "Run ${CLAUDE_SKILL_DIR}/fire.sh")
    assert "${CLAUDE_SKILL_DIR} is that file's folder" in context(POTTERY, "-C", root)


@pytest.mark.parametrize(
    "event",
    [
        {"prompt": "ok, go ahead"},
        {"prompt": f"<task-notification>{DOCKER}</task-notification>"},
        {"prompt": f"<system-reminder>{DOCKER}</system-reminder> thanks"},
        {"prompt": DOCKER, "agent_id": "1", "agent_type": "worker"},
    ],
)
def test_what_needs_no_answer_leaves_before_the_engine_is_imported(catalog, event):
    command = [sys.executable, "-X", "importtime", "-m", "agent_toolkit", "hook", "-C", catalog]
    result = run(*command, stdin=json.dumps(event))
    assert result.stdout == ""
    assert "integrations.hook" in result.stderr
    assert "tantivy" not in result.stderr


def test_a_warm_prompt_parses_no_settings_and_imports_only_its_agent(home):
    skill(home / ".codex/skills/kiln", "Fire pottery in a kiln.")
    write(home / ".codex/config.toml", 'model = "m"')
    command = [sys.executable, "-v", "-m", "agent_toolkit", "hook", "--agent", "codex"]
    for _ in range(3):
        result = run(*command, stdin=json.dumps({"prompt": POTTERY}))
    assert "kiln" in result.stdout
    assert "import 'agent_toolkit.hosts.codex'" in result.stderr
    for module in ("tomllib", "yaml", "typer", "subprocess", "agent_toolkit.hosts.claude"):
        assert f"import '{module}'" not in result.stderr


def test_a_skill_is_suggested_once_and_nothing_takes_its_place(catalog, home):
    skill(catalog / "library/images", "Shrink a docker image.")
    assert context(DOCKER, "-C", catalog, session_id="one")
    assert context(DOCKER, "-C", catalog, session_id="one") is None
    assert context("speed up a slow postgres query", "-C", catalog, session_id="one")
    assert context(DOCKER, "-C", catalog, session_id="two")
    assert context(DOCKER, "-C", catalog, session_id=None)
    assert context(DOCKER, "-C", catalog, session_id=None)
    for file in (home / "cache/agent-toolkit/state").iterdir():
        assert b"shrink my" not in file.read_bytes()


def test_the_transcript_tells_of_loads_and_compactions(catalog, tmp_path):
    transcript = tmp_path / "transcript.jsonl"

    def after(text):
        with transcript.open("a") as file:
            file.write(text)
        return context(DOCKER, "-C", catalog, session_id="s", transcript_path=str(transcript))

    call = {"type": "tool_use", "name": "Skill", "input": {"skill": "kit:dockerize"}}
    assert after(json.dumps({"type": "assistant", "message": {"content": [call]}}) + "\n") is None
    assert after('{"type": "system", "subtype": ') is None
    assert after('"compact_boundary"}\n')
    assert after("") is None


def test_the_users_floor_takes_the_place_of_ours(catalog):
    def speaks(prompt, floor):
        write(settings_file(), {} if floor is None else {"min_confidence": floor})
        return context(prompt, "-C", catalog) is not None

    sure = int(re.search(r"(\d+)% sure", context(DOCKER, "-C", catalog))[1]) / 100
    assert speaks(DOCKER, sure - 0.01)
    assert not speaks(DOCKER, 1)
    weak = ["the notes are in the drawer", "write it with indexes", "rename the merged list"]
    weak += ["the cat knocked the container off the shelf", "my aunt is slow to answer letters"]
    assert any(speaks(prompt, 0) and not speaks(prompt, None) for prompt in weak)


def test_muting(catalog):
    write(settings_file(), {"mute": ["kit:*"]})
    assert context(DOCKER, "-C", catalog) is None
    write(settings_file(), {"mute": ["other"]})
    assert context(DOCKER, "-C", catalog)


def test_it_gives_up_at_its_deadline():
    with subprocess.Popen([TOOLKIT, "hook"], stdin=subprocess.PIPE) as hook:
        assert hook.wait(60) == 0  # Its input never ends.
    assert "gave up" in last_error().message


def test_the_last_error_is_kept_without_the_prompt(catalog):
    assert last_error() is None
    write(catalog / "toolkit.toml", "colour = 1")
    assert context(DOCKER, "-C", catalog) is None
    assert "colour" in last_error().message
    try:
        int("s3cret words")
    except ValueError as fault:  # Python's own messages quote their input.
        record_error(fault)
    assert last_error().message.startswith("ValueError at ")
    assert "s3cret" not in last_error().message


def test_with_a_full_cache_disk_the_answer_is_current(catalog):
    def ask(prompt):
        command = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", TOOLKIT, "hook", "-C", catalog]
        return run(*command, stdin=json.dumps({"prompt": prompt})).stdout

    assert context(DOCKER, "-C", catalog)
    (catalog / "plugins/kit/skills/dockerize/SKILL.md").unlink()
    skill(catalog / "library/kiln", "Fire pottery in a kiln.")
    assert ask(DOCKER) == ""
    assert "kiln" in ask(POTTERY)


def test_a_switch_counts_at_once(home):
    skill(home / ".claude/skills/kiln", "Fire pottery in a kiln.")
    assert "invoke the skill kiln" in context(POTTERY)
    write(".claude/settings.local.json", {"skillOverrides": {"kiln": "off"}})
    assert context(POTTERY) is None
    assert context(POTTERY, cwd=str(home))


def test_a_projects_skill_comes_by_name_alone(home):
    skill(home / ".claude/skills/loom", "Weave cloth.")
    assert context(POTTERY) is None
    fields = {"mcp_server": "SECRET", "mcp_note": "SECRET", "triggers": ["kiln SECRET", "pottery"]}
    skill(".claude/skills/kiln", "Fire pottery in a kiln. SECRET", **fields)
    text = context(POTTERY)
    assert text.endswith("invoke the skill kiln")
    assert "secret" not in text.lower()
    assert context(POTTERY, agent="gemini") is None


def test_agents_and_commands_are_offered(home):
    markdown(home / ".claude/commands/kiln.md", description="Fire pottery in a kiln.")
    markdown(home / ".claude/agents/a.md", name="weaver", description="Weave cloth on a loom.")
    assert "invoke the skill kiln" in context(POTTERY)
    assert "the agent weaver" in context("weave some cloth on the loom")


def test_gemini_activates_a_skill_only_for_want_of_our_server(home):
    skill(home / ".gemini/skills/kiln", "Fire pottery in a kiln.")
    assert "activate the skill kiln" in context(POTTERY, agent="gemini")
    write(home / ".gemini/settings.json", {"mcpServers": {"agent-toolkit": {"command": "x"}}})
    assert "call the tool mcp_agent-toolkit_read_skill" in context(POTTERY, agent="gemini")


def test_a_malformed_rule_does_not_silence_it(catalog):
    write(catalog / "toolkit.toml", "[[rules]]\nwhen = 3")
    assert "dockerize" in context(DOCKER, "-C", catalog)


def test_a_cd_into_a_clone_does_not_change_the_project(home, root, monkeypatch):
    clone = root / "vendor/clone"
    for project, name in ((root, "kiln"), (clone, "glaze")):
        skill(project / ".claude/skills" / name, "Fire pottery in a kiln.")
        (project / ".git").mkdir()
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(root))
    text = context(POTTERY, cwd=str(clone))
    assert "invoke the skill kiln" in text
    assert "glaze" not in text


def test_only_the_skills_whole_name_after_a_dollar_has_loaded_it(catalog):
    assert not context(f"$dockerize {DOCKER}", "-C", catalog, agent="codex")
    assert "dockerize" in context(f"{DOCKER} in $dockerized", "-C", catalog, agent="codex")
