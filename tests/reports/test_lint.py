import json

import pytest
from helpers import (
    add_filler,
    assert_one_line_error,
    git,
    install_plugin,
    markdown,
    skill,
    small_catalog,
    toolkit,
    write,
)

from agent_toolkit.catalog.examples import examples_digest
from agent_toolkit.catalog.locate import origin_for_reading
from agent_toolkit.reports.lint import facts
from agent_toolkit.reports.lint.runner import lint
from agent_toolkit.router import Router
from agent_toolkit.system.progress import no_progress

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
        ("---\ndescription: Fire pottery.\n---", "name", "warning", 1),
        ("---\nname: Kiln_2\ndescription: Fire pottery.\n---", "name", "warning", 2),
        ("---\nname: oven\ndescription: Fire pottery.\n---", "name-folder", "warning", 2),
        ("---\nname: kiln\n---\nFire pottery.", "description", "error", 1),
        (f"---\nname: kiln\ndescription: {'pottery ' * 200}\n---", "too-long", "warning", 3),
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
    for number in range(30):
        skill(catalog / f"plugins/p{number % 2}/skills/s{number}", f"topic{number}x " * 100)
    assert found() == []
    for number in range(30, 45):
        skill(catalog / f"plugins/p1/skills/s{number}", f"topic{number}x " * 100)
    assert [(row[0], row[2][:10]) for row in found()] == [("listing", "plugins/p1")]


def test_long_lists_are_cut_and_rules_can_be_switched_off(catalog):
    for number in range(40):
        skill(catalog / f"library/s{number}", f"Handles topic{number}x.", name=f"n{number}")
    assert "37 more: toolkit lint --rule name-folder" in toolkit("lint").stdout
    assert toolkit("lint", "--rule", "name-folder").stdout.count("SKILL.md") == 40
    write(catalog / "toolkit.toml", '[lint]\ndisable = ["name-folder"]')
    assert found() == []
    write(catalog / "toolkit.toml", '[lint]\ndisable = ["nope"]')
    assert_one_line_error(toolkit("lint"), "nope")


def test_namesakes_in_two_plugins_are_no_copies(catalog):
    skill(catalog / "plugins/other/skills/dockerize", "Write Dockerfiles and shrink images.")
    assert found() == []


def test_a_description_that_another_skill_swallows(catalog):
    skill(catalog / "library/aid", "Postgres.")
    assert [row[:3] for row in found()] == [("unreachable", "warning", "library/aid/SKILL.md")]


@pytest.mark.parametrize(
    ("tier", "severity"), [("library", "warning"), ("plugins/kit/skills", "error")]
)
def test_a_lowercase_file_name(catalog, tier, severity):
    file = skill(catalog / tier / "kiln", "Fire pottery.")
    file.rename(file.with_name("skill.md"))
    assert found() == [("file-name", severity, f"{tier}/kiln/skill.md", 1)]


def test_stale_examples(catalog):
    rows = []
    for entry in Router(origin_for_reading()).snapshot().entries:
        rows.append({"path": entry.path, "tasks": ["x"], "digest": examples_digest(entry, "")})
    rows += [{"path": rows[1]["path"], "tasks": ["mine"]}, {"path": "gone", "tasks": ["x"]}]
    write(catalog / "routing/examples.jsonl", "\n".join(map(json.dumps, rows)))
    write(catalog / "routing/taught.jsonl", {"task": "x", "expected": ["library/no/SKILL.md"]})
    skill(catalog / "library/data/tune-sql", "Edited to speed up Postgres.")
    assert [(rule, path, line) for rule, _, path, line in found()] == [
        ("stale-examples", "routing/examples.jsonl", 2),
        ("stale-examples", "routing/examples.jsonl", 5),
        ("stale-examples", "routing/taught.jsonl", 1),
    ]


def test_a_second_run_reads_only_what_changed(catalog, home, monkeypatch):
    def run():
        read.clear()
        return [problem.rule for problem in lint(Router(origin_for_reading()), [], no_progress)]

    read, text_of = [], facts.text_of
    monkeypatch.setattr(facts, "text_of", lambda *each: read.append(each[1].id) or text_of(*each))
    assert (run(), len(read)) == ([], 3)
    skill(catalog / "library/data/tune-sql", "Speed up Postgres.", "[a](notes.md)")
    assert (run(), read) == (["dead-link"], ["tune-sql"])
    write(catalog / "library/data/tune-sql/notes.md", "")
    assert (run(), read) == ([], [])
    write(next(home.rglob("lint-facts")), "damaged")
    assert (run(), len(read)) == ([], 3)


def test_other_peoples_skills_get_no_advice(home):
    skill(install_plugin(home, "theirs") / "skills/Plugin_Skill", "Fires pottery.")
    skill(home / ".agents/skills/Installed_Skill", "Bakes bread.")
    write(home / ".agents/.skill-lock.json", {"version": 3, "skills": {"Installed_Skill": {}}})
    skill(home / ".claude/skills/My_Skill", "Grooms horses.")
    result = toolkit("lint")
    assert "~/.claude/skills/My_Skill/SKILL.md" in result.stdout
    assert result.stdout.endswith("0 errors, 1 warning\n")
    assert "your own skills" in result.stderr


@pytest.mark.parametrize("folder", [".claude", ".agents"])
def test_a_projects_own_skills_are_a_catalog(root, home, monkeypatch, folder):
    skill(home / ".claude/skills/My_Skill", "Grooms horses.")
    skill(root / folder / "skills/kiln", "Fires pottery.", name="oven")
    git(root, "init", "-q")
    monkeypatch.chdir(write(root / "src/main.py", "").parent)
    assert found() == [("name-folder", "warning", f"{folder}/skills/kiln/SKILL.md", 3)]
    assert "1 skill (1 installed, 0 library)" in toolkit("build-index").stdout


def test_a_catalog_that_is_not_the_obvious_one_is_named(catalog, home):
    assert toolkit("lint", cwd=catalog / "library").stderr == ""
    env = {"TOOLKIT_CATALOG": small_catalog(home / "far")}
    for command in ("lint", "build-index", "check"):
        assert "~/far, which TOOLKIT_CATALOG names" in toolkit(command, env=env).stderr


def test_annotations_for_github(root):
    git(root, "init", "-q")
    skill(root / "ai/library/a,b", "Fires pottery.", name="100%")
    result = toolkit("lint", "--github", "-C", root / "ai")
    assert result.stdout.startswith(
        "::warning file=ai/library/a%2Cb/SKILL.md,line=3,title=name::the name “100%25” is not"
    )
