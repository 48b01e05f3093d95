"""Seeded properties of our own parsers."""

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_toolkit.cache.engine_writer import prepare
from agent_toolkit.catalog.header import parse
from agent_toolkit.catalog.index_reader import parse_entries
from agent_toolkit.catalog.layout import Place
from agent_toolkit.catalog.reader import read_files
from agent_toolkit.catalog.trees import Tree
from agent_toolkit.generated.index_file import render_index
from agent_toolkit.settings import Settings

PIECES = [
    *("---\n", "\n", "\n  ", "\n- ", ": ", "name", "description", "tags", "metadata", "phases"),
    *"[]{}\"'|>#&*!%@`,?\t\\ ",
    *("&a ", "*a", "<<", "...", '"\\ud800"', "\x85", "\u2028", "\x07", "é", "日本", "word"),
]
HEADERS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
FILES = st.binary() | HEADERS.map(lambda text: f"---\n{text}\n---\nBody".encode())


class OneFile(Tree):
    def __init__(self, data):
        super().__init__("")
        self.data = data

    def read(self, *_):
        return self.data


@settings(max_examples=500)
@given(FILES, st.sampled_from(["skill", "agent", "workflow"]))
def test_any_bytes_give_a_record_or_a_problem(data, kind):
    places = {"x/SKILL.md": Place(kind, "x/SKILL.md", "x", "library")}
    [(reading, _)] = read_files(OneFile(data), places, {}, prepare)
    assert bool(reading.entry) != any(problem.severity == "error" for problem in reading.problems)
    if reading.entry:
        index = render_index([reading.entry], Settings()).encode().decode()
        assert [entry.digest for entry in parse_entries(index, "x")] == [reading.entry.digest]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([p for p in PIECES if p.isprintable()]), max_size=8).map("".join))
def test_one_bad_line_costs_that_line_at_most(value):
    fields = parse(f"---\nname: kept\nhint: {value}\ndescription: Also kept.\n---\n").fields
    assert (fields["name"], fields["description"]) == ("kept", "Also kept.")


TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=20)
VALUES = st.recursive(
    TEXT, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=8
)


@given(st.dictionaries(st.sampled_from(["name", "description", "metadata"]), VALUES))
def test_valid_yaml_is_read_as_yaml_reads_it(fields):
    document = parse(f"---\n{yaml.safe_dump(fields)}---\n")
    assert (document.fields, document.guesses) == (fields, [])
