"""Outside any catalog: all that the user has."""

import json
import os

from helpers import commit_all, decide, install_plugin, skill, small_catalog, toolkit, write

from agent_toolkit.cache.refresh import refresh
from agent_toolkit.catalog.locate import origin_for_agents, origin_for_reading
from agent_toolkit.library.personal import survey_personal
from agent_toolkit.system.user import data_folder


def listed():
    return {row["id"]: row["namespace"] for row in json.loads(toolkit("list", "--json").stdout)}


def test_each_skill_once_under_the_name_that_invokes_it(home, tmp_path):
    skill(home / ".agents/skills/kiln", "Fire pottery.", name="other-name")
    skill(tmp_path / "anywhere/loom", "Weave cloth.")
    skill(install_plugin(home, "crafts") / "skills/forge", "Hammer iron.", name="smithy")
    for agent in (".claude", ".codex"):
        (home / agent / "skills").mkdir(parents=True)
        os.symlink(home / ".agents/skills/kiln", home / agent / "skills/kiln")
    os.symlink(tmp_path / "anywhere/loom", home / ".codex/skills/loom")
    assert listed() == {"kiln": "kiln", "loom": "loom", "forge": "crafts:smithy"}
    assert decide("fire pottery")["choice"]["path"] == str(home / ".claude/skills/kiln/SKILL.md")
    assert "Weave cloth." in toolkit("show", "loom").stdout
    assert "name-folder" in toolkit("lint").stdout
    install_plugin(home, "crafts", enabled=False)
    assert "forge" not in listed()


def test_an_added_or_edited_skill_counts_at_once(home):
    skill(home / ".claude/skills/kiln", "Fire pottery.")
    assert decide("weave cloth")["choice"] is None
    skill(home / ".gemini/skills/loom", "Weave cloth.")
    assert decide("weave cloth")["choice"]["id"] == "loom"
    skill(home / ".claude/skills/kiln", "Dry oak timber.")
    assert decide("dry oak timber")["choice"]["id"] == "kiln"


def test_the_default_catalog_and_the_projects_skills_join_in(home, root, tmp_path):
    write(home / ".config/agent-toolkit/settings.json", {"catalog": str(small_catalog(root))})
    skill(".claude/skills/kiln")
    os.symlink(skill(tmp_path / "secret").parent, ".claude/skills/secret")
    entries = refresh(origin_for_reading()).entries
    assert {entry.id for entry in entries} == {"dockerize", "tune-sql", "release-notes", "kiln"}
    assert os.path.isfile(decide("postgres")["choice"]["path"])


def test_sources_are_a_library_narrowed_by_their_patterns(root, tmp_path):
    small_catalog(root)
    write(root / "toolkit.toml", '[[rules]]\nskill = "tune-sql"')
    assert toolkit("add", root, "--only", "dockerize", "--only", "data").returncode == 0
    entries = refresh(origin_for_agents()).entries
    assert {entry.id for entry in entries} == {"dockerize", "tune-sql"}
    assert {(e.tier, e.namespace, e.source) for e in entries} == {("library", None, "catalog")}
    assert decide("docker")["choice"]["id"] == "dockerize"


def test_a_clones_files_are_not_looked_at_on_every_prompt(root):
    commit_all(small_catalog(root))
    assert toolkit("add", root.as_uri()).returncode == 0
    survey = survey_personal(origin_for_agents())
    assert len(survey.places) == 3
    assert not [path for path in survey.watched if path.endswith("SKILL.md")]
    skill(root / "library/kiln", "Fire pottery.")
    commit_all(root)
    toolkit("update")
    assert decide("fire pottery")["choice"]["id"] == "kiln"


def test_a_broken_part_costs_only_itself(home, root, tmp_path):
    skill(home / ".claude/skills/kiln", "Fire pottery.")
    toolkit("add", small_catalog(root))
    root.rename(tmp_path / "default")
    write(home / ".config/agent-toolkit/settings.json", {"catalog": str(tmp_path / "default")})
    settings = write(tmp_path / "default/toolkit.toml", "not toml")
    assert listed().keys() == {"kiln"}
    assert "toolkit remove catalog" in " ".join(toolkit("lint").stdout.split())
    write(settings, "")
    assert "dockerize" in listed()


def test_examples_and_lessons_follow_a_skill_that_an_agent_links_to(home, root):
    path = "library/data/tune-sql/SKILL.md"
    write(small_catalog(root) / "routing/examples.jsonl", {"path": path, "tasks": ["it crawls"]})
    write(root / "routing/taught.jsonl", '{"task": "never", "expected": []}')
    write(f"{data_folder()}/taught.jsonl", {"task": "mine", "expected": [str(root / path)]})
    toolkit("add", root)
    link = home / ".claude/skills/tune-sql"
    link.parent.mkdir(parents=True)
    os.symlink(root / "library/data/tune-sql", link)
    snapshot = refresh(origin_for_agents())
    assert snapshot.manifest.with_examples == 1
    assert snapshot.taught == (("mine", str(link / "SKILL.md")),)
