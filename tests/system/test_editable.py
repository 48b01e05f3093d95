import pytest

from agent_toolkit.errors import ToolkitError
from agent_toolkit.system.editable import EditableFile


def test_an_edit_that_would_change_another_setting_is_refused():
    file = EditableFile("config.toml", b"[[list]]\nx = 1\n[[list]]\nx = 2\n")
    file.update(["list", 0], {"w": {"z": 3}})  # Its header would land in the second item.
    with pytest.raises(ToolkitError, match="without changing other settings"):
        file.content()


@pytest.mark.parametrize(
    "before",
    [
        'a.b.command = "old" # why\nmode = "safe"\n',
        '[a]\nb = {command = "old"} # why\n',
        'a = {b.command = "old"} # why\n',
        '[a.b]\ncommand = "old" # why\n\n[a.b.env]\nK = "v"\n',
    ],
)
def test_a_toml_table_is_updated_in_the_form_that_it_has(before):
    file = EditableFile("config.toml", before.encode())
    file.update(["a", "b"], {"command": "new", "args": ["serve"]})
    after = file.content().decode()
    assert "# why" in after
    assert after.count("[a") == before.count("[a")
    assert EditableFile("config.toml", after.encode()).data["a"]["b"]["args"] == ["serve"]
