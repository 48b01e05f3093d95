import json
import os
import shutil
import tomllib

import pytest
from helpers import SCRIPTS, TOOLKIT, assert_one_line_error, decide, run, toolkit, write

from agent_toolkit.system import jsonc

SERVER_FILES = {
    "claude": (".claude.json", ["mcpServers"]),
    "codex": (".codex/config.toml", ["mcp_servers"]),
    "gemini": (".gemini/settings.json", ["mcpServers"]),
    "cursor": (".cursor/mcp.json", ["mcpServers"]),
    "zcode": (".zcode/cli/config.json", ["mcp", "servers"]),
}


def setup(agent, *arguments):
    """Without the agents' own commands, even where they are installed."""
    return toolkit("setup", agent, *arguments, env={"PATH": SCRIPTS})


def server_of(home, agent):
    file, keys = SERVER_FILES[agent]
    return jsonc.table(jsonc.peek(str(home / file)), *keys, "agent-toolkit")


def contents(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


@pytest.mark.parametrize("agent", SERVER_FILES)
def test_printing_changes_nothing_and_writing_is_repeatable(catalog, home, agent):
    assert TOOLKIT in setup(agent).stdout
    assert contents(home) == {}
    assert setup(agent, "--write").returncode == 0
    server = server_of(home, agent)
    assert (server["command"], server["args"]) == (TOOLKIT, ["serve", "-C", str(catalog)])
    once = contents(home)
    assert "Updated" not in setup(agent, "--write").stdout
    assert contents(home) == once
    assert decide("postgres", cwd=home)["choice"]["id"] == "tune-sql"


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_with_the_agents_own_command(catalog, home, agent):
    if not shutil.which(agent) or not os.environ.get("LIVE_AGENTS"):
        pytest.skip(f"opt-in; set LIVE_AGENTS=1 with {agent} on the PATH")
    assert toolkit("setup", agent, "--write").returncode == 0
    assert TOOLKIT in run(agent, "mcp", "get", "agent-toolkit").stdout
    assert "Updated" not in toolkit("setup", agent, "--write").stdout


def test_the_written_hook_runs_from_a_folder_with_an_odd_name(catalog, home):
    odd = catalog.rename(catalog.parent / "it's $(odd)")
    setup("claude", "--write", "-C", odd)
    toolkit("build-index", "-C", odd)
    [group] = json.loads((home / ".claude/settings.json").read_text())["hooks"]["UserPromptSubmit"]
    result = run("sh", "-c", group["hooks"][0]["command"], stdin='{"prompt": "docker"}')
    assert "dockerize" in result.stdout


def test_comments_other_settings_and_links_are_kept(catalog, home, tmp_path):
    before = """// mine
{
  "theme": "dark", // why
  "hooks": {"BeforeAgent": [{"hooks": [{"command": "other"}]} /* first */ ]},
  "mcpServers": {"x": {"env": {"K": "${K}"}}} // last
}
""".replace("\n", "\r\n")
    real = write(tmp_path / "dotfiles.json", before)
    (home / ".gemini").mkdir()
    os.symlink(real, home / ".gemini/settings.json")
    setup("gemini", "--write")
    setup("gemini", "--write", "-C", tmp_path)
    after = real.read_bytes().decode()
    assert all(
        kept in after for kept in ("// mine\r\n", "// why", "/* first */", "// last", "${K}")
    )
    other, ours = (group["hooks"][0] for group in jsonc.loads(after)["hooks"]["BeforeAgent"])
    assert (other, ours["timeout"]) == ({"command": "other"}, 10_000)
    assert f"-C {tmp_path} " in ours["command"]
    assert (home / ".gemini/settings.json.toolkit-backup").read_bytes().decode() == before


def test_toml_keeps_its_comments_and_the_users_options(catalog, home):
    before = (
        '# mine\nmodel = "m"\n[mcp_servers.agent-toolkit]\ncommand = "old"\nenabled = true # on\n'
    )
    file = write(home / ".codex/config.toml", before)
    setup("codex", "--write")
    assert file.read_text().startswith('# mine\nmodel = "m"\n')
    assert "enabled = true # on" in file.read_text()
    assert tomllib.loads(file.read_text())["mcp_servers"]["agent-toolkit"]["command"] == TOOLKIT


@pytest.mark.parametrize("text", ["{broken", '{"mcpServers": []}', "[]"])
def test_an_unreadable_file_is_left_alone(catalog, home, text):
    file = write(home / ".claude.json", text)
    assert_one_line_error(setup("claude", "--write"), ".claude.json", "nothing was changed")
    assert contents(home) == {file: text.encode()}
