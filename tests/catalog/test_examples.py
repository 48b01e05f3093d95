import json

import pytest
from helpers import skill, small_catalog, toolkit, write
from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit.cache import refresh
from agent_toolkit.catalog.examples import (
    examples_by_path,
    examples_digest,
    parse_examples,
    parse_taught,
)
from agent_toolkit.catalog.locate import origin_for_folders, origin_for_reading
from agent_toolkit.records import Entry, Examples, Lesson
from agent_toolkit.router import Router

SQL = "library/data/tune-sql/SKILL.md"
GOOD = b'{"path": "a/SKILL.md", "tasks": ["one"], "digest": "abc", "other": 1}\n'


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "damaged",
    [
        b'{"path": "b", "tasks": [',
        b"[]",
        b'{"tasks": ["x"]}',
        b'{"path": "b"}',
        b'{"path": "b", "tasks": [1]}',
        b'{"path": "b", "tasks": ["caf\xe9"]}',
        b"[" * 100_000,
        b"<<<<<<< HEAD",
    ],
    ids=range(8),
)
def test_a_damaged_line_costs_only_itself(damaged):
    found, problems = parse_examples(GOOD + b"\n" + damaged + b"\n" + GOOD, "e.jsonl")
    assert [(line.number, line.digest) for line in found] == [(1, "abc"), (4, "abc")]
    assert [(p.path, p.line, p.severity) for p in problems] == [("e.jsonl", 3, "warning")]


@given(st.lists(st.binary(max_size=20) | st.just(GOOD), max_size=5))
def test_no_bytes_hide_a_good_line(pieces):
    data = b"\n".join([GOOD, *pieces])
    assert len(parse_examples(data, "e")[0]) == 1 + pieces.count(GOOD)
    assert parse_taught(data, "e")[0] == []


def test_lines_for_one_path_count_together():
    text = lines({"path": "./a\\b", "tasks": "x"}, {"path": "a/b", "tasks": ["y"], "words": ["z"]})
    found, _ = parse_examples(text.encode("utf-16"), "e")
    assert examples_by_path(found) == {"a/b": Examples(("x", "y"), ("z",))}


def test_the_digest_covers_what_a_model_reads_and_no_more():
    entry = Entry("skill", "a", "a/SKILL.md", "a", "Sews.")
    body = "word " * 200
    digest = examples_digest(entry, body)
    assert examples_digest(entry._replace(path="b"), body.replace(" ", "\n") + "more") == digest
    assert examples_digest(entry._replace(description="Knits."), body) != digest
    assert examples_digest(entry, "other " + body) != digest


def test_an_entry_is_indexed_again_when_its_examples_change(catalog, monkeypatch):
    prepared, prepare = [], refresh.prepare

    def recording(entry, file, body, examples):
        prepared.append((entry.path, examples))
        return prepare(entry, file, body, examples)

    router = Router(origin_for_reading())
    assert router.snapshot().manifest.with_examples == 0
    monkeypatch.setattr(refresh, "prepare", recording)
    rows = {"path": SQL, "tasks": ["reports crawl"]}, {"path": "gone", "tasks": ["x"]}
    file = write(catalog / "routing/examples.jsonl", lines(*rows))
    assert router.snapshot().manifest.with_examples == 1
    file.unlink()
    assert router.snapshot().manifest.with_examples == 0
    assert prepared == [(SQL, Examples(("reports crawl",))), (SQL, None)]


def test_taught_tasks_reach_the_snapshot(catalog):
    router = Router(origin_for_reading())
    assert router.snapshot().taught == ()
    rows = {"task": "a", "expected": ["tune-sql"]}, {"task": "b", "expected": []}
    write(catalog / "routing/taught.jsonl", lines(*rows))
    assert router.snapshot().taught == (Lesson("a", SQL), Lesson("b", ""))


def test_a_damaged_line_is_told_with_its_number(catalog):
    write(catalog / "routing/examples.jsonl", GOOD + b"{")
    for command in (["route", "postgres"], ["build-index"]):
        result = toolkit(*command)
        assert result.returncode == 0
        assert "routing/examples.jsonl:2: " in result.stderr


def test_examples_are_not_read_through_a_link_that_leaves_the_catalog(catalog, tmp_path):
    write(tmp_path / "outside/examples.jsonl", lines({"path": SQL, "tasks": ["x"]}))
    (catalog / "routing").symlink_to(tmp_path / "outside")
    assert Router(origin_for_reading()).snapshot().manifest.with_examples == 0


def test_several_folders_keep_their_own_examples(tmp_path):
    first, second = small_catalog(tmp_path / "first"), tmp_path / "second"
    skill(second / "skills/sew")
    write(first / "routing/taught.jsonl", lines({"task": "a", "expected": [SQL]}))
    write(second / "routing/examples.jsonl", lines({"path": "skills/sew/SKILL.md", "words": ["x"]}))
    snapshot = Router(origin_for_folders([str(first), str(second)])).snapshot()
    assert (len(snapshot.entries), snapshot.manifest.with_examples) == (4, 1)
    assert snapshot.taught == (Lesson("a", f"{first}/{SQL}"),)
