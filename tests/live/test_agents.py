"""The real agents, headless and at their default permissions, after `toolkit setup --write`."""

import json
import os
import random
import re
import shlex
from pathlib import Path

import pytest
from helpers import PROJECT, commit_all, skill, toolkit, write
from live.real_agents import ask, needs
from live.stand_in import StandIn, ToolCall

WITH_HOOK = ["claude", "codex", "gemini", "copilot"]
TASK = "log files fill the disk, set up logrotate"
BODY, BUNDLED = "Rotate before midnight.", "Keep fourteen archives."
ADVICE = re.compile(r"agent-toolkit suggests the skill .*? If it fits, (.*)")

READ = {
    "claude": lambda file: ToolCall("Read", {"file_path": file}),
    "codex": lambda file: ToolCall("exec_command", {"cmd": f"cat {shlex.quote(file)}"}),
    "gemini": lambda file: ToolCall("read_file", {"file_path": file}),
    "copilot": lambda file: ToolCall("view", {"path": file}),
}
INVOKE = {
    "claude": lambda name: ToolCall("Skill", {"skill": name}),
    "copilot": lambda name: ToolCall("skill", {"skill": name}),
}


def rotate_logs(folder):
    description = "Rotates and compresses log files with logrotate. Use when logs fill the disk."
    skill(folder / "rotate-logs", description, f"{BODY} See references/keep.md.")
    write(folder / "rotate-logs/references/keep.md", BUNDLED)


def other_skills(folder):
    for source in sorted(PROJECT.glob("library/*/*/SKILL.md"))[:12]:
        write(folder / source.parent.name / "SKILL.md", source.read_bytes())


def calling(*calls):
    """A model that makes these calls, one a turn."""
    waiting = list(calls)
    return lambda request: waiting.pop(0) if waiting and request.tools else "Done."


def obedient(agent):
    """A model that knows only what the hook says: it loads the skill, then its bundled file."""
    waiting = None

    def model(request):
        nonlocal waiting
        if waiting is None and request.tools and (advice := ADVICE.search(request.text)):
            waiting = calls_for(agent, advice[1].removesuffix("</hook_context>"))
        return waiting.pop(0) if waiting and request.tools else "Done."

    return model


def calls_for(agent, advice):
    if tool := re.match(r'call the tool (\S+) with id "(.*)"', advice):
        file = {"id": tool[2], "file": "references/keep.md"}
        return [ToolCall(tool[1], {"id": tool[2]}), ToolCall(f"{tool[1]}_file", file)]
    if path := re.match(r"read (.*/)SKILL\.md", advice):
        return [READ[agent](path[1] + "SKILL.md"), READ[agent](path[1] + "references/keep.md")]
    return [INVOKE[agent](re.match(r"\w+ the skill (\S+)", advice)[1])]


def converse(agent, home, model, prompt=TASK):
    """All that the model was told in the end."""
    with StandIn(model) as stand_in:
        ask(agent, prompt, home, stand_in.url)
    return [request for request in stand_in.requests if request.tools][-1].text


