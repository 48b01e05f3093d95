"""`toolkit teach`."""

import json
import os

import pytest
from helpers import (
    assert_one_line_error,
    commit_all,
    decide,
    git,
    install_plugin,
    skill,
    toolkit,
    write,
)

from agent_toolkit.system.user import data_folder

TASK = "the checkout page takes ages to load"


def taught(*arguments):
    rows = json.loads(toolkit("teach", "--list", "--json", *arguments).stdout)
    return {row["task"]: row["expected"] for row in rows}


def test_a_lesson_counts_at_once_and_can_be_taken_back(catalog):
    result = toolkit("teach", TASK, "tune-sql")
    assert (result.returncode, result.stdout.splitlines()[2].split()[0]) == (0, "tune-sql")
    assert decide("our checkout page takes ages")["choice"]["id"] == "tune-sql"
    row = json.loads((catalog / "routing/taught.jsonl").read_text())
    assert row == {"task": TASK, "expected": ["library/data/tune-sql/SKILL.md"]}
    assert "Nothing fits." in toolkit("teach", "--undo", TASK.upper() + "!").stdout
    assert (taught(), decide(TASK)["choice"]) == ({}, None)


def test_none_and_teaching_again(catalog):
    assert decide("docker")["choice"]["id"] == "dockerize"
    toolkit("teach", "Docker", "tune-sql")
    toolkit("teach", "-", "tune-sql", stdin="größere\nAbfrage\n")
    assert json.loads(toolkit("teach", "docker", "--none", "--json").stdout)["choice"] is None
    assert list(taught()) == ["größere\nAbfrage", "docker"]
    assert toolkit("teach", "--list").stdout == "tune-sql  größere Abfrage\n(none)    docker\n"
    toolkit("teach", "--undo")
    assert list(taught()) == ["größere\nAbfrage"]


def test_other_lines_stay_as_they_are(catalog):
    own = '{"task": "cut off\n{ "task":"hi", "expected":[], "kind":"chat" }\n'
    file = write(catalog / "routing/taught.jsonl", own)
    toolkit("teach", TASK, "tune-sql")
    toolkit("teach", "--undo")
    assert file.read_text() == own


def test_a_predicate_that_overrules_the_lesson_is_pointed_out(catalog):
    write(catalog / "toolkit.toml", '[[rules]]\ncontains_any = ["checkout"]\nskill = "dockerize"')
    result = toolkit("teach", TASK, "tune-sql")
    assert (result.returncode, "overruled" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "give one of"),
        ([TASK], "give one of"),
        ([TASK, "tune-sql", "--none"], "give one of"),
        (["--none"], "the task is empty"),
        ([TASK, "tune-sq"], "did you mean tune-sql?"),
        ([TASK, "--undo"], "not taught here"),
    ],
)
def test_refusals(catalog, arguments, said):
    assert_one_line_error(toolkit("teach", *arguments), said)
    assert not (catalog / "routing").exists()


def test_personal_lessons_are_private_and_reach_the_hook(catalog, home):
    skill(home / ".claude/skills/profile", "Find what makes a program slow.")
    assert toolkit("teach", TASK, "profile", "--personal").returncode == 0
    assert (taught(), list(taught("--personal"))) == ({}, [TASK])
    assert os.stat(f"{data_folder()}/taught.jsonl").st_mode & 0o077 == 0
    assert "the skill profile" in toolkit("hook", stdin=json.dumps({"prompt": TASK})).stdout


def test_lessons_and_examples_follow_a_skill_through_an_update(tmp_path):
    upstream = tmp_path / "kit"
    skill(upstream / "skills/profile", "Find what makes a program slow.")
    commit_all(upstream)
    toolkit("add", upstream.as_uri())
    old = json.loads(toolkit("teach", TASK, "profile", "--json").stdout)["choice"]["path"]
    examples = write(f"{data_folder()}/examples.jsonl", {"path": old, "tasks": ["it crawls"]})
    git(upstream, "mv", "skills", "performance")
    commit_all(upstream)
    toolkit("update")
    new = old.replace("/skills/", "/performance/")
    assert decide(TASK)["choice"]["path"] == json.loads(examples.read_text())["path"] == new


def test_a_lesson_outlasts_a_plugins_version(home):
    folder = install_plugin(home, "kit")
    skill(folder / "skills/profile", "Find what makes a program slow.")
    toolkit("teach", TASK, "profile")
    folder.rename(folder.with_name("2.0.0"))
    installs = home / ".claude/plugins/installed_plugins.json"
    installs.write_text(installs.read_text().replace("1.0.0", "2.0.0"))
    assert "2.0.0" in decide(TASK)["choice"]["path"]
