import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit.text.replies import is_bare_reply
from agent_toolkit.text.request import read_request
from agent_toolkit.text.words import words


def kept(text):
    return " ".join(word for span in read_request(text).spans for word in words(span.text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tune the query but don't touch the schema", "tune query"),
        ("Do not deploy. Write the notes", "write notes"),
        ("please don’t rebase, just merge", "merge"),
        ("speed it up without rewriting the parser", "speed"),
        ("use rsync instead of tar", "use rsync"),
        ("no need to benchmark it, profile it", "profile"),
        ("I don't want a rewrite but a patch", "patch"),
        ("the pods don't start", "pods start"),
        ("don't forget the changelog", "forget changelog"),
        ("deploy without downtime", "deploy without downtime"),
        ("never finished loading", "never finished loading"),
    ],
)
def test_what_is_ruled_out_is_dropped_and_a_symptom_is_not(text, expected):
    assert kept(text) == expected


@pytest.mark.parametrize(
    ("text", "word", "setting"),
    [
        ("see src/kiln/fire.py:12", "kiln", "path"),
        (r"see C:\kiln\fire", "kiln", "path"),
        ("see (https://kiln.example/a)", "kiln", "path"),
        ("open docs/kiln.xlsx.", "xlsx", "file_type"),
        ("open kiln.py", "py", "file_name"),
        ("open kiln.xlsx", "kiln", "file_name"),
        ("call `fire the kiln` now", "kiln", "code"),
        ("set kiln_heat", "kiln", "code"),
        ("our CI/CD kiln", "ci", "prose"),
        ("why?\n```\nkiln cold\n```", "kiln", "pasted"),
        ("why?\n2027-01-02 kiln cold", "kiln", "pasted"),
        ("why?\n  KilnError: cold", "cold", "error"),
        ("[kiln] is cold", "kiln", "prose"),
    ],
)
def test_where_a_word_stands(text, word, setting):
    assert [s.setting for s in read_request(text).spans if word in words(s.text)] == [setting]


@pytest.mark.parametrize(
    ("text", "is_asked_for", "is_refused"),
    [
        ("use the fire-kiln skill on this", True, False),
        ("with my Fire Kiln skill", True, False),
        ("run fire-kiln for the pots", True, False),
        ("load the skill `fire-kiln`", True, False),
        ("deal with fire-kiln errors", False, False),
        ("edit the fire-kiln skill", False, False),
        ("don't use the fire-kiln skill", False, True),
        ("do it without the fire-kiln skill", False, True),
        ("the fire-kiln skill is useless", False, True),
        ("use the fire-kiln skill to stop the cracks", True, False),
    ],
)
def test_names(text, is_asked_for, is_refused):
    request = read_request(text)
    assert (("fire-kiln", "") in request.asked_for) == is_asked_for
    assert ("fire-kiln" in request.refused) == is_refused


PIECES = "don't use the skill without touching ` ``` \n a/b.c x_y but , . $a-b /c-d é".split(" ")


@given(st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_reading_invents_no_word(text):
    found = "".join("".join(span.text.split()) for span in read_request(text).spans)
    assert set(found) - set(";.") <= set(text)


def test_bare_replies():
    assert all(map(is_bare_reply, ["yes", "OK, go ahead!", "option 2", "thanks :)"]))
    assert not any(map(is_bare_reply, ["yes, commit it", "do the 2027 one", "はい、請求書"]))
