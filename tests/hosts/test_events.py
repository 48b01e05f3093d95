"""Rows in the shapes that the agents save."""

import json

import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit.hosts.events import loads_in_command
from agent_toolkit.hosts.registry import HOST_NAMES, host_named

LINE = "agent-toolkit suggests the skill kiln (matched: clay; 90% sure). If it fits, read /k"


def events(agent, *rows):
    lines = [row if isinstance(row, bytes) else json.dumps(row).encode() for row in rows]
    return [(event.kind, event.name or event.path) for event in host_named(agent).events(lines)]


def claude_call(tool, **arguments):
    call = {"type": "tool_use", "name": tool, "input": arguments}
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": LINE}, call]}}


def codex_message(role, text, kind):
    message = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
    message["internal_chat_message_metadata_passthrough"] = {"content_item_kinds": [kind]}
    return {"type": "response_item", "payload": message}


def test_claude():
    assert events(
        "claude",
        {"type": "queue-operation", "content": LINE},
        {"type": "user", "message": {"content": LINE}},
        {"type": "attachment", "attachment": {"type": "skill_listing", "names": ["loom"]}},
        {
            "type": "attachment",
            "attachment": {"type": "hook_additional_context", "content": [LINE]},
        },
        claude_call("Skill", skill="crafts:forge"),
        {"type": "user", "isMeta": True, "message": {"content": "Base directory for this skill:"}},
        claude_call("Read", file_path="/s/kiln/SKILL.md"),
        claude_call("Edit", file_path="/s/kiln/SKILL.md"),
        claude_call("mcp__agent-toolkit__read_skill", id="loom"),
        claude_call("mcp__agent-toolkit__read_skill", id="loom", offset=20_000),
        {"type": "user", "message": {"content": [{"type": "tool_result", "content": LINE}]}},
        {"type": "user", "message": {"content": "<command-name>/loom</command-name>"}},
        {"type": "system", "subtype": "compact_boundary"},
        {"type": "attachment", "attachment": {"type": "invoked_skills", "skills": [{"name": "a"}]}},
    ) == [
        ("prompt", ""),
        ("listing", "loom"),
        ("suggested", "kiln"),
        ("loaded", "crafts:forge"),
        ("loaded", "/s/kiln/SKILL.md"),
        ("loaded", "loom"),
        ("typed", "loom"),
        ("compacted", ""),
        ("restored", "a"),
    ]


def test_codex():
    command = json.dumps({"cmd": "sed -n 1,200p /s/kiln/SKILL.md"})
    call = {"type": "function_call", "name": "exec_command", "arguments": command}
    mention = "<skill>\n<name>loom</name>\n<path>/s/loom/SKILL.md</path>\nWeave.</skill>"
    assert events(
        "codex",
        codex_message("user", "<environment_context/>", "environments.environment_context"),
        codex_message("user", "fire pottery", "user.text"),
        codex_message("developer", LINE, "hooks.additional_context"),
        {"type": "response_item", "payload": call},
        codex_message("user", mention, "skills.selected_skill_instructions"),
        {"type": "compacted", "payload": {}},
    ) == [
        ("prompt", ""),
        ("suggested", "kiln"),
        ("loaded", "/s/kiln/SKILL.md"),
        ("typed", "loom"),
        ("compacted", ""),
    ]


def test_gemini_counts_a_row_once_however_often_it_is_saved():
    call = {"name": "activate_skill", "args": {"name": "kiln"}}
    refused = {"name": "activate_skill", "args": {"name": "loom"}, "status": "error"}
    reply = {"id": "3", "type": "gemini", "toolCalls": [call, refused]}
    parts = [{"text": "fire pottery"}, {"text": f"<hook_context>{LINE}</hook_context>"}]
    assert events(
        "gemini",
        {"id": "1", "type": "user", "content": [{"text": "<session_context>"}]},
        {"id": "2", "type": "user", "content": parts},
        reply,
        reply,
        {"id": "4", "type": "user", "content": [{"functionResponse": {}}]},
        {"id": "5", "type": "user", "content": [{"text": "<state_snapshot>"}]},
    ) == [("prompt", ""), ("suggested", "kiln"), ("loaded", "kiln"), ("compacted", "")]


def test_copilot():
    call = {"toolName": "skill", "arguments": {"skill": "kiln"}}
    assert events(
        "copilot",
        {"type": "hook.end", "data": {"output": {"additionalContext": LINE}}},
        {"type": "user.message", "data": {"content": "fire pottery"}},
        {"type": "tool.execution_start", "data": call},
        {"type": "session.compaction_complete", "data": {}},
    ) == [("suggested", "kiln"), ("prompt", ""), ("loaded", "kiln"), ("compacted", "")]


def test_an_event_has_its_rows_time():
    row = claude_call("Skill", skill="kiln") | {"timestamp": "2027-01-01T00:00:00Z"}
    (event,) = host_named("claude").events([json.dumps(row).encode()])
    assert event.time == "2027-01-01T00:00:00Z"


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        (
            "cat '/my skills/a/SKILL.md' && head /b/SKILL.md",
            ["/my skills/a/SKILL.md", "/b/SKILL.md"],
        ),
        ("git add a/SKILL.md", []),
        ("cat > a/SKILL.md", []),
        ("sed -i s/a/b/ a/SKILL.md", []),
    ],
)
def test_only_a_command_that_prints_a_skill_loads_it(command, paths):
    assert [event.path for event in loads_in_command(command)] == paths


KEYS = "type message content payload role data attachment toolCalls name input id names skills"
WORDS = "user assistant gemini response_item message tool_use Skill attachment skill_listing"
VALUES = st.recursive(
    st.sampled_from([None, 1, *WORDS.split()]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5)
    ),
)


@given(st.sampled_from(HOST_NAMES), VALUES)
def test_an_odd_row_is_skipped(agent, row):
    for kind, name in events(agent, row, b'{"type": "user", "cut', b'\xff"user"'):
        assert isinstance(kind, str)
        assert isinstance(name, str)


def test_transcripts_are_found_in_the_profile_in_use(home, monkeypatch):
    write(home / ".claude/projects/p/other.jsonl", "")
    files = [home / "work/projects/p/s.jsonl", home / "work/projects/p/s/subagents/agent-1.jsonl"]
    for file in files:
        write(file, "")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert host_named("claude").transcripts() == list(map(str, files))
