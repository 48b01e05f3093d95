"""Where each coding agent keeps its settings and skills."""

import os

from agent_toolkit.system.user import config_folder, home

HOSTS = ("claude", "codex", "gemini", "cursor", "zcode", "opencode")
PROJECT_SKILL_FOLDERS = tuple(
    os.path.join(folder, "skills")
    for folder in (".claude", ".agents", ".cursor", ".gemini", ".github", ".opencode", ".zcode")
)


def host_folder(host: str, *parts: str) -> str:
    moved = {
        "claude": os.environ.get("CLAUDE_CONFIG_DIR"),
        "codex": os.environ.get("CODEX_HOME"),
        "gemini": os.path.join(os.environ.get("GEMINI_CLI_HOME") or home(), ".gemini"),
        "opencode": config_folder("opencode"),
    }
    return os.path.join(moved.get(host) or home(f".{host}"), *parts)


def server_settings_file(host: str) -> str:
    """The file that declares the user's MCP servers."""
    if host == "claude":
        return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or home(), ".claude.json")
    names = {
        "codex": ["config.toml"],
        "gemini": ["settings.json"],
        "cursor": ["mcp.json"],
        "zcode": ["cli", "config.json"],
        "opencode": ["opencode.json"],
    }
    return host_folder(host, *names[host])


def skill_folders(host: str | None = None) -> list[str]:
    """The user's skill folders that one agent reads, or that any does."""
    own = [host_folder(each, "skills") for each in ([host] if host else HOSTS)]
    return own if host == "claude" else [*own, home(".agents", "skills")]
