"""The user's own folders and settings. A catalog has no say in any of these."""

import os
import sys
from typing import NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Json
from agent_toolkit.system.files import read_text, replace_files


class UserSettings(NamedTuple):
    catalog: str = ""
    model: str = ""
    model_url: str = "http://localhost:11434/v1"
    model_timeout: float = 20.0
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    log: str = ""


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)


# platformdirs would do this, but importing it takes as long as a whole route.
def cache_folder() -> str:
    native = {"win32": home("AppData", "Local"), "darwin": home("Library", "Caches")}
    base = os.environ.get("XDG_CACHE_HOME") or native.get(sys.platform, home(".cache"))
    return os.path.join(os.path.abspath(base), "agent-toolkit")


def data_folder() -> str:
    """What the user would miss if it were lost: sources, examples, the record of parked skills."""
    native = {"win32": home("AppData", "Roaming"), "darwin": home("Library", "Application Support")}
    base = os.environ.get("XDG_DATA_HOME") or native.get(sys.platform, home(".local", "share"))
    return os.path.join(home(base), "agent-toolkit")


def config_folder(program: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or home(".config"), program)


def settings_file() -> str:
    return os.path.join(config_folder("agent-toolkit"), "settings.json")


def load_user_settings() -> UserSettings:
    """The settings file, overridden by TOOLKIT_MODEL, TOOLKIT_LOG and so on."""
    values = _stored()
    for key in UserSettings._fields:
        if value := os.environ.get(f"TOOLKIT_{key.upper()}"):
            values[key] = value
    if "model_timeout" in values:
        values["model_timeout"] = _seconds(values["model_timeout"])
    return UserSettings(**values)


def save_user_setting(key: str, value: str) -> None:
    import json

    text = json.dumps(_stored() | {key: value}, indent=2) + "\n"
    replace_files({os.path.realpath(settings_file()): text.encode()})


def _seconds(value: str) -> float:
    try:
        if 0 < float(value) <= 3600:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise ToolkitError(f"model_timeout is {value!r}; give a number of seconds up to 3600")


def _stored() -> Json:
    path = settings_file()
    if not os.path.isfile(path):
        return {}
    import json  # Most routes print plain text and have no settings to read.

    try:
        values = json.loads(read_text(path).strip() or "{}")
    except json.JSONDecodeError as error:
        raise ToolkitError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    if not isinstance(values, dict):
        raise ToolkitError(f"{path}:1: expected a JSON object")
    for key, value in values.items():
        if key not in UserSettings._fields:
            known = ", ".join(UserSettings._fields)
            raise ToolkitError(f"{path}: unknown key `{key}`; the keys are {known}")
        if key != "model_timeout" and not isinstance(value, str):
            raise ToolkitError(f"{path}: `{key}` must be text")
    return values
