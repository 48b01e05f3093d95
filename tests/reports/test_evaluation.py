import json

import pytest
from helpers import assert_one_line_error, toolkit, write

TASKS = [
    {"task": "docker", "expected": ["dockerize"], "kind": "terse"},
    {"task": "postgres", "expected": ["library/data/tune-sql/SKILL.md"], "kind": " Terse"},
    {"task": "changelog", "expected": "tune-sql"},
    {"task": "hello", "expected": []},
    {"task": "docker", "not_expected": ["dockerize"]},
]


def test_scores_and_misses(catalog):
    file = write("tasks.jsonl", "\n".join(map(json.dumps, TASKS)))
    report = json.loads(toolkit("eval", file, "--json").stdout)
    overall = {"tasks": 5, "right": 60.0, "top_five": 66.7, "silent": 20.0, "violations": 1}
    assert (report["overall"], report["kinds"]["terse"]["right"]) == (overall, 100.0)
    assert report["misses"][0]["chosen"] == "library/writing/release-notes/SKILL.md"
    assert sum(band["choices"] for band in report["confidence"]) == 3
    assert [toolkit("eval", file, "--min-right", n).returncode for n in (60, 61)] == [0, 1]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{", "not valid JSON"),
        ('{"task": "x"}', '"expected" is missing'),
        ('{"task": "x", "expected": [1]}', "list of paths or ids"),
        ('{"task": "x", "expected": ["dockerise"]}', "did you mean dockerize?"),
    ],
)
def test_a_bad_line_is_named(catalog, line, said):
    file = write("tasks.jsonl", f"{json.dumps(TASKS[0])}\n{line}")
    assert_one_line_error(toolkit("eval", file), "tasks.jsonl:2:", said)


def test_the_prompts_beside_the_skills(catalog):
    assert_one_line_error(toolkit("eval"), "evals/")
    folder = catalog / "library/data/tune-sql/evals"
    write(folder / "evals.json", {"evals": [{"id": 1, "prompt": "postgres is slow"}]})
    queries = [{"query": "slow query", "should_trigger": flag} for flag in (True, False)]
    write(folder / "triggers.json", queries)
    kinds = json.loads(toolkit("eval", "--json").stdout)["kinds"]
    assert {kind: row["right"] for kind, row in kinds.items()} == {
        "eval": 100,
        "trigger": 100,
        "near-miss": 0,
    }


def test_a_task_that_is_also_an_example_is_pointed_out(catalog):
    example = {"path": "library/data/tune-sql/SKILL.md", "tasks": ["Postgres!"]}
    write(catalog / "routing/examples.jsonl", example)
    write(catalog / "routing/taught.jsonl", {"task": "hello", "expected": []})
    file = write("tasks.jsonl", "\n".join(map(json.dumps, TASKS)))
    report = json.loads(toolkit("eval", file, "--json").stdout)
    assert report["seen"] == ["tasks.jsonl:2", "tasks.jsonl:4"]
    assert (report["unseen"]["tasks"], report["unseen"]["right"]) == (3, 33.3)
    assert "already seen 2 of 5 tasks" in toolkit("eval", file).stdout


def test_taught_tasks_are_a_regression_suite(catalog):
    toolkit("teach", "slow postgres queries", "tune-sql")
    toolkit("teach", "hello", "--none")
    assert toolkit("eval", "--min-right", 100).returncode == 0
    (catalog / "library/data/tune-sql/SKILL.md").unlink()
    result = toolkit("eval", "--min-right", 100, "--json")
    assert result.returncode == 1
    assert [miss["task"] for miss in json.loads(result.stdout)["misses"]] == [
        "slow postgres queries"
    ]
