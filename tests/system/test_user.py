import pytest
from helpers import write

from agent_toolkit.errors import ToolkitError
from agent_toolkit.system.user import cache_folder, data_folder, load_user_settings, settings_file


def test_a_variable_overrides_the_file(monkeypatch):
    write(settings_file(), '{"mute": ["a"], "min_confidence": 0.5, // Mine.\n"semantic": true,}')
    settings = load_user_settings()
    assert (settings.mute, settings.min_confidence, settings.semantic) == (("a",), 0.5, True)
    monkeypatch.setenv("TOOLKIT_MUTE", "b, seo-*")
    monkeypatch.setenv("TOOLKIT_MIN_CONFIDENCE", "0")
    monkeypatch.setenv("TOOLKIT_SEMANTIC", "false")
    settings = load_user_settings()
    assert (settings.mute, settings.min_confidence, settings.semantic) == (("b", "seo-*"), 0, False)


@pytest.mark.parametrize(
    ("key", "value"),
    [("min_confidence", 80), ("min_confidence", True), ("mute", [1]), ("semantic", 2), ("log", 1)],
)
def test_a_bad_value_is_named(key, value):
    write(settings_file(), {key: value})
    with pytest.raises(ToolkitError, match=f"settings.json: `{key}`"):
        load_user_settings()


def test_a_relative_path_never_lands_in_the_working_directory(home, monkeypatch):
    for variable in ("XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, "relative")
    write(settings_file(), {"log": "log.jsonl"})
    for path in (cache_folder(), data_folder(), settings_file(), load_user_settings().log):
        assert path.startswith(str(home))
