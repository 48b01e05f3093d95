"""`add`, `update` and `remove`, with real repositories on this machine."""

import json
import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import (
    TOOLKIT,
    assert_one_line_error,
    commit_all,
    decide,
    git,
    markdown,
    skill,
    toolkit,
    write,
)

from agent_toolkit.library.sources import clones_folder, load_sources, sources_file


@pytest.fixture
def upstream(tmp_path):
    root = tmp_path / "acme/kit.git"
    skill(root / "skills/tune-sql", "Speed up slow Postgres queries with indexes.")
    skill(root / "skills/release-notes", "Draft release notes from merged changes.")
    skill(root / "skills/ops/dockerize", "Write Dockerfiles and shrink container images.")
    commit_all(root)
    return root


def add(*arguments, **options):
    result = toolkit("add", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result


def listed():
    return {entry["id"]: entry["source"] for entry in json.loads(toolkit("list", "--json").stdout)}


def clone(name="kit"):
    return Path(clones_folder(), name)


def test_a_repository_is_added_routed_and_removed(upstream, tmp_path):
    commit_all(upstream)
    git(
        tmp_path, "config", "--global", f"url.{tmp_path.as_uri()}/.insteadOf", "https://github.com/"
    )
    assert "Added kit: 3 skills" in add("acme/kit").stdout
    assert git(clone(), "rev-list", "--count", "HEAD") == "1\n"
    assert listed() == dict.fromkeys(["tune-sql", "release-notes", "dockerize"], "kit")
    assert toolkit("list").stdout.splitlines()[0].endswith("\tkit")
    choice = decide("my postgres queries are slow")["choice"]
    assert choice["path"] == str(clone() / "skills/tune-sql/SKILL.md")
    assert "already in your library" in add("acme/kit").stdout

    assert toolkit("remove", "acme/kit").returncode == 0
    assert (load_sources(), clone().exists()) == ([], False)
    assert toolkit("route", "my postgres queries are slow").returncode == 2


def test_a_clone_stays_at_its_commit_until_update(upstream):
    add(upstream.as_uri())
    assert "is up to date" in toolkit("update").stdout
    skill(upstream / "skills/rotate-logs", "Rotate log files.")
    write(upstream / "skills/tune-sql/scripts/explain.sql", "EXPLAIN")
    shutil.rmtree(upstream / "skills/release-notes")
    commit_all(upstream)
    add(upstream.as_uri())
    assert "rotate-logs" not in listed()

    lines = [line.split() for line in toolkit("update", "kit").stdout.splitlines()]
    assert lines[1:] == [
        ["added", "rotate-logs"],
        ["changed", "tune-sql"],
        ["removed", "release-notes"],
    ]
    assert set(listed()) == {"tune-sql", "dockerize", "rotate-logs"}
    assert load_sources()[0].commit == git(upstream, "rev-parse", "HEAD").strip()


@pytest.mark.parametrize("kind", ["branch", "tag", "commit"])
def test_ref(upstream, kind):
    git(upstream, "branch", "branch")
    git(upstream, "tag", "-am", "Release", "tag")
    ref = kind.replace("commit", git(upstream, "rev-parse", "HEAD").strip())
    skill(upstream / "skills/later")
    commit_all(upstream)
    add(upstream.as_uri(), "--ref", ref)
    assert "is up to date" in toolkit("update").stdout
    assert "later" not in listed()
    assert json.loads(add(upstream.as_uri(), "--json").stdout)["added"] == ["later"]


def test_only_narrows_and_adding_again_replaces_it(upstream):
    add(upstream.as_uri(), "--only", "tune-*", "--only", "ops")
    assert set(listed()) == {"tune-sql", "dockerize"}
    change = json.loads(add(upstream.as_uri(), "--only", "release-notes", "--json").stdout)
    assert (change["added"], change["removed"]) == (["release-notes"], ["dockerize", "tune-sql"])
    assert set(listed()) == {"release-notes"}


def test_a_folder_is_used_in_place_and_never_deleted(upstream):
    add(upstream)
    skill(upstream / "skills/rotate-logs", "Rotate log files.")
    assert listed()["rotate-logs"] == "kit"
    assert "always current" in toolkit("update").stdout
    assert "left as it is" in toolkit("remove", "kit").stdout
    assert (upstream / "skills/rotate-logs/SKILL.md").exists()


def test_layouts(tmp_path):
    skill(tmp_path / "single", "Rotate log files.")
    market = tmp_path / "market"
    plugins = [{"name": "ops", "source": "./packs/ops"}]
    write(market / ".claude-plugin/marketplace.json", {"name": "m", "plugins": plugins})
    skill(market / "packs/ops/skills/deploy")
    markdown(market / "packs/ops/commands/ship.md", description="Ship the branch.")
    skill(tmp_path / "hidden/.claude/skills/triage", "Sort issues.")
    for name in ("single", "market", "hidden"):
        commit_all(tmp_path / name)
        add((tmp_path / name).as_uri())
    assert listed() == {
        "single": "single",
        "deploy": "market",
        "ship": "market",
        "triage": "hidden",
    }
    assert toolkit("list", "--kind", "command").stdout.startswith("ship\tcommand\t")
    assert "Ship the branch." in toolkit("show", "ship").stdout


def test_a_skill_that_the_agent_has_is_not_offered_twice(upstream, home):
    shutil.copytree(upstream / "skills/tune-sql", home / ".claude/skills/tune-sql")
    add(upstream.as_uri())
    matches = decide("my postgres queries are slow")["matches"]
    assert [match["tier"] for match in matches if match["id"] == "tune-sql"] == ["installed"]


def test_refusals_leave_nothing_behind(upstream, tmp_path, home):
    write(tmp_path / "empty/README.md", "")
    commit_all(tmp_path / "empty")
    url = upstream.as_uri()
    for arguments, said in [
        ([url + "x"], "cannot fetch"),
        ([url, "--ref", "nope"], "--ref takes a branch"),
        ([url, "--ref=--upload-pack=x"], "is not a branch"),
        ([url, "--only", "tune"], "--only tune matches nothing"),
        ([url, "--name", "../kit"], "cannot name a source"),
        ([(tmp_path / "empty").as_uri()], "holds no skills"),
        ([upstream, "--ref", "main"], "add file://"),
        ([home], "name the folder with the skills"),
    ]:
        assert_one_line_error(toolkit("add", *arguments), said)
    assert [name for name in os.listdir(clone().parents[1]) if "lock" not in name] == []
    assert_one_line_error(toolkit("remove", "kit"), "no sources")


def test_a_name_that_is_taken(upstream, tmp_path):
    other = tmp_path / "rival/Kit"
    skill(other / "skills/rotate-logs")
    add(upstream.as_uri())
    assert_one_line_error(toolkit("add", other), "--name rival-Kit")
    add(other, "--name", "rival-Kit")
    assert listed()["rotate-logs"] == "rival-Kit"
    assert_one_line_error(toolkit("update", "nope"), "the sources are kit, rival-Kit")


def test_nothing_in_a_source_runs(upstream, tmp_path):
    ran = tmp_path / "ran"
    write(upstream / ".gitattributes", "* filter=spy\n")
    write(upstream / "hooks/post-checkout", f"#!/bin/sh\ntouch {ran}\n").chmod(0o755)
    skill(tmp_path / "module/skills/nested")
    commit_all(tmp_path / "module")
    git(upstream, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "module")
    commit_all(upstream)
    settings = {"core.hooksPath": "hooks", "filter.spy.smudge": f"touch {ran}; cat"}
    settings |= {"submodule.recurse": "true", "protocol.file.allow": "always"}
    for name, value in settings.items():
        git(tmp_path, "config", "--global", name, value)
    add(upstream.as_uri())
    assert toolkit("update", "--force").returncode == 0
    assert not ran.exists()
    assert "nested" not in listed()
    git(tmp_path, "clone", upstream.as_uri(), "plain")
    assert ran.exists()  # As it would have with git's usual ways.


def test_a_link_out_of_a_clone_is_removed(upstream, home):
    (upstream / "skills/tune-sql/notes.md").symlink_to(write(home / "private.txt", "secret"))
    (upstream / "skills/tune-sql/shared.md").symlink_to("../release-notes/SKILL.md")
    commit_all(upstream)
    assert "notes.md was left out" in add(upstream.as_uri()).stderr
    assert sorted(os.listdir(clone() / "skills/tune-sql")) == ["SKILL.md", "shared.md"]
    commit_all(upstream)
    assert toolkit("update").returncode == 0


def test_a_token_in_the_url_stays_private(upstream, tmp_path):
    base = "https://me:s3cret@example.invalid/"
    git(tmp_path, "config", "--global", f"url.{tmp_path.as_uri()}/.insteadOf", base)
    results = [toolkit("add", f"{base}acme/{name}") for name in ("kit.git", "nope")]
    results.append(toolkit("update", "--json"))
    assert [result.returncode for result in results] == [0, 2, 0]
    assert not any("s3cret" in result.stdout + result.stderr for result in results)
    assert os.stat(sources_file()).st_mode & 0o077 == 0
    assert not any(b"s3cret" in file.read_bytes() for file in clone().rglob("*") if file.is_file())


def test_a_failed_update_keeps_the_clone_and_spares_the_others(upstream, tmp_path):
    other = tmp_path / "other"
    skill(other / "skills/one")
    commit_all(other)
    add(upstream.as_uri(), "--only", "ops", "--only", "tune-sql")
    add(other.as_uri())
    shutil.rmtree(upstream / "skills/ops")
    shutil.rmtree(upstream / "skills/tune-sql")
    commit_all(upstream)
    skill(other / "skills/two", "Does another thing.")
    commit_all(other)
    result = toolkit("update")
    assert (result.returncode, "kit was not updated" in result.stderr) == (2, True)
    assert {"dockerize", "two"} <= set(listed())
    assert "Postgres" in toolkit("show", "tune-sql").stdout


def test_a_killed_update_keeps_the_clone(upstream, tmp_path):
    add(upstream.as_uri())
    skill(upstream / "skills/later")
    commit_all(upstream)
    stalled = tmp_path / "stalled"
    hook = write(tmp_path / "stall", f"#!/bin/sh\ntouch {stalled}\nsleep 60\n")
    hook.chmod(0o755)
    git(tmp_path, "config", "--global", "uploadpack.packObjectsHook", hook)
    with subprocess.Popen([TOOLKIT, "update"], start_new_session=True) as process:
        while not stalled.exists() and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    assert set(listed()) == {"tune-sql", "release-notes", "dockerize"}
    git(tmp_path, "config", "--global", "--unset", "uploadpack.packObjectsHook")
    assert "later" in toolkit("update").stdout
    assert not os.path.exists(clones_folder() + ".tmp")


def test_a_clone_that_was_set_aside_or_deleted_comes_back(upstream):
    add(upstream.as_uri())
    os.renames(clone(), f"{clones_folder()}.tmp/previous-kit")
    os.makedirs(clones_folder(), exist_ok=True)
    assert "is up to date" in toolkit("update").stdout
    shutil.rmtree(clone())
    assert "Updated kit" in toolkit("update").stdout
    assert "tune-sql" in listed()


def test_edits_to_a_clone_are_not_discarded_unasked(upstream):
    add(upstream.as_uri())
    edited = skill(clone() / "skills/tune-sql", "My own words.")
    commit_all(upstream)
    assert_one_line_error(toolkit("update"), "skills/tune-sql/SKILL.md", "update kit --force")
    assert "My own words" in edited.read_text()
    assert toolkit("update", "kit", "--force").returncode == 0
    assert "My own words" not in edited.read_text()


def test_sources_added_at_once_are_all_kept(upstream):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: add(upstream.as_uri(), "--name", name), "abc"))
    assert sorted(source.name for source in load_sources()) == ["a", "b", "c"]


