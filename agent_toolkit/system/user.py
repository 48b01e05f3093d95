"""The user's own folders and settings. A catalog has no say in any of these."""

import os
import sys
from typing import Any, NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Json
from agent_toolkit.system.files import read_text

_SWITCH = {"true": True, "1": True, "false": False, "0": False}


class UserSettings(NamedTuple):
    catalog: str = ""
    model: str = ""
    model_url: str = "http://localhost:11434/v1"
    model_timeout: float = 20.0
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    log: str = ""
    min_confidence: float | None = None  # For the hook.
    mute: tuple[str, ...] = ()
    semantic: bool = False


def home(*parts: str) -> str:
    """A relative path counts from the home folder, never from wherever an agent is working."""
    return os.path.join(os.path.expanduser("~"), *map(os.path.expanduser, parts))


# platformdirs would do this, but importing it takes as long as a whole route.
def cache_folder() -> str:
    native = {"win32": home("AppData", "Local"), "darwin": home("Library", "Caches")}
    base = os.environ.get("XDG_CACHE_HOME") or native.get(sys.platform, home(".cache"))
    return home(base, "agent-toolkit")


def data_folder() -> str:
    """What the user would miss if it were lost: sources, examples, the record of parked skills."""
    native = {"win32": home("AppData", "Roaming"), "darwin": home("Library", "Application Support")}
    base = os.environ.get("XDG_DATA_HOME") or native.get(sys.platform, home(".local", "share"))
    return home(base, "agent-toolkit")


def config_folder(program: str) -> str:
    return home(os.environ.get("XDG_CONFIG_HOME") or ".config", program)


def settings_file() -> str:
    return os.path.join(config_folder("agent-toolkit"), "settings.json")


def load_user_settings() -> UserSettings:
    """The settings file, overridden by TOOLKIT_MODEL, TOOLKIT_LOG and so on."""
    values = {}
    for key, value in _stored().items():
        values[key] = _checked(key, value, f"{settings_file()}: `{key}`")
    if values.get("log"):
        values["log"] = home(values["log"])
    for key in UserSettings._fields:
        variable = f"TOOLKIT_{key.upper()}"
        if value := os.environ.get(variable):
            values[key] = _checked(key, value, variable)
    return UserSettings(**values)


def _checked(key: str, value: Any, where: str) -> Any:
    """Any setting may be given as text, as it is in a variable."""
    if key == "model_timeout":
        if 0 < _number(value) <= 3600:
            return _number(value)
        raise ToolkitError(f"model_timeout is {value!r}; give a number of seconds up to 3600")
    if key == "min_confidence":
        if 0 <= _number(value) <= 1:
            return _number(value)
        raise ToolkitError(f"{where} is {value!r}; give a number from 0 to 1")
    if key == "semantic":
        if str(value).lower() in _SWITCH:
            return _SWITCH[str(value).lower()]
        raise ToolkitError(f"{where} is {value!r}; give true or false")
    if key == "mute":
        patterns = value.split(",") if isinstance(value, str) else value
        if isinstance(patterns, list) and all(isinstance(each, str) for each in patterns):
            return tuple(pattern.strip() for pattern in patterns if pattern.strip())
        raise ToolkitError(f'{where} must be a list of patterns, such as ["commit", "seo-*"]')
    if not isinstance(value, str):
        raise ToolkitError(f"{where} must be text")
    return value


def _number(value: Any) -> float:
    """Not a number, and so in no range, if it is none."""
    try:
        return float(str(value))
    except ValueError:
        return float("nan")


def _stored() -> Json:
    path = settings_file()
    if not os.path.isfile(path):
        return {}
    values = _parse(path)
    for key in values:
        if key not in UserSettings._fields:
            known = ", ".join(UserSettings._fields)
            raise ToolkitError(f"{path}: unknown key `{key}`; the keys are {known}")
    return values


def _parse(path: str) -> Json:
    """The hook reads this file on every prompt, and plain JSON needs the fewest imports."""
    import json

    with open(path, "rb") as file:
        try:
            values = json.load(file)
        except (ValueError, RecursionError):
            values = None
    if isinstance(values, dict):
        return values
    from agent_toolkit.system.jsonc import parse

    return parse(read_text(path), path)
