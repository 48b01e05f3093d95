"""The fast path takes only plain forms, and gives what typer would."""

import pytest
from helpers import toolkit

from agent_toolkit.cli.plain import recognize


@pytest.mark.parametrize(
    "line",
    [
        "route docker --top 2 --explain --json",
        "route --scorer triggers docker --tier installed --category devops",
        "route zorbix --nearest --why dockerize",
        "list --json",
        "show dockerize",
        "check",
    ],
)
def test_a_plain_form_equals_typers(catalog, line):
    assert recognize(line.split())
    assert not recognize([*line.split(), "--catalog", "."])
    fast, slow = toolkit(*line.split()), toolkit(*line.split(), "--catalog", ".")
    assert (fast.returncode, fast.stdout) == (slow.returncode, slow.stdout)
    assert fast.stdout


@pytest.mark.parametrize(
    "line",
    ["", "route", "route a b", "route a --top x", "route a -C", "route -h", "hook -h", "list a"],
)
def test_all_else_goes_to_typer(line):
    assert recognize(line.split()) is None


@pytest.mark.parametrize("line", ["hook -h", "-C . --help", "-C . route -h"])
def test_help(line):
    result = toolkit(*line.split())
    assert (result.returncode, "Usage:" in result.stdout) == (0, True)


def test_a_mistyped_hook_does_not_block_the_prompt():
    assert toolkit("hook", "--no-such-option").returncode == 0


def test_help_shows_no_python_types():
    for command in ("route", "show", "park", "lint", "teach"):
        assert "<" not in toolkit(command, "--help").stdout
