"""Plugins and marketplaces, laid out as public repositories have them."""

import os

import pytest
from helpers import commit_all, decide, index_of, markdown, skill, toolkit, write

from agent_toolkit import build_index, check


def marketplace(root, *plugins, **more):
    write(root / ".claude-plugin/marketplace.json", {"name": "m", "plugins": plugins, **more})


def manifest(folder, **fields):
    write(folder / ".claude-plugin/plugin.json", fields)


def skills(root):
    build_index(root)
    records = index_of(root)["skills"]
    return {r["id"]: (r["tier"], r.get("namespace"), r["category"]) for r in records}


def namespaces(root, section):
    return [record["namespace"] for record in index_of(root).get(section, [])]


@pytest.fixture
def shop(root):
    marketplace(
        root,
        {"name": "oven", "source": "./third_party/oven", "category": "Kitchen"},
        {"name": "listed-name", "source": "./plugins/garden"},
        {"name": "far", "source": {"source": "github", "repo": "a/b"}},
        {"name": "out", "source": "../outside"},
    )
    skill(root / "third_party/oven/skills/bake", "Bakes sourdough.")
    markdown(root / "third_party/oven/agents/baker.md", name="baker", description="Kneads.")
    manifest(root / "plugins/garden", name="garden")
    skill(root / "plugins/garden/skills/prune", "Prunes roses.")
    markdown(root / "plugins/garden/commands/water.md", name="x", description="Waters tomatoes.")
    write(root / "plugins/garden/commands/beds/weed.md", "Pulls dandelions.")
    write(root / "plugins/garden/commands/README.md", "About these.")
    return root


def test_a_marketplace_brings_names_categories_agents_and_commands(shop):
    assert skills(shop) == {
        "bake": ("installed", "oven:bake", "kitchen"),
        "prune": ("installed", "garden:prune", "garden"),
    }
    assert namespaces(shop, "agents") == ["oven:baker"]
    assert namespaces(shop, "commands") == ["garden:beds:weed", "garden:water"]
    assert index_of(shop)["counts"]["commands"] == 2


def test_a_command_is_routed_to_from_the_files_and_from_the_index(shop):
    assert "1 agent, 0 workflows, 2 commands" in toolkit("build-index", "-C", shop).stdout
    for place in (["-C", shop], ["--index", shop / "INDEX.json"]):
        choice = decide("water the tomatoes", *place)["choice"]
        assert (choice["kind"], choice["namespace"]) == ("command", "garden:water")


def test_the_staged_tree_gives_the_same(shop):
    build_index(shop)
    commit_all(shop)
    assert check(shop, staged=True).ok


def test_navigation_groups_a_marketplace_by_plugin(shop):
    build_index(shop)
    lines = (shop / "NAVIGATION.md").read_text().splitlines()
    assert [line for line in lines if "## " in line][1:] == ["## Plugins", "### garden", "### oven"]
    assert "Filed under kitchen." in lines
    assert any("| command | garden:water |" in line for line in lines)


def test_a_repository_that_is_one_plugin(root):
    manifest(root, name="kit", skills=["./skills/wood/saw"], commands="./extra")
    marketplace(root, {"name": "kit", "source": "./"})
    for folder in ("skills/glue", "skills/wood/saw", "skills/drafts/plane", ".claude/skills/own"):
        skill(root / folder)
    for file in ("agents/joiner.md", "commands/replaced.md", "extra/sand.md"):
        markdown(root / file, description="Works wood.")
    assert skills(root) == {
        "glue": ("installed", "kit:glue", "standalone"),
        "saw": ("installed", "kit:saw", "wood"),
        "plane": ("library", None, "drafts"),
        "own": ("library", None, "standalone"),
    }
    assert namespaces(root, "agents") + namespaces(root, "commands") == ["kit:joiner", "kit:sand"]


