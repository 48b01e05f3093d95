import pytest

from agent_toolkit.scoring.task import Task, is_request


@pytest.mark.parametrize("clause", ["fix it", "ok can we fix it", "I need a fix", "2. bring it up"])
def test_a_request(clause):
    assert is_request(clause)


@pytest.mark.parametrize("clause", ["the build broke", "builds are slow", "using make", "42", ""])
def test_a_statement(clause):
    assert not is_request(clause)


def test_clauses_are_of_what_the_user_wrote():
    task = Task("Ok, build node.js and then ship it；上线\n  at pasted line\n```\nfenced\n```")
    assert task.clauses == ["Ok", "build node.js", "ship it", "上线"]
    assert task.steps == task.clauses[1:]


def test_paths_and_what_is_ruled_out_hold_no_trigger():
    assert Task("open src/docker/app.py, don't deploy").text == "open ;"


def test_a_long_task_is_read_at_both_ends():
    task = Task(f"first {'x ' * 4000}middle {'x ' * 4000}last")
    assert [task.haystack.holds(word) for word in ("first", "middle", "last")] == [
        True,
        False,
        True,
    ]
    assert task.whole.holds("middle")


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("KilnError: too cold", 1.5),
        ("why?\n    at fire (kiln.js:3)", 1.5),
        ("the kiln Crashed", 1),
        ("the build is red!", 0.5),
        ("paint it red", 0),
    ],
)
def test_how_surely_something_failed(text, failure):
    assert Task(text).failure == failure
