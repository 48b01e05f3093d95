"""Entries that the user names, and tasks that the user has taught."""

import json

import pytest
from helpers import chosen, markdown, skill, write

from agent_toolkit import Catalog
from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.deciding.options import Options
from agent_toolkit.router import Router


def teach(root, *lessons):
    lines = (json.dumps({"task": task, "expected": paths}) + "\n" for task, *paths in lessons)
    write(root / "routing/taught.jsonl", "".join(lines))


NOTES, SQL = "library/writing/release-notes/SKILL.md", "library/data/tune-sql/SKILL.md"


@pytest.mark.parametrize(
    "task", ["use the release notes skill on our docker image", "Release Notes"]
)
def test_a_name_wins_over_the_topic(catalog, task):
    decision = Catalog().route(task)
    assert (chosen(decision), decision.rules) == ("release-notes", ["name"])
    assert decision.choice.confidence == 1


def test_the_longest_name_wins(catalog):
    skill(catalog / "library/notes", "Takes notes.")
    assert chosen(Catalog().route("use the release notes skill")) == "release-notes"
    assert chosen(Catalog().route("use the notes skill for the release")) == "notes"


def test_a_command_is_not_the_skill_of_its_name(catalog):
    markdown(catalog / "plugins/kit/agents/judge.md", description="Decides.")
    assert Catalog().route("run the dockerize command").rules == []
    assert Catalog().route("use the judge subagent on this").rules == ["name"]


def test_a_name_does_not_reach_past_a_filter(catalog):
    assert chosen(Catalog().route("use the tune-sql skill", tier="installed")) is None


@pytest.mark.parametrize("refusal", ["don't use the tune-sql skill", "the tune-sql skill is wrong"])
def test_a_refused_entry_is_not_even_a_runner_up(catalog, refusal):
    decision = Catalog().route(f"{refusal}. My postgres query is slow", nearest=True)
    assert "tune-sql" not in [match.id for match in decision.matches + (decision.nearest or [])]


def test_a_lesson_holds_for_its_task_and_for_like_ones_only(catalog):
    teach(catalog, ("tell the customers what we shipped this week", NOTES))
    exact = Catalog().route("Tell the customers  what we shipped this week")
    assert (chosen(exact), exact.rules, exact.choice.confidence) == ("release-notes", ["taught"], 1)
    like = Catalog().route("tell our customers what shipped")
    assert (chosen(like), like.rules) == ("release-notes", ["taught"])
    assert like.choice.confidence < 1
    assert chosen(Catalog().route("postgres has been slow for customers")) == "tune-sql"


def test_the_closest_lesson_wins_and_then_the_latest(catalog):
    teach(catalog, ("docker", NOTES), ("docker", SQL), ("docker logs", NOTES))
    assert chosen(Catalog().route("docker")) == "tune-sql"


def test_a_lesson_that_nothing_fits(catalog):
    teach(catalog, ("restart the docker daemon",))
    decision = Catalog().route("restart docker daemon now", nearest=True)
    assert (decision.choice, decision.rules, decision.refusal) == (None, ["taught"], None)
    assert chosen(Catalog().route("shrink the docker image")) == "dockerize"


def test_a_name_wins_over_a_like_lesson_but_not_over_the_very_one(catalog):
    teach(catalog, ("use the tune-sql skill on the report", NOTES))
    assert chosen(Catalog().route("use the tune-sql skill on the report")) == "release-notes"
    assert chosen(Catalog().route("use the tune-sql skill on this report")) == "tune-sql"


def test_a_lesson_is_not_put_to_a_model(catalog, model_server, monkeypatch):
    monkeypatch.setenv("TOOLKIT_MODEL_URL", model_server.url)
    teach(catalog, ("docker", SQL))
    assert chosen(Catalog(model="any").route("docker")) == "tune-sql"
    assert model_server.requests == []


def test_a_models_choice_is_at_least_half_sure(catalog, model_server, monkeypatch):
    monkeypatch.setenv("TOOLKIT_MODEL_URL", model_server.url)
    model_server.answer("tune-sql")
    decision = Catalog(model="any").route("shrink the docker image for devops")
    assert (chosen(decision), decision.choice.confidence, decision.rules) == ("tune-sql", 0.5, [])
    model_server.answer("dockerize")
    decision = Catalog(model="any").route("shrink the docker image for devops")
    assert (decision.choice.confidence > 0.5, decision.rules) == (True, ["category"])


def test_no_rule_or_lesson_brings_back_a_muted_entry(catalog):
    write(catalog / "toolkit.toml", '[[rules]]\ncontains_any = ["slow"]\nskill = "tune-sql"')
    teach(catalog, ("it crawls", SQL))
    router = Router(Origin(CATALOG, str(catalog)))
    for task in ("so slow", "it crawls", "use the tune-sql skill"):
        assert chosen(router.route(task, Options())) == "tune-sql"
        assert chosen(router.route(task, Options(muted=("TUNE-*",)))) is None
