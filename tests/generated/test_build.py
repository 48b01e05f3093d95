"""The generated files."""

import csv
import json
import os
import shutil
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from helpers import (
    PROJECT,
    add_filler,
    assert_one_line_error,
    commit_all,
    decide,
    git,
    index_of,
    markdown,
    run,
    skill,
    toolkit,
    write,
)
from markdown_it import MarkdownIt

from agent_toolkit import build_index, check


def generated(root):
    return [(root / name).read_bytes() for name in ("INDEX.json", "NAVIGATION.md")]


def test_the_index_has_the_documented_shape(catalog):
    markdown(catalog / "plugins/kit/agents/helper.md", description="Helps.", model="opus")
    phase = {"phase": "Plan", "owner_agent": "helper", "skills": ["tune-sql"]}
    markdown(catalog / "workflows/ship.md", when_to_use="Shipping.", phases=[phase])
    commit_all(catalog, env={"GIT_COMMITTER_DATE": "2026-03-04T12:00:00+02:00"})
    assert "3 skills (1 installed, 2 library)" in toolkit("build-index").stdout
    index = index_of(catalog)
    assert index["generated_at"] == "2026-03-04T10:00:00+00:00"
    assert list(index["counts"].values()) == [1, 2, 3, 1, 1, 3]
    assert index["categories"][1] == {"id": "devops", "count": 1, "installed": 1, "library": 0}
    assert index["skills"][0] | {"digest": ""} == {
        "id": "dockerize",
        "name": "dockerize",
        "description": "Write Dockerfiles and shrink container images.",
        "tier": "installed",
        "namespace": "kit:dockerize",
        "path": "plugins/kit/skills/dockerize/SKILL.md",
        "category": "devops",
        "tags": [],
        "triggers": ["docker", "container image"],
        "digest": "",
    }
    assert index["agents"][0]["model"] == "opus"
    assert index["workflows"][0]["when"] == "Shipping."
    assert index["workflows"][0]["phases"] == [phase | {"exit_criteria": "", "failure_modes": ""}]
    lines = (catalog / "INDEX.json").read_text().splitlines()
    assert sum('"path"' in line for line in lines) == 5


