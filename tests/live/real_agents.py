"""Run the real agents headless, in a scratch home, with the stand-in as their model.

Nothing here grants a permission. It turns telemetry and updates off, and takes the one step that
a person takes by hand: trusting the project in Gemini CLI, and the hook in Codex.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

KEY = "stand-in"


def needs(agent):
    if not os.environ.get("LIVE_AGENTS"):
        pytest.skip("opt-in; set LIVE_AGENTS=1 with the agents on the PATH")
    assert shutil.which(agent), f"{agent} is not on the PATH"


def prepare(agent, home, url):
    """Write what the agent needs to reach the stand-in, and return its environment."""
    # Copilot CLI may read all of the temporary folder, where the scratch home lies.
    (home / "tmp").mkdir(exist_ok=True)
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "TMPDIR": str(home / "tmp")}
    environment |= {name: value for name, value in os.environ.items() if name.startswith("XDG_")}
    environment |= {"NO_PROXY": "127.0.0.1", "DO_NOT_TRACK": "1"}
    return environment | _PREPARE[agent](home, url)


def ask(agent, prompt, home, url, *options, cwd=None):
    """One headless conversation."""
    commands = {
        "claude": ["claude", "-p", prompt],
        "codex": ["codex", "exec", "--skip-git-repo-check", prompt],
        "gemini": ["gemini", "-m", "gemini-2.5-pro", "-p", prompt],
        "copilot": ["copilot", "-p", prompt],
        "opencode": ["opencode", "run", prompt],
    }
    command = [*commands[agent], *options]
    if agent == "codex":
        command.append("--dangerously-bypass-hook-trust")  # Stands for `/hooks`.
    result = subprocess.run(
        command,
        cwd=cwd,
        env=prepare(agent, home, url),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def _claude(home, url):
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
    }


def _codex(home, url):
    file = home / ".codex/config.toml"
    file.parent.mkdir(exist_ok=True)
    present = file.read_text() if file.exists() else ""
    if "model_providers.stand-in" in present:
        file.write_text(re.sub(r"http://127\.0\.0\.1:\d+", url, present))
        return {}
    provider = f'{{ name = "stand-in", base_url = "{url}/v1", wire_api = "responses" }}'
    lines = [
        'model = "stand-in"',
        'model_provider = "stand-in"',
        f"model_providers.stand-in = {provider}",
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "feedback.enabled = false",
        "features.plugins = false",  # It would fetch their catalog.
    ]
    file.write_text("\n".join([*lines, present]))
    return {}


def _gemini(home, url):
    _merge(
        home / ".gemini/settings.json",
        security={"auth": {"selectedType": "gemini-api-key"}},
        privacy={"usageStatisticsEnabled": False},
        telemetry={"enabled": False},
        general={"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    )
    return {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": KEY,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }


def _copilot(home, url):
    return {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "stand-in",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }


def _opencode(home, url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"stand-in": {}},
    }
    settings = {"provider": {"local": provider}, "model": "local/stand-in", "share": "disabled"}
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",  # It installs its plugin kit on the first start.
    }


def _merge(file: Path, **settings):
    file.parent.mkdir(parents=True, exist_ok=True)
    present = json.loads(file.read_text()) if file.exists() else {}
    if present != present | settings:
        file.write_text(json.dumps(present | settings, indent=2))


_PREPARE = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "copilot": _copilot,
    "opencode": _opencode,
}
