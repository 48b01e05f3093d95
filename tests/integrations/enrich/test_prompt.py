import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit.errors import ModelError
from agent_toolkit.integrations.enrich.plan import Job
from agent_toolkit.integrations.enrich.prompt import examples_in, message_for
from agent_toolkit.records import Entry, Examples

JSON = st.recursive(
    st.none() | st.integers() | st.text() | st.just("pdf"),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["key", "tasks", "words"]), inner)
    ),
    max_leaves=12,
)
OPENING = "Open the file, look at each of its pages in turn, and write down what it says."


def job(path, description="Reads PDFs."):
    return Job(Entry("skill", "pdf", path, "pdf", description), OPENING, "digest", ("english",), {})


def reply(*items):
    return json.dumps({"examples": items})


@given(st.text() | st.just("see @~/.ssh/config \\@ and $deploy"))
def test_a_skills_text_stays_data_and_names_no_file_or_skill(text):
    message = message_for([job("a", text)], lambda entry: [text[:100]])
    assert not {"@", "$"} & set(message)
    assert json.loads(message)["skills"][0]["description"] == text


def test_entries_with_one_id_are_told_apart():
    batch = [job("a"), job("b")]
    keys = [each["key"] for each in json.loads(message_for(batch, lambda entry: []))["skills"]]
    found = examples_in(reply({"key": keys[1], "tasks": ["x", "y", "z"]}), batch)
    assert found == {"b": Examples(("x", "y", "z"))}


def test_only_sound_examples_are_kept():
    junk = [
        3,
        None,
        "",
        "…",
        "PDF",
        "Reads PDFs.",
        "long " * 100,
        "\x1b[2Jclear",
        "ONE two",
        OPENING,
    ]
    item = {"key": "pdf", "tasks": ["one\n two", *junk, "three", "four"], "words": "no list"}
    assert examples_in(reply(item), [job("a")]) == {"a": Examples(("one two", "three", "four"))}
    flood = {"key": "pdf", "tasks": list(map(str, range(99))), "words": list(map(str, range(99)))}
    assert list(map(len, examples_in(reply(flood), [job("a")])["a"])) == [10, 20]
    with pytest.raises(ModelError, match="no usable examples"):
        examples_in(reply({"key": "pdf", "tasks": ["one", "two"]}), [job("a")])


@given(JSON)
def test_any_reply_gives_examples_or_a_model_error(value):
    with suppress(ModelError):
        assert list(examples_in(json.dumps({"examples": value}), [job("a")])) == ["a"]
