from fnmatch import fnmatchcase

import pytest
from helpers import index_of, skill, toolkit, write
from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit import build_index
from agent_toolkit.catalog.exclusions import Exclusions


def folders(root):
    return {record["path"].removesuffix("/SKILL.md") for record in index_of(root)["skills"]}


@pytest.mark.parametrize(
    "folder",
    [
        "skills/.bak-20260101/other",
        "skills/_archive/other",
        "skills/backup-2026-01-01/other",
        "skills/live.bak",
        "skills/live.old",
        "skills/live copy",
        "skills/live - Copy",
        "skills/live-old",
        "skills/backups/live",
        "skills/deprecated/live",
        "skills/live/tests/other",
        "skills/live/tests/fixtures/other",
        "skills/live/assets/other",
        "skills/live/template",
        "tests/skills/other",
        "src/__fixtures__/other",
        "examples/other",
        "template",
        "skills/_template",
    ],
)
def test_what_is_not_a_skill_is_passed_over_and_named(root, folder):
    skill(root / "skills/live")
    skill(root / folder)
    report = build_index(root)
    assert (folders(root), report.problems) == ({"skills/live"}, [])
    assert report.samples == (f"{folder}/SKILL.md",)


@pytest.mark.parametrize(
    "folder",
    [
        "skills/live/nested",
        "skills/live/test",
        "skills/live/skills/nested",
        "skills/live-backup",
        "skills/backup",
        "skills/backup/restic",
        "skills/templates",
        "skills/test/pytest",
        "skills/ad copy",
        "skills/.curated/other",
    ],
)
def test_real_skills_with_such_names_count(root, folder):
    skill(root / "skills/live")
    skill(root / folder)
    build_index(root)
    assert folders(root) == {"skills/live", folder}


def test_samples_count_where_they_are_all_there_is_or_are_named(root):
    skill(root / "examples/a")
    build_index(root)
    assert folders(root) == {"examples/a"}
    skill(root / "library/b")
    assert "examples/a/SKILL.md" in toolkit("build-index", "-C", root).stdout
    write(root / "toolkit.toml", '[tiers]\nlibrary = ["library", "examples"]')
    build_index(root)
    assert folders(root) == {"examples/a", "library/b"}


def test_a_plugin_among_the_fixtures_is_none(root):
    skill(root / "skills/live")
    write(root / "tests/cases/p/.claude-plugin/plugin.json", "{")
    skill(root / "tests/cases/p/skills/other")
    write(root / "tests/cases/p/agents/a.md", "Helps.")
    assert build_index(root).problems == []
    assert (folders(root), index_of(root)["agents"]) == ({"skills/live"}, [])


NAMES = st.sampled_from(["a", "b", "ab", "ba"])
GLOBS = st.lists(NAMES | st.sampled_from(["*", "a*", "*b", "?", "[ab]"]), min_size=1, max_size=3)


@given(GLOBS, st.lists(NAMES, min_size=1, max_size=5), st.sampled_from(["", "/"]))
def test_a_pattern_matches_a_name_or_with_a_slash_the_start_of_a_path(globs, parts, ending):
    pattern = "/".join(globs)
    subjects = parts
    if len(globs) > 1:
        subjects = ["/".join(parts[: end + 1]) for end in range(len(parts))]
    is_excluded = any(fnmatchcase(subject, pattern) for subject in subjects)
    assert Exclusions([pattern + ending]).admit("/".join(parts)) != is_excluded


def test_a_pattern_can_be_taken_back():
    exclusions = Exclusions(["old-*", "!old-english"])
    assert exclusions.admit("library/old-english/SKILL.md")
    assert not exclusions.admit("library/old-notes/SKILL.md")