def test_a_calling_hooks_repository_is_left_alone(upstream, tmp_path):
    write(tmp_path / "mine/file", "")
    commit_all(tmp_path / "mine")
    before = git(tmp_path / "mine", "ls-files", "--stage")
    git_dir = tmp_path / "mine/.git"
    add(upstream.as_uri(), env={"GIT_DIR": git_dir, "GIT_INDEX_FILE": git_dir / "index"})
    assert git(tmp_path / "mine", "ls-files", "--stage") == before
    assert "tune-sql" in listed()


@pytest.mark.parametrize(
    "text",
    ["{", "[]", '{"sources": [{"name": "../x", "url": "u"}]}', '{"version": 2, "sources": []}'],
)
def test_a_damaged_list_is_named_and_kept(upstream, text):
    write(sources_file(), text)
    assert_one_line_error(toolkit("add", upstream), "sources.json")
    assert Path(sources_file()).read_text() == text


@pytest.mark.parametrize("folder", ["tune-sql", "my-own"])
def test_remove_keeps_what_the_user_wrote_in_a_clone_unless_forced(upstream, folder):
    add(upstream.as_uri())
    file = skill(clone() / "skills" / folder, "Mine.")
    assert_one_line_error(toolkit("remove", "kit"), folder, "toolkit remove kit --force")
    assert "Mine." in file.read_text()
    assert toolkit("remove", "kit", "--force").returncode == 0
    assert not clone().exists()


