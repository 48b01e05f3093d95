import json
import os
import shutil
import subprocess
import tomllib

import pytest
from helpers import (
    PROJECT,
    SCRIPTS,
    TOOLKIT,
    assert_one_line_error,
    decide,
    install_plugin,
    run,
    skill,
    toolkit,
    write,
)

from agent_toolkit.hosts.registry import HOST_NAMES, host_named
from agent_toolkit.integrations.setup import wiring
from agent_toolkit.integrations.setup.access import library_folders
from agent_toolkit.library.sources import Source, save_sources
from agent_toolkit.system import jsonc
from agent_toolkit.system.user import settings_file

# The files that version 0.1 wrote into an empty home, for each of its five agents.
RELEASED = json.loads((PROJECT / "tests/data/setup-0.1.json").read_text())
RELEASED_AGENTS = ["claude", "codex", "gemini", "cursor", "zcode"]
TASK = json.dumps({"prompt": "speed up this slow postgres query with an index"})


def setup(*arguments, **options):
    """Without the agents' own commands, even where they are installed."""
    return toolkit("setup", *arguments, env={"PATH": SCRIPTS}, **options)


def contents(home):
    files = [path for path in home.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files if home / "cache" not in path.parents}


def read(file):
    return jsonc.peek(str(file))


def hooks_of(home):
    groups = read(home / ".claude/settings.json")["hooks"]["UserPromptSubmit"]
    return [handler["command"] for group in groups for handler in group["hooks"]]


def with_hooks(home, *commands):
    handlers = [{"type": "command", "command": command} for command in commands]
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": handlers}]}}
    return write(home / ".claude/settings.json", settings)


def as_released(home, catalog, program=TOOLKIT):
    for name, text in RELEASED.items():
        write(home / name, text.replace("PROGRAM", program).replace("CATALOG", str(catalog)))


@pytest.mark.parametrize("agent", HOST_NAMES)
def test_printing_changes_nothing_and_writing_is_repeatable_and_reversible(catalog, home, agent):
    assert TOOLKIT in setup(agent).stdout
    assert contents(home) == {}
    assert setup(agent, "--write").returncode == 0
    once = contents(home)
    assert not any(b'"-C"' in text or b" -C " in text for text in once.values())
    assert "Updated" not in setup(agent, "--write").stdout
    assert contents(home) == once
    assert decide("postgres", cwd=home)["choice"]["id"] == "tune-sql"
    assert setup(agent, "--remove").returncode == 0
    assert contents(home) == {}


def test_with_no_agent_named_those_installed_are_covered(catalog, home):
    assert_one_line_error(setup("--write"), "no agent", "claude")
    (home / ".gemini").mkdir()
    (home / ".copilot").mkdir()
    write(home / ".cursor/mcp.json", "{broken")
    result = setup("--write")
    assert result.returncode == 2
    assert "mcp.json:1" in result.stderr
    wired = [name for name in HOST_NAMES if wiring.is_wired(host_named(name))]
    assert wired == ["gemini", "copilot"]


def test_json_keeps_the_released_keys(catalog, home):
    report = json.loads(setup("codex", "--write", "--json").stdout)
    assert (report["agent"], report["catalog"]) == ("codex", str(catalog))
    hook, server = report["edits"]
    assert json.loads(hook["settings"]) == read(hook["file"])
    assert tomllib.loads(server["settings"]) == read(server["file"])
    assert report["done"] == [f"Updated {hook['file']}", f"Updated {server['file']}"]


def test_the_written_hook_covers_catalog_and_personal_skills(catalog, home):
    skill(home / ".claude/skills/rotate-logs", "Rotates log files with logrotate.")
    odd = catalog.rename(catalog.parent / "it's $(odd)")
    setup("claude", "--write", "-C", odd, cwd=home)
    [line] = hooks_of(home)
    assert "tune-sql" in run("sh", "-c", line, stdin=TASK, cwd=home).stdout
    task = json.dumps({"prompt": "rotate the log files with logrotate"})
    assert "rotate-logs" in run("sh", "-c", line, stdin=task, cwd=home).stdout


def test_only_the_folders_with_skills_are_granted_and_they_are_shown(catalog, home):
    write(catalog / ".env", "SECRET=1")
    shown = setup("claude", "--write").stdout
    rules = read(home / ".claude/settings.json")["permissions"]["allow"]
    assert all(rule in shown for rule in rules)
    assert [rule for rule in rules if not rule.startswith("mcp__agent-toolkit__")] == [
        f"Read(/{home}/.local/share/agent-toolkit/sources/**)",
        f"Read(/{catalog}/library/**)",
        f"Read(/{catalog}/plugins/**)",
    ]


