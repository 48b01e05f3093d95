"""Catalogs, from Python."""

import asyncio
import typing
from pathlib import Path

import pytest
from helpers import chosen, skill, write

import agent_toolkit
from agent_toolkit import Catalog, Entry, Model, ToolkitError, build_index


def test_iteration_follows_the_files(catalog):
    entries = Catalog()
    assert [entry.id for entry in entries] == ["dockerize", "tune-sql", "release-notes"]
    skill(catalog / "library/rotate-logs")
    assert len(entries) == 4
    assert all(isinstance(entry, Entry) for entry in entries)


def test_several_folders(catalog, tmp_path):
    mine = skill(tmp_path / "mine/skills/tune-sql", "Rotate log files.", "Use logrotate.")
    both = Catalog([catalog, str(tmp_path / "mine")])
    assert len(both) == 4
    choice = both.route("rotate the log files").choice
    assert choice.path == str(mine)
    assert "Use logrotate." in both.read(choice)
    assert chosen(both.route("write a dockerfile")) == "dockerize"
    with pytest.raises(ToolkitError, match="ambiguous"):
        both.read("tune-sql")
    with pytest.raises(ToolkitError, match="not a folder"):
        Catalog([catalog, tmp_path / "nowhere"])


def test_a_match_and_its_bundled_files(catalog):
    write(catalog / "library/data/tune-sql/scripts/explain.sql", "EXPLAIN")
    entries = Catalog()
    choice = entries.route("slow postgres query").choice
    assert entries.read(choice) == entries.read(list(entries)[1]) == entries.read("tune-sql")
    assert entries.files(choice) == ["scripts/explain.sql"]
    assert entries.read(choice, "scripts/explain.sql") == "EXPLAIN"
    with pytest.raises(ToolkitError, match="not one of the files"):
        entries.read(choice, "../../writing/release-notes/SKILL.md")
    with pytest.raises(ToolkitError, match="nothing fits"):
        entries.read(entries.route("hello").choice)


def test_an_index_alone_has_descriptions_and_no_files(catalog):
    build_index()
    entries = Catalog(index=catalog / "INDEX.json")
    assert entries.read("tune-sql") == "Speed up slow Postgres queries with indexes."
    assert entries.files("tune-sql") == []


def test_why(catalog):
    assert Catalog().route("write a dockerfile", why="tune-sql").why.match.id == "tune-sql"


def test_aroute_decides_as_route_does(catalog):
    entries = Catalog()
    for task in ("docker images", "hello"):
        assert asyncio.run(entries.aroute(task, explain=True)) == entries.route(task, explain=True)


@pytest.mark.filterwarnings("error")
def test_coroutines_as_predicate_and_callback(catalog):
    seen = []

    async def predicate(task):
        return "tune-sql"

    async def note(choice):
        seen.append(choice)

    asyncio.run(Catalog(predicate=predicate, on_skill_chosen=note).aroute("docker"))
    assert seen == ["tune-sql"]
    for entries in (Catalog(predicate=predicate), Catalog(on_skill_chosen=note)):
        with pytest.raises(ToolkitError, match=r"is a coroutine; use `await catalog\.aroute"):
            entries.route("docker")


def test_other_routes_go_on_while_a_model_is_asked(catalog, model_server):
    model_server.stalls = True
    entries = Catalog(model=Model("m", model_server.url))

    async def main():
        call = asyncio.create_task(entries.aroute("docker"))
        while not model_server.requests:
            await asyncio.sleep(0.01)
        assert chosen(await entries.aroute("docker", tier="installed")) == "dockerize"
        assert not call.done()
        model_server.released.set()
        return await call

    assert "timed out" not in asyncio.run(main()).reason


def classes_in(annotation):
    yield annotation
    for argument in typing.get_args(annotation):
        yield from classes_in(argument)


def test_every_type_that_is_returned_is_exported():
    exported = [getattr(agent_toolkit, name) for name in agent_toolkit.__all__]
    annotations = []
    for value in exported:
        functions = [value]
        if isinstance(value, type):
            annotations += typing.get_type_hints(value).values()
            functions = [each for name, each in vars(value).items() if name[0] != "_"]
        for function in filter(lambda each: hasattr(each, "__code__"), functions):
            annotations.append(function.__annotations__.get("return"))
    used = [each for annotation in annotations for each in classes_in(annotation)]
    ours = [each for each in used if repr(each).startswith("<class 'agent_toolkit")]
    assert agent_toolkit.Match in ours
    assert [each for each in ours if each not in exported] == []


def test_membership_and_paths_as_names(catalog):
    write(catalog / "library/data/tune-sql/notes.md", "Notes.")
    skills = Catalog()
    assert all(name in skills for name in ["tune-sql", "kit:dockerize", *skills])
    assert "knit" not in skills
    assert skills.read(Path("library/data/tune-sql"), Path("notes.md")) == "Notes."


@pytest.mark.parametrize("answer", [False, True, "", ["tune-sql"]])
def test_a_predicate_must_answer_with_a_name(catalog, answer):
    agent = agent_toolkit.Agent("a", predicate=lambda _: answer)
    agent.skill("echo", "Repeats.")(lambda text: text)
    for call in (Catalog(predicate=lambda _: answer).route, agent.select):
        with pytest.raises(ToolkitError, match="a skill's name or None"):
            call("slow query")
