"""Git as people have it."""

import pytest
from helpers import (
    assert_one_line_error,
    commit_all,
    decide,
    git,
    index_of,
    skill,
    small_catalog,
    toolkit,
    write,
)

from agent_toolkit import build_index, check


@pytest.mark.parametrize("rules", ["code/", "code/skills", "*", "*\n!*/"])
def test_a_catalog_that_a_repository_of_dotfiles_ignores(root, rules):
    git(root, "init", "-q")
    write(root / ".gitignore", rules)
    catalog = small_catalog(root / "code/skills")
    report = build_index(catalog)
    assert (report.counts["skills_total"], report.problems) == (3, [])


def test_a_repository_that_git_cannot_open(catalog):
    write(catalog / ".git", "gitdir: ../moved/.git/worktrees/catalog\n")
    assert decide("postgres")["choice"]["id"] == "tune-sql"
    assert [problem.rule for problem in build_index().problems] == ["git"]
    assert check().ok
    assert_one_line_error(toolkit("check", "--staged"), "not a git repository")


def test_a_missing_submodule_is_named_and_loses_nothing(catalog, tmp_path):
    skill(tmp_path / "team/sew")
    commit_all(tmp_path / "team")
    commit_all(catalog)
    local = "-c", "protocol.file.allow=always"
    git(catalog, *local, "submodule", "add", tmp_path / "team", "library/team")
    build_index()
    commit_all(catalog)
    clone = tmp_path / "clone"
    git(tmp_path, "clone", catalog, clone)
    for command in (["build-index"], ["build-index", "--staged"], ["check"], ["check", "--staged"]):
        assert_one_line_error(toolkit(*command, cwd=clone), "submodule library/team")
    assert git(clone, "status", "-s") == ""
    index = clone / "INDEX.json"
    write(index, index.read_text() + "<<<<<<< ours\n=======\n>>>>>>> theirs\n")
    assert_one_line_error(toolkit("build-index", cwd=clone), "submodule library/team")
    git(clone, *local, "submodule", "update", "--init")
    assert check(clone, staged=True).ok


@pytest.mark.parametrize("has_index", [True, False])
def test_a_sparse_checkout_is_named_and_builds_from_git(catalog, has_index):
    if has_index:
        build_index()
    commit_all(catalog)
    git(catalog, "sparse-checkout", "set", "library/data")
    assert_one_line_error(toolkit("build-index"), "sparse", "--staged")
    assert toolkit("build-index", "--staged").returncode == 0
    assert index_of(catalog)["counts"]["skills_total"] == 3


def test_edits_to_the_bodies_of_neighbours_merge_cleanly(catalog):
    def edit(folder, year):
        file = catalog / "library" / folder / "SKILL.md"
        commit_all(catalog, env={"GIT_COMMITTER_DATE": f"{year}-01-01T00:00:00Z"})
        write(file, file.read_text() + "More.")
        build_index()
        commit_all(catalog)

    commit_all(catalog)
    build_index()
    commit_all(catalog)
    git(catalog, "branch", "other")
    edit("data/tune-sql", 2021)
    git(catalog, "checkout", "other")
    edit("writing/release-notes", 2022)
    git(catalog, "merge", "--no-edit", "-")
    assert check().ok


def test_the_stamp_moves_with_a_description(catalog):
    build_index()
    commit_all(catalog, env={"GIT_COMMITTER_DATE": "2021-01-01T00:00:00Z"})
    skill(catalog / "library/data/tune-sql", "Edited.")
    build_index()
    assert index_of(catalog)["generated_at"] == "2021-01-01T00:00:00+00:00"


def test_a_repository_of_dotfiles_does_not_make_the_home_folder_a_catalog(home):
    skill(home / ".claude/skills/mine")
    commit_all(home)
    assert_one_line_error(toolkit("build-index", cwd=home), "no catalog here")
    skill(home / "notes/skills/sew")
    assert toolkit("build-index", cwd=home / "notes").returncode == 0
    assert list(home.rglob("INDEX.json")) == [home / "notes/INDEX.json"]