def test_build_commit_clone_and_build_again(catalog, tmp_path):
    commit_all(catalog, env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    toolkit("build-index")
    commit_all(catalog)
    clone = tmp_path / "clone"
    git(tmp_path, "clone", catalog, clone)
    assert decide("postgres", cwd=clone / "library")["choice"]["id"] == "tune-sql"
    before = (clone / "INDEX.json").stat().st_mtime_ns
    assert "Nothing changed" in toolkit("build-index", cwd=clone).stdout
    assert (clone / "INDEX.json").stat().st_mtime_ns == before
    assert git(clone, "status", "--porcelain") == ""
    assert toolkit("check", cwd=clone).returncode == 0


def test_an_edit_to_a_body_makes_the_index_stale(catalog):
    build_index()
    path = catalog / "library/data/tune-sql/SKILL.md"
    write(path, path.read_text() + "More.")
    before = generated(catalog)
    result = toolkit("check")
    assert (result.returncode, generated(catalog)) == (1, before)
    for named in ("INDEX.json", "library/data/tune-sql/SKILL.md", "toolkit build-index"):
        assert named in result.stdout
    assert build_index().changes["changed"] == ["library/data/tune-sql/SKILL.md"]
    assert check().ok


@pytest.mark.parametrize("state", ["no repository", "no commit", "no git program"])
def test_the_stamp_is_null_without_a_commit(catalog, state):
    if state != "no repository":
        git(catalog, "init", "-q")
    env = {"PATH": ""} if state == "no git program" else {}
    assert toolkit("build-index", env=env).returncode == 0
    assert index_of(catalog)["generated_at"] is None


def test_hash_seed_locale_and_file_order_change_nothing(catalog, tmp_path):
    skill(catalog / "library/küche/crème", "Crème brûlée, 甜点.", tags=["süß"], mcp_server="a, b")
    add_filler(catalog, 320)  # Enough for the parallel reader.
    twin = tmp_path / "twin"
    for path in sorted(catalog.rglob("SKILL.md"), reverse=True):
        write(twin / path.relative_to(catalog), path.read_bytes())
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    answers = []
    for folder, env in (
        (catalog, {"PYTHONHASHSEED": 1}),
        (twin, ascii_only | {"PYTHONHASHSEED": 2}),
    ):
        assert toolkit("build-index", "-C", folder, env=env).returncode == 0
        answers.append(toolkit("route", "-C", folder, "--explain", "crème docker", env=env).stdout)
    assert generated(catalog) == generated(twin)
    assert answers[0].replace(str(catalog), "") == answers[1].replace(f"{twin}/", "")


@pytest.mark.parametrize("name", ["INDEX.json", "NAVIGATION.md"])
def test_someone_elses_file_is_kept_without_force(catalog, name):
    write(catalog / name, '{"mine": 1}')
    assert_one_line_error(toolkit("build-index"), name, "--force")
    assert (catalog / name).read_text() == '{"mine": 1}'
    assert check().fix.endswith("--force")
    assert toolkit("build-index", "--force").returncode == 0
    assert check().ok


def test_merge_conflicts_in_generated_files_are_rebuilt(catalog):
    build_index()
    clean = generated(catalog)
    for name, text in zip(("INDEX.json", "NAVIGATION.md"), clean, strict=True):
        write(catalog / name, b"<<<<<<< a\n" + text + b"=======\n" + text + b">>>>>>> b\n")
    assert build_index().ok
    assert generated(catalog) == clean


def test_a_full_index_is_not_replaced_by_an_empty_one(catalog):
    build_index()
    shutil.rmtree(catalog / "library")
    shutil.rmtree(catalog / "plugins")
    assert_one_line_error(toolkit("build-index"), "no skills were found", "--force")
    assert index_of(catalog)["counts"]["skills_total"] == 3


@pytest.mark.parametrize("name", ["INDEX.json", "routing"])
def test_output_is_never_written_through_a_link(catalog, tmp_path, name):
    skill(catalog / "library/issues", mcp_server="github")
    (tmp_path / "outside").mkdir()
    os.symlink(tmp_path / "outside" / ("file" if "." in name else ""), catalog / name)
    assert_one_line_error(toolkit("build-index", "--force"), "link")
    assert list((tmp_path / "outside").iterdir()) == []


def test_a_repositorys_own_git_settings_run_nothing(catalog):
    commit_all(catalog)
    git(catalog, "config", "core.fsmonitor", f"touch {catalog}/ran; false")
    for command in (["build-index"], ["check", "--staged"], ["route", "docker"]):
        toolkit(*command)
    assert not (catalog / "ran").exists()


def test_an_oversized_index_is_warned_of(root):
    for number in range(20):
        write(
            root / f"library/s{number}/SKILL.md", f"---\ntags: [t{number}{'x' * 30_000}]\n---\nHi."
        )
    assert [problem.rule for problem in build_index(root).problems] == ["index-size"]


def test_navigation_keeps_text_as_text_and_its_links_work(root):
    text = "a | b `c` <b>d</b> [e](f) *g* _h_ &amp; ~~i~~ \\"
    skill(root / "library/one (1)/x y", text)
    skill(root / "plugins/kit/skills/z", category="one (1)")
    build_index(root)
    tokens = MarkdownIt("js-default", {"html": True}).parse((root / "NAVIGATION.md").read_text())
    cells = [token.children for token in tokens if token.type == "inline"]
    assert [text] in [[part.content for part in cell if part.type == "text"] for cell in cells]
    links = [part.attrs["href"] for cell in cells for part in cell if part.type == "link_open"]
    assert links[:4] == ["#installed-skills", "#one-1", "#library-skills", "#one-1-1"]
    assert [(root / unquote(link)).is_file() for link in links[4:]] == [True, True]


def test_the_mcp_registry(catalog):
    skill(catalog / "library/issues", **{"allowed-tools": "Read mcp__github__create_issue"})
    write(catalog / "plugins/kit/.mcp.json", {"mcpServers": {"github": {"command": "x"}}})
    write(catalog / "needs.csv", "skill_name;mcp_server;note\ndockerize;docker;use the CLI\n")
    settings = '[mcp]\ntable = "needs.csv"\n[mcp.skills]\ntune-sql = {server = "pg", note = "=1+1"}'
    write(catalog / "toolkit.toml", settings)
    build_index()
    folder = catalog / "routing/registry"
    assert list(csv.reader((folder / "skill-to-mcp.csv").read_text().splitlines())) == [
        ["skill_name", "mcp_server", "note", "configured"],
        ["dockerize", "docker", "use the CLI", "False"],
        ["issues", "github", "", "True"],
        ["tune-sql", "pg", "'=1+1", "False"],
    ]
    assert len(json.loads((folder / "registry.json").read_text())["servers"]) == 3
    shutil.rmtree(catalog / "library/issues")
    (catalog / "toolkit.toml").unlink()
    build_index()
    assert list(folder.iterdir()) == []


def test_the_script_is_the_same_command(catalog):
    assert run(sys.executable, PROJECT / "scripts/build_index.py").returncode == 0
    assert check().ok


def test_control_codes_never_reach_the_table(root):
    skill(root / "library/bake", mcp_server="oven\a", mcp_note="x\x1b]0;title\x9b")
    build_index(root)
    lines = (root / "routing/registry/skill-to-mcp.csv").read_text().split("\n")
    assert all(line.isprintable() for line in lines)


def test_an_index_of_the_first_release_routes_and_is_rebuilt(catalog):
    old = (Path(__file__).parent / "INDEX-0.1.json").read_bytes()
    write(catalog / "INDEX.json", old)
    assert decide("postgres", "--index", "INDEX.json")["choice"]["id"] == "tune-sql"
    assert toolkit("route", "postgres").stderr == ""
    assert toolkit("build-index").returncode == 0
    assert index_of(catalog) == json.loads(old)