def test_an_edit_that_was_committed_in_the_clone_is_kept_too(upstream):
    add(upstream.as_uri())
    file = skill(clone() / "skills/my-own")
    commit_all(clone())
    commit_all(upstream)
    assert "--force" in toolkit("update").stderr
    assert file.exists()


def test_plugins_that_a_marketplace_only_points_to_are_named(root):
    plugins = [{"name": "far", "source": {"source": "github", "repo": "acme/far"}}]
    plugins.append({"name": "near", "source": "./near"})
    write(root / ".claude-plugin/marketplace.json", {"name": "market", "plugins": plugins})
    assert_one_line_error(toolkit("add", root), "holds no skills", "acme/far")
    skill(root / "near/skills/sew")
    assert "points to 1 plugin, such as acme/far" in add(root).stderr


def test_a_skills_file_stands_for_its_folder(root):
    assert "Added sew: 1 skill" in add(skill(root / "sew")).stdout


def test_in_a_project_list_says_where_the_users_skills_are(upstream, root, home):
    add(upstream)
    skill(root / ".claude/skills/deploy")
    result = toolkit("list", cwd=root)
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["deploy"]
    assert "cd ~ && toolkit list" in result.stderr
    assert "tune-sql" in toolkit("list", cwd=home).stdout
    assert "tune-sql" in toolkit("list", "--source", "kit", cwd=root).stdout
    assert toolkit("list", cwd=upstream).stderr == ""


def test_an_update_goes_on_when_one_of_the_chosen_skills_is_gone(upstream):
    add(upstream.as_uri(), "--only", "tune-sql", "--only", "dockerize")
    shutil.rmtree(upstream / "skills/ops")
    commit_all(upstream)
    [change] = json.loads(toolkit("update", "--json").stdout)
    assert change["removed"] == ["dockerize"]


def test_a_damaged_clone_can_be_fetched_anew_or_removed(upstream):
    add(upstream.as_uri())
    commit_all(upstream)
    shutil.rmtree(clone() / ".git")
    assert "toolkit update kit --force" in toolkit("update").stderr
    assert toolkit("update", "--force").returncode == 0
    shutil.rmtree(clone() / ".git")
    assert toolkit("remove", "kit").returncode == 0
