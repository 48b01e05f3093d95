import json

from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit.system import jsonc
from agent_toolkit.system.jsonc_edit import put

TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=20)
VALUES = st.recursive(
    TEXT, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=8
)


@given(st.dictionaries(TEXT, VALUES), VALUES, st.sampled_from([None, 2]))
def test_setting_a_json_value_keeps_all_else(document, value, indent):
    text = "// top\n" + json.dumps(document, indent=indent)[:-1] + " /* end */ }"
    edited = put(put(text, ["a new key", "inner", 0], "first"), ["a new key", "inner", 0], value)
    assert jsonc.loads(edited) == document | {"a new key": {"inner": [value]}}
    assert edited.startswith("// top\n")
    assert "/* end */" in edited