def succeed(*arguments, **options):
    result = toolkit(*arguments, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("agent", WITH_HOOK)
def test_a_library_skill_and_its_bundled_file_reach_the_model(home, tmp_path, agent):
    needs(agent)
    catalog = tmp_path / "my [skills] (it's)"
    rotate_logs(catalog / "library")
    other_skills(catalog / "library")
    succeed("setup", agent, "--write", cwd=catalog)
    told = converse(agent, home, obedient(agent))
    assert BODY in told
    assert BUNDLED in told
    succeed("setup", agent, "--remove")
    assert "agent-toolkit suggests" not in converse(agent, home, obedient(agent))


@pytest.mark.parametrize("agent", ["claude", "gemini", "copilot"])
def test_setup_grants_nothing_beside_the_skills(home, root, agent):
    needs(agent)
    rotate_logs(root / "library")
    secret = write(root / "notes.txt", "Nobody reads this.")
    succeed("setup", agent, "--write", cwd=root)
    assert "Nobody reads" not in converse(agent, home, calling(READ[agent](str(secret))))


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_server_answers_where_the_hook_gives_paths(home, root, agent):
    needs(agent)
    rotate_logs(root / "library")
    succeed("setup", agent, "--write", cwd=root)
    calls = {
        "claude": ToolCall("mcp__agent-toolkit__read_skill", {"id": "rotate-logs"}),
        "codex": ToolCall("read_skill", {"id": "rotate-logs"}, "mcp__agent_toolkit"),
    }
    follow = calling(calls[agent])
    pauses = calling(*[ToolCall("exec_command", {"cmd": "sleep 1"})] * 20)

    def model(request):
        if agent == "codex" and "read_skill" not in request.tools:
            return pauses(request)  # It does not hold its first request back for a server.
        return follow(request)

    assert BODY in converse(agent, home, model, "hello")


def test_opencode_loads_a_skill_through_the_server(home, root):
    needs("opencode")
    rotate_logs(root / "library")
    other_skills(root / "library")
    succeed("setup", "opencode", "--write", cwd=root)
    model = calling(
        ToolCall("agent-toolkit_route", {"task": TASK}),
        *calls_for("opencode", 'call the tool agent-toolkit_read_skill with id "rotate-logs"'),
    )
    told = converse("opencode", home, model)
    assert all(text in told for text in ("first-match", BODY, BUNDLED))


@pytest.mark.parametrize("order", ["add first", "setup first", "a folder after setup"])
def test_two_commands_give_a_newcomer_a_routed_library(home, tmp_path, order):
    needs("claude")
    rotate_logs(tmp_path / "powers/skills")
    other_skills(tmp_path / "powers/skills")
    commit_all(tmp_path / "powers")
    source = tmp_path / "powers" if "folder" in order else (tmp_path / "powers").as_uri()
    commands = [("add", source), ("setup", "--write")]
    for command in commands if order == "add first" else reversed(commands):
        succeed(*command)
    told = converse("claude", home, obedient("claude"))
    assert BODY in told
    assert BUNDLED in told


@pytest.mark.parametrize("agent", WITH_HOOK)
def test_a_personal_skill_loads_before_and_after_it_is_parked(home, agent):
    needs(agent)
    rotate_logs(home / ".agents/skills")
    other_skills(home / ".agents/skills")
    if agent == "claude":  # As installers do it.
        (home / ".claude/skills").mkdir(parents=True)
        for folder in (home / ".agents/skills").iterdir():
            os.symlink(folder, home / ".claude/skills" / folder.name)
    succeed("setup", agent, "--write")
    assert BODY in converse(agent, home, obedient(agent))
    succeed("park", "rotate-logs", "--agent", agent)
    assert "rotate-logs" not in converse(agent, home, calling(), "hello")
    told = converse(agent, home, obedient(agent))
    assert BODY in told
    assert BUNDLED in told
    succeed("park", "--undo")
    assert "rotate-logs" in converse(agent, home, calling(), "hello")


def test_parking_the_unused_shrinks_the_request(home):
    needs("claude")
    words = (PROJECT / "README.md").read_text().split()
    words = [word for word in words if word.isascii() and word.isalpha()]
    generator = random.Random(0)
    descriptions = {f"task-{n}": " ".join(generator.choices(words, k=50)) for n in range(159)}
    for name, description in descriptions.items():
        skill(home / ".claude/skills" / name, description)
    rotate_logs(home / ".claude/skills")
    succeed("setup", "claude", "--write")
    used = list(descriptions)[::11]
    before = converse("claude", home, calling(), "hello")
    converse("claude", home, calling(*map(INVOKE["claude"], used)), "hello")
    settings = (home / ".claude/settings.json").read_bytes()

    succeed("park", "--unused", stdin="y\n")
    after = converse("claude", home, calling(), "hello")
    ours = re.compile(r"(?m)^- (?:task-\d+|rotate-logs)\b.*")
    assert len("".join(ours.findall(after))) < 0.3 * len("".join(ours.findall(before)))
    assert [name for name in descriptions if descriptions[name] in after] == used
    assert BODY in converse("claude", home, obedient("claude"))
    succeed("park", "--undo")
    assert (home / ".claude/settings.json").read_bytes() == settings


@pytest.mark.parametrize("agent", WITH_HOOK)
def test_stats_count_what_the_agent_saved(home, root, agent):
    needs(agent)
    rotate_logs(root / "library")
    other_skills(root / "library")
    own = skill(Path(home, f".{agent}/skills/sew-buttons"), "Sews a button onto a shirt.")
    succeed("setup", agent, "--write", cwd=root)
    converse(agent, home, obedient(agent))
    converse(agent, home, calling())
    # Codex has no tool for skills, and Gemini CLI offers none when headless.
    unasked = {
        "codex": READ["codex"](str(own)),
        "gemini": ToolCall("mcp_agent-toolkit_read_skill", {"id": "sew-buttons"}),
    }
    call = unasked.get(agent) or INVOKE[agent]("sew-buttons")
    converse(agent, home, calling(call), "hello")
    typed = {"claude": "/sew-buttons now", "codex": "$sew-buttons now"}.get(agent)
    if typed:
        converse(agent, home, calling(), typed)

    report = json.loads(succeed("stats", "--json"))
    keys = ("suggested", "loaded_after_suggestion", "loaded_alone", "typed")
    counts = {row["id"]: [row[key] for key in keys] for row in report["skills"]}
    assert counts == {"rotate-logs": [2, 1, 0, 0], "sew-buttons": [0, 0, 1, int(bool(typed))]}
    [history] = report["agents"]
    assert (history["agent"], history["conversations"]) == (agent, 3 + bool(typed))
