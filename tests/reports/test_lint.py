import json

import pytest
from helpers import add_filler, assert_one_line_error, markdown, skill, toolkit, write

TOKEN = "ghp_" + "a1" * 18


def found():
    problems = json.loads(toolkit("lint", "--json").stdout)["problems"]
    assert all(problem["cause"] and problem["fix"] for problem in problems)
    return [(p["rule"], p["severity"], p["path"], p["line"]) for p in problems]


def test_a_healthy_catalog(catalog):
    write(catalog / "library/data/tune-sql/notes one.md", "")
    body = "[a](notes%20one.md#top) [b](https://example.com/x) `[c](no.md)`\n```\n[d](no.md)\n```"
    skill(catalog / "library/data/tune-sql", "Speed up Postgres queries.", body)
    server = {"env": {"API_TOKEN": "${API_TOKEN}"}, "args": ["-e", "API_TOKEN", "image"]}
    write(catalog / ".mcp.json", {"mcpServers": {"x": server}})
    result = toolkit("lint")
    assert (result.returncode, result.stdout) == (0, "No problems.\n")


@pytest.mark.parametrize(
    ("text", "rule", "severity", "line"),
    [
        ("Fire pottery.", "frontmatter", "error", 1),
        ("---\ndescription: Fire pottery.\n---", "name", "error", 1),
        ("---\nname: Kiln_2\ndescription: Fire pottery.\n---", "name", "error", 2),
        ("---\nname: oven\ndescription: Fire pottery.\n---", "name-folder", "error", 2),
        ("---\nname: kiln\n---\nFire pottery.", "description", "error", 1),
        (f"---\nname: kiln\ndescription: {'pottery ' * 200}\n---", "too-long", "error", 3),
        ("---\nname: kiln\ndescription: Pottery: fire it.\n---", "guessed", "warning", 3),
        ("---\nname: kiln\ndescription: Pottery.\n---\n\n[a](no.md)", "dead-link", "warning", 6),
        ("---\nname: kiln\ndescription: Use it for this.\n---", "unreachable", "warning", 3),
        (
            "---\nname: kiln\ndescription: Pottery.\ntriggers: [help]\n---",
            "broad-trigger",
            "warning",
            4,
        ),
        ("", "unreadable", "error", 1),
    ],
)
def test_problems_of_one_file(catalog, text, rule, severity, line):
    write(catalog / "library/kiln/SKILL.md", text)
    assert found() == [(rule, severity, "library/kiln/SKILL.md", line)]
    assert toolkit("lint").returncode == (severity == "error")


@pytest.mark.parametrize("others", [0, 400])
def test_look_alikes_and_drifted_copies(catalog, others):
    add_filler(catalog, others)
    skill(catalog / "library/data/zoom-sql", "Speed up slow Postgres queries with indexes!")
    skill(catalog / "library/dockerize", "Write Dockerfiles and shrink container images.", "Old.")
    assert [row[:3] for row in found()] == [
        ("look-alike", "warning", "library/data/tune-sql/SKILL.md"),
        ("drifted-copy", "warning", "library/dockerize/SKILL.md"),
    ]


def test_unknown_references(catalog):
    phases = [{"phase": "One", "owner_agent": "nobody", "skills": ["dockerize", "nothing"]}]
    markdown(catalog / "workflows/w.md", phases=phases)
    write(catalog / "toolkit.toml", '[[rules]]\nskill = "missing"')
    assert [(rule, path, line) for rule, _, path, line in found()] == [
        ("reference", "toolkit.toml", 2),
        ("reference", "workflows/w.md", 3),
        ("reference", "workflows/w.md", 7),
    ]


@pytest.mark.parametrize(
    "server",
    [
        {"env": {"SERVICE_API_KEY": "a1a1a1a1a1"}},
        {"headers": {"Authorization": "Bearer a1a1a1a1a1"}},
        {"args": ["--token", "a1a1a1a1a1"]},
        {"args": [TOKEN]},
        {"url": "https://example.com/mcp?api_key=a1a1a1a1a1"},
    ],
)
def test_a_literal_token_is_found_and_never_printed(catalog, server):
    write(catalog / "plugins/kit/.mcp.json", {"mcpServers": {"x": server}})
    assert found() == [("literal-token", "error", "plugins/kit/.mcp.json", 1)]
    assert "a1a1" not in toolkit("lint").stdout


def test_an_overflowing_listing(catalog):
    for number in range(10):
        skill(catalog / f"plugins/kit/skills/s{number}", f"topic{number}x " * 100)
    assert [row[0] for row in found()] == ["listing"]


def test_long_lists_are_cut_and_rules_can_be_switched_off(catalog):
    for number in range(40):
        skill(catalog / f"library/s{number}", f"Handles topic{number}x.", name=f"n{number}")
    assert "37 more: toolkit lint --rule name-folder" in toolkit("lint").stdout
    assert toolkit("lint", "--rule", "name-folder").stdout.count("SKILL.md") == 40
    write(catalog / "toolkit.toml", '[lint]\ndisable = ["name-folder"]')
    assert toolkit("lint").returncode == 0
    write(catalog / "toolkit.toml", '[lint]\ndisable = ["nope"]')
    assert_one_line_error(toolkit("lint"), "nope")