def test_plugins_that_share_the_root_each_name_their_skills(root):
    plugins = [{"name": n, "source": "./", "skills": [f"./skills/{n}-1"]} for n in ("a", "b")]
    marketplace(root, *plugins)
    for name in ("a-1", "b-1", "unlisted"):
        skill(root / "skills" / name)
    assert skills(root) == {
        "a-1": ("installed", "a:a-1", "a"),
        "b-1": ("installed", "b:b-1", "b"),
        "unlisted": ("library", None, "standalone"),
    }


@pytest.mark.parametrize("listed", [{}, {"skills": "./"}])
def test_a_plugin_that_is_one_skill(root, listed):
    marketplace(root, {"name": "p", "source": "./skills/solo", **listed})
    skill(root / "skills/solo")
    assert skills(root)["solo"][:2] == ("installed", "p:solo")


@pytest.mark.parametrize("source", ["p", "./p", "./packs/p"])
def test_the_plugin_root_of_a_marketplace(root, source):
    marketplace(root, {"name": "p", "source": source}, metadata={"pluginRoot": "./packs"})
    skill(root / "packs/p/skills/a")
    assert skills(root)["a"][1] == "p:a"


def test_a_skill_that_a_plugin_links_to_is_that_plugins(root):
    manifest(root / "packs/p", name="p")
    skill(root / "skills/a")
    (root / "packs/p/skills").mkdir()
    os.symlink("../../../skills/a", root / "packs/p/skills/a")
    assert skills(root) == {"a": ("installed", "p:a", "standalone")}


@pytest.mark.parametrize("text", ["{", "[]", '{"name": 1, "skills": [2], "agents": {"a": 3}}'])
def test_a_damaged_manifest_loses_no_skill(root, text):
    write(root / "packs/p/.claude-plugin/plugin.json", text)
    write(root / ".claude-plugin/marketplace.json", {"plugins": [1, {"source": []}]})
    skill(root / "packs/p/skills/a")
    assert skills(root)["a"][1] == "p:a"
    assert [problem.rule for problem in build_index(root).problems] == ["manifest"] * (
        len(text) < 3
    )


def test_a_marketplace_is_found_before_any_build(root):
    marketplace(root, {"name": "p", "source": "./packs/p"})
    manifest(root / "packs/p", name="p")
    skill(root / "packs/p/skills/bake", "Bakes sourdough.")
    choice = decide("bake sourdough", cwd=root / "packs/p")["choice"]
    assert choice["path"] == "packs/p/skills/bake/SKILL.md"


def test_a_codex_marketplace_counts_unless_there_is_one_for_claude(root):
    entry = {"name": "oven", "source": {"source": "local", "path": "./kit"}, "category": "Kitchen"}
    write(root / ".agents/plugins/marketplace.json", {"name": "m", "plugins": [entry]})
    skill(root / "kit/skills/bake")
    assert skills(root) == {"bake": ("installed", "oven:bake", "kitchen")}
    marketplace(root, {"name": "stove", "source": "./kit", "category": "Home"})
    assert skills(root) == {"bake": ("installed", "stove:bake", "home")}


def test_the_skills_of_a_monorepos_packages_are_installed(root):
    skill(root / ".claude/skills/release")
    skill(root / "packages/web/.claude/skills/style")
    assert {tier for tier, _, _ in skills(root).values()} == {"installed"}


@pytest.mark.parametrize(
    ("folder", "marker"), [(".", ""), ("bake", ""), ("kit/bake", ".codex-plugin/plugin.json")]
)
def test_a_repository_that_publishes_skills_is_linted_before_any_build(root, folder, marker):
    write(root / folder / "SKILL.md", "Bakes bread, and has no frontmatter.")
    if marker:
        write(root / marker, {"name": "oven", "skills": "./kit"})
    commit_all(root)
    result = toolkit("lint", cwd=root)
    assert (result.returncode, result.stderr) == (1, "")


@pytest.mark.parametrize("is_in_a_repository", [False, True])
def test_lint_reads_the_skills_that_a_build_would(root, is_in_a_repository):
    write(root / "ai/skills/bake/SKILL.md", "Bakes bread, and has no frontmatter.")
    if is_in_a_repository:
        commit_all(root)
    result = toolkit("lint", cwd=root / "ai")
    assert (result.returncode, result.stderr) == (1, "")
