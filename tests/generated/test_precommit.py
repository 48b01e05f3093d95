"""The check in real commits, as a plain hook and under the pre-commit framework."""

import shutil

import pytest
import yaml
from helpers import PROJECT, commit_all, git, index_of, run, skill, small_catalog, toolkit, write

SQL = "library/data/tune-sql"


def published_hook(name):
    hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    return next(hook for hook in hooks if hook["id"] == name)


def install_in_framework(repository, name, *arguments):
    """With the installed command in place of a fresh environment."""
    hook = published_hook(name) | {"language": "system", "args": list(arguments)}
    write(repository / ".pre-commit-config.yaml", {"repos": [{"repo": "local", "hooks": [hook]}]})
    git(repository, "add", ".pre-commit-config.yaml")
    assert run("pre-commit", "install", cwd=repository).returncode == 0


@pytest.fixture(params=["plain", "framework"])
def install(request):
    def install(repository, *arguments):
        git(repository, "init", "-q")
        if request.param == "framework":
            install_in_framework(repository, "toolkit-check", *arguments)
            return
        command = " ".join([published_hook("toolkit-check")["entry"], *arguments])
        write(repository / ".git/hooks/pre-commit", f"#!/bin/sh\nexec {command}\n").chmod(0o755)

    return install


@pytest.fixture
def repository(catalog, install):
    install(catalog)
    toolkit("build-index")
    commit_all(catalog)
    return catalog


def commit(folder, *arguments):
    return run("git", "commit", "-m", "Change", "--allow-empty", *arguments, cwd=folder)


def fails_until_the_advice_is_followed(folder, *arguments, named, retry=None):
    refused = commit(folder, *arguments)
    said = refused.stdout + refused.stderr
    assert refused.returncode != 0
    assert named in said
    advice = said.partition("To mend it, run:\n")[2].splitlines()[0]
    assert run("sh", "-c", advice, cwd=folder).returncode == 0
    accepted = commit(folder, *(arguments if retry is None else retry))
    assert accepted.returncode == 0, accepted.stderr


def committed_is_current(repository, subfolder=""):
    clone = repository.parent / "verification"
    git(repository, "clone", "-q", ".", clone)
    return toolkit("check", "-C", clone / subfolder).returncode == 0


def test_a_current_index_and_the_commit_after_it(repository):
    for number in range(2):
        git(repository, "add", write(repository / "notes.txt", str(number)))
        assert commit(repository).returncode == 0


def test_the_very_first_commit(catalog, install):
    install(catalog)
    git(catalog, "add", "-A")
    fails_until_the_advice_is_followed(catalog, named="INDEX.json")
    assert committed_is_current(catalog)


def test_commit_all(repository):
    skill(repository / SQL, "Edited.")
    fails_until_the_advice_is_followed(repository, "-a", named=SQL)
    assert committed_is_current(repository)


def test_commit_path(repository):
    skill(repository / SQL, "Edited.")
    skill(repository / "library/writing/release-notes", "Not in this commit.")
    fails_until_the_advice_is_followed(repository, SQL, named=SQL, retry=[])
    assert git(repository, "status", "-s") == " M library/writing/release-notes/SKILL.md\n"
    assert committed_is_current(repository)


def test_a_half_staged_skill(repository):
    git(repository, "add", skill(repository / SQL, "Staged."))
    skill(repository / SQL, "Not staged.")
    toolkit("build-index")
    git(repository, "add", "INDEX.json", "NAVIGATION.md")
    fails_until_the_advice_is_followed(repository, named=SQL)
    assert "Not staged." in (repository / SQL / "SKILL.md").read_text()
    assert committed_is_current(repository)


def test_an_untracked_skill(repository):
    draft = skill(repository / "library/draft")
    assert commit(repository).returncode == 0
    git(repository, "add", "-N", draft)
    assert toolkit("check", "--staged").returncode == 0
    git(repository, "reset", "-q")
    toolkit("build-index")
    git(repository, "add", "INDEX.json", "NAVIGATION.md")
    fails_until_the_advice_is_followed(repository, named="library/draft")
    assert len(index_of(repository)["skills"]) == 3


@pytest.mark.parametrize("change", [["rm", "-r", SQL], ["mv", SQL, "library/data/renamed"]])
def test_a_deletion_or_a_rename(repository, change):
    git(repository, *change)
    fails_until_the_advice_is_followed(repository / "library", named=SQL)
    assert committed_is_current(repository)


def test_deleting_the_last_skill_that_needs_a_server(repository):
    skill(repository / "library/issues", mcp_server="github")
    toolkit("build-index")
    commit_all(repository)
    git(repository, "rm", "-r", "library/issues")
    fails_until_the_advice_is_followed(repository, named="registry.json")
    assert committed_is_current(repository)


def test_a_linked_worktree(repository):
    linked = repository.parent / "linked"
    git(repository, "worktree", "add", "-q", linked)
    skill(linked / SQL, "Edited.")
    fails_until_the_advice_is_followed(linked, "-a", named=SQL)
    assert committed_is_current(linked)
    assert git(repository, "status", "-s") == ""


def test_a_catalog_in_a_subfolder(root, install):
    small_catalog(root / "ai")
    install(root, "-C", "ai")
    git(root, "add", "-A")
    fails_until_the_advice_is_followed(root, named="INDEX.json")
    linked = root.parent / "linked"
    git(root, "worktree", "add", "-q", linked)
    skill(linked / "ai" / SQL, "Edited.")
    fails_until_the_advice_is_followed(linked / "ai", "-a", named=SQL)
    assert committed_is_current(linked, "ai")


def test_a_checkout_with_crlf(repository):
    git(repository, "config", "core.autocrlf", "true")
    shutil.rmtree(repository / "library")
    (repository / "INDEX.json").unlink()
    git(repository, "checkout", "--", ".")
    assert b"\r\n" in (repository / "INDEX.json").read_bytes()
    assert toolkit("check").returncode == commit(repository, "-a").returncode == 0
    path = repository / SQL / "SKILL.md"
    write(path, path.read_bytes() + b"More.\r\n")
    fails_until_the_advice_is_followed(repository, "-a", named=SQL)
    assert committed_is_current(repository)


def test_the_hook_that_rebuilds_works_as_a_formatter_does(catalog):
    toolkit("build-index")
    commit_all(catalog)
    install_in_framework(catalog, "toolkit-build")
    git(catalog, "add", skill(catalog / SQL, "Edited."))
    skill(catalog / "library/untracked")
    assert "files were modified by this hook" in commit(catalog).stderr
    git(catalog, "add", "INDEX.json", "NAVIGATION.md")
    assert commit(catalog).returncode == 0
    assert committed_is_current(catalog)