@pytest.mark.parametrize(
    ("skills", "granted"),
    [
        ([], []),
        ([".claude/skills/sew"], [".claude/skills"]),
        ([f"{top}/sew" for top in "abcdef"], list("abcdef")),
        (list("abcdef"), [""]),
    ],
)
def test_a_whole_folder_is_granted_only_if_it_is_one_of_skills(root, skills, granted):
    write(root / ".claude/settings.local.json", {})
    for folder in skills:
        skill(root / folder)
    assert library_folders(str(root))[1:] == [str(root / folder) for folder in granted]


def test_permissions_follow_the_library(catalog, home, tmp_path):
    def rules():
        return read(home / ".claude/settings.json")["permissions"]["allow"]

    skill(tmp_path / "mine/skills/sew")
    save_sources([Source("mine", str(tmp_path / "mine"))])
    assert wiring.refresh_permissions() == []
    save_sources([])
    setup("claude", "--write")
    before = rules()
    save_sources([Source("mine", str(tmp_path / "mine"))])
    [line] = wiring.refresh_permissions()
    assert rules() == [*before, f"Read(/{tmp_path}/mine/skills/**)"]
    assert rules()[-1] in line
    save_sources([])
    wiring.refresh_permissions()
    assert rules() == before


def test_a_rule_that_the_user_had_stays(catalog, home):
    file = write(
        home / ".claude/settings.json", {"permissions": {"allow": ["mcp__agent-toolkit__route"]}}
    )
    before = contents(home)
    setup("claude", "--write")
    assert file.read_text().count("__route") == 1
    setup("--remove")
    assert contents(home) == before


@pytest.mark.parametrize(
    "command",
    [
        "/opt/other/toolkit hook scan --strict",
        "/opt/other/toolkit hook",
        "toolkit hook scan || true",
        "echo the toolkit hook must pass",
        "my-toolkit hook || true",
    ],
)
def test_other_peoples_hooks_stay(home, command):
    file = with_hooks(home, command)
    before = file.read_bytes()
    setup("claude", "--write")
    assert hooks_of(home) == [command, f"{TOOLKIT} hook --agent claude || true"]
    setup("claude", "--remove")
    assert file.read_bytes() == before


def test_another_program_named_toolkit_is_not_ours(home, tmp_path):
    command = f"{write(tmp_path / 'toolkit', '#!/bin/sh')} hook || true"
    with_hooks(home, command)
    setup("claude", "--remove")
    assert hooks_of(home) == [command]


@pytest.mark.parametrize(
    "command",
    [
        "scan-secrets && toolkit hook",
        "timeout 5 toolkit hook --agent claude",
        "/usr/bin/uv run --project ~/kit toolkit hook || true",
    ],
)
def test_our_hook_inside_a_command_of_the_users_is_neither_doubled_nor_removed(home, command):
    with_hooks(home, command)
    for flag in ("--write", "--remove"):
        assert "command of your own" in setup("claude", flag).stdout
        assert hooks_of(home) == [command]


def test_an_old_installation_is_replaced_and_the_users_additions_stay(home, tmp_path):
    with_hooks(home, "other", "TOOLKIT_LOG=~/log '/old bin/toolkit' hook 2>>~/errors || true")
    server = {"command": "/old/toolkit", "args": ["serve", "--semantic", "-C", "/x"], "env": {}}
    write(home / ".claude.json", {"mcpServers": {"agent-toolkit": server}})
    assert "-C /x" in setup("claude", "--write").stdout
    ours = f"TOOLKIT_LOG=~/log {TOOLKIT} hook --agent claude 2>>~/errors || true"
    assert hooks_of(home) == ["other", ours]
    updated = read(home / ".claude.json")["mcpServers"]["agent-toolkit"]
    assert updated == server | {"command": TOOLKIT, "type": "stdio"}
    setup("claude", "--remove")
    assert hooks_of(home) == ["other"]


def test_a_catalog_that_the_user_pins_after_setup_stays(catalog, home):
    setup("cursor", "--write")
    file = home / ".cursor/mcp.json"
    file.write_text(file.read_text().replace('"serve"', f'"serve", "-C", "{catalog}"'))
    before = file.read_text()
    setup("cursor", "--write")
    assert file.read_text() == before


def test_a_server_of_the_users_under_our_name_stays(home):
    server = {"command": "uvx", "args": ["--from", ".", "toolkit", "serve"]}
    file = write(home / ".gemini/settings.json", {"mcpServers": {"agent-toolkit": server}})
    for flag in ("--write", "--remove"):
        setup("gemini", flag)
        assert read(file)["mcpServers"] == {"agent-toolkit": server}


def test_with_our_plugin_no_second_hook_is_added(catalog, home):
    install_plugin(home, "agent-toolkit")
    assert "plugin" in setup("claude", "--write").stdout
    assert "hooks" not in read(home / ".claude/settings.json")


@pytest.mark.parametrize("program", [TOOLKIT, "/gone/bin/toolkit"])
def test_what_the_release_wrote_is_removed(catalog, home, program):
    as_released(home, catalog, program)
    assert setup("--remove").returncode == 0
    assert contents(home) == {}


def test_what_the_release_wrote_is_upgraded(catalog, home):
    for agent in RELEASED_AGENTS:
        setup(agent, "--write")
    fresh = {name: read(home / name) for name in RELEASED}
    shutil.rmtree(home / ".local")
    as_released(home, catalog)
    assert setup("--write", cwd=home).returncode == 0
    assert {name: read(home / name) for name in RELEASED} == fresh
    setup("--remove")
    assert contents(home) == {}


def test_the_default_catalog_goes_with_the_last_agent(catalog, home, tmp_path):
    write(settings_file(), {"catalog": "/mine", "model": "m"})
    setup("cursor", "--write", "-C", tmp_path)
    assert f"takes the place of {tmp_path};" in setup("gemini", "--write").stdout
    setup("gemini", "--remove")
    assert read(settings_file())["catalog"] == str(catalog)
    setup("cursor", "--remove")
    assert read(settings_file()) == {"catalog": "/mine", "model": "m"}


def test_the_server_is_found_after_the_agent_gains_a_second_settings_file(home):
    setup("opencode", "--write")
    file = write(home / ".config/opencode/opencode.jsonc", "{}")
    setup("--remove")
    assert list(contents(home)) == [file]


def test_the_switch_for_all_hooks_is_the_users(home):
    file = write(home / ".zcode/cli/config.json", {"hooks": {"enabled": False}})
    assert "hooks.enabled" in setup("zcode", "--write").stdout
    assert read(file)["hooks"]["enabled"] is False
    setup("--remove")
    file.unlink()
    setup("zcode", "--write")
    settings = read(file)
    settings["hooks"]["events"]["Stop"] = [{"hooks": [{"command": "later"}]}]
    write(file, settings)
    setup("--remove")
    assert read(file)["hooks"]["enabled"] is True


def test_links_line_ends_and_modes_are_kept_with_one_private_backup(catalog, home, tmp_path):
    before = '\ufeff// mine\r\n{\r\n\t"theme": "dark" // why\r\n}\r\n'.encode()
    real = write(tmp_path / "dotfiles.json", before)
    real.chmod(0o640)
    (home / ".gemini").mkdir()
    os.symlink(real, home / ".gemini/settings.json")
    setup("gemini", "--write")
    after = real.read_bytes()
    assert b'\r\n\t"hooks": {\r\n\t\t"BeforeAgent"' in after
    assert after.count(b"\n") == after.count(b"\r\n")
    real.write_bytes(after.replace(TOOLKIT.encode(), b"/gone/toolkit"))
    setup("gemini", "--write")
    [backup] = (home / ".gemini").glob("*backup*")
    assert (backup.read_bytes(), backup.stat().st_mode & 0o777) == (before, 0o600)
    setup("gemini", "--remove")
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (before, 0o640)
    assert (home / ".gemini/settings.json").is_symlink()


@pytest.mark.parametrize("text", ["", "\n", "{}", "{ }\n"])
def test_an_empty_file_comes_back_as_it_was(home, text):
    file = write(home / ".gemini/settings.json", text)
    setup("gemini", "--write")
    setup("gemini", "--remove")
    assert contents(home) == {file: text.encode()}


def test_a_read_only_file_is_left_alone(home):
    file = write(home / ".claude/settings.json", "{}")
    file.chmod(0o444)
    assert_one_line_error(setup("claude", "--write"), "read-only", "nothing was changed")
    assert contents(home) == {file: b"{}"}


@pytest.mark.parametrize("text", [b"{broken", b'{"mcpServers": []}', b"[]", b'{"caf\xe9": 1}'])
def test_an_unreadable_file_is_left_alone(catalog, home, text):
    file = write(home / ".claude.json", text)
    assert_one_line_error(setup("claude", "--write"), ".claude.json", "nothing was changed")
    assert contents(home) == {file: text}


def test_a_catalog_whose_name_is_not_utf8_is_refused(home, tmp_path):
    folder = os.fsdecode(bytes(tmp_path) + b"/caf\xe9")
    os.mkdir(folder)
    command = [TOOLKIT, "setup", "cursor", "--write", "-C", folder]
    result = subprocess.run(command, capture_output=True)
    assert (result.returncode, b"not UTF-8" in result.stderr) == (2, True)
    assert contents(home) == {}
