"""`toolkit enrich`, against a stand-in for a model server."""

import json
import shutil
import signal
import subprocess
import threading

import pytest
from helpers import (
    TOOLKIT,
    add_filler,
    assert_one_line_error,
    commit_all,
    decide,
    git,
    skill,
    toolkit,
    write,
)
from live.stand_in import StandIn

from agent_toolkit.system.user import data_folder

TUNE_SQL = "library/data/tune-sql/SKILL.md"


def message_in(request):
    return json.loads(request.body["messages"][1]["content"])


def answer(request):
    message = message_in(request)
    items = []
    for key in (each["key"] for each in message["skills"]):
        tasks = [f"{language} {key} {n}" for language in message["languages"] for n in range(3)]
        if key == "tune-sql":
            tasks.append("the checkout page takes ages to load")
        items.append({"key": key, "tasks": tasks, "words": [f"word for {key}"]})
    return f"```json\n{json.dumps({'examples': items})}\n```"


@pytest.fixture
def server(monkeypatch):
    with StandIn(answer) as server:
        monkeypatch.setenv("TOOLKIT_MODEL_URL", server.url)
        yield server


def enrich(*arguments):
    return toolkit("enrich", "--model", "m", "--yes", *arguments)


def asked(server):
    keys = [each["key"] for request in server.requests for each in message_in(request)["skills"]]
    server.requests.clear()
    return sorted(keys)


def rows(catalog):
    lines = (catalog / "routing/examples.jsonl").read_text().splitlines()
    return {row["path"]: row for row in map(json.loads, lines)}


def test_it_says_what_it_costs_and_asks(catalog, server):
    for stdin, status in [("", 2), ("\n", 1), ("no\n", 1)]:
        result = toolkit("enrich", "--model", "m", stdin=stdin)
        assert result.returncode == status
        assert "3 skills" in result.stderr
        assert "tokens" in result.stderr
    assert (server.requests, (catalog / "routing").exists()) == ([], False)
    assert toolkit("enrich", "--model", "m", stdin="y\n").returncode == 0


def test_examples_are_written_sorted_and_count(catalog, server):
    task = "the checkout page takes ages to load"
    assert decide(task)["choice"] is None
    assert "Wrote examples for 3 skills to routing/examples.jsonl" in enrich().stdout
    assert list(rows(catalog)) == sorted(rows(catalog))
    assert list(rows(catalog)[TUNE_SQL]) == ["path", "tasks", "words", "digest"]
    assert decide(task)["choice"]["id"] == "tune-sql"


def test_only_what_the_model_reads_makes_examples_stale(catalog, server):
    long_body = "Read the plan. " * 50
    skill(catalog / "library/data/tune-sql", "Speed up queries.", long_body)
    enrich()
    asked(server)
    skill(catalog / "library/data/tune-sql", "Speed up queries.", long_body + "And more.")
    assert (enrich().stdout, asked(server)) == ("The examples are current.\n", [])
    skill(catalog / "library/data/tune-sql", "Speed up MySQL.", long_body)
    skill(catalog / "library/rotate-logs")
    enrich("tune-sql")
    assert asked(server) == ["tune-sql"]
    enrich()
    assert (asked(server), len(rows(catalog))) == (["rotate-logs"], 4)


def test_lines_by_people_and_damaged_lines_stay(catalog, server):
    own = ['{ "path":"./%s", "tasks": ["my own"] }' % TUNE_SQL, '{"path": "cut off']  # noqa: UP031
    own.append('{"path": "library/gone/SKILL.md", "tasks": ["still mine"]}')
    file = write(catalog / "routing/examples.jsonl", "\ufeff" + "\r\n".join(own))
    enrich()
    assert asked(server) == ["dockerize", "release-notes"]
    assert set(own) < set(file.read_text().splitlines())


def test_lines_follow_moved_skills_and_go_with_deleted_ones(catalog, server):
    enrich()
    asked(server)
    (catalog / "library/data").rename(catalog / "library/db")
    (catalog / "library/writing/release-notes/SKILL.md").unlink()
    report = json.loads(enrich("--json").stdout)
    assert (report["reused"], report["dropped"], asked(server)) == (1, 2, [])
    assert [path.split("/")[1] for path in rows(catalog)] == ["db", "kit"]


def test_copies_of_a_skill_are_paid_for_once(catalog, server):
    shutil.copytree(catalog / "library/data", catalog / "library/db")
    for arguments in ([], ["--language", "de"]):
        enrich(*arguments)
        assert asked(server) == ["dockerize", "release-notes", "tune-sql"]
        copy = rows(catalog)[TUNE_SQL.replace("data", "db")]
        assert copy | {"path": TUNE_SQL} == rows(catalog)[TUNE_SQL]


def test_a_language_is_added_and_kept(catalog, server):
    enrich()
    english = rows(catalog)[TUNE_SQL]["tasks"]
    server.requests.clear()
    enrich("--language", "German")
    assert message_in(server.requests[0])["languages"] == ["german"]
    assert rows(catalog)[TUNE_SQL]["tasks"][: len(english) + 1] == [*english, "german tune-sql 0"]
    asked(server)
    enrich("--language", "german, en")
    assert asked(server) == []
    skill(catalog / "library/data/tune-sql", "Speed up MySQL.")
    enrich()
    assert message_in(server.requests[0])["languages"] == ["english", "german"]


def test_the_model_sees_the_nearest_rivals(catalog, server):
    add_filler(catalog, 30)
    skill(catalog / "library/tune-mysql", "Speed up slow MySQL queries with indexes.")
    enrich("tune-sql")
    [shown] = message_in(server.requests[0])["skills"]
    assert shown["rivals"][0] == "tune-mysql: Speed up slow MySQL queries with indexes."


def test_a_bad_batch_costs_only_itself(catalog, server):
    server.model = lambda request: answer(request).replace('"key": "tune-sql"', '"key": "other"')
    result = enrich("--batch-size", 1, "--jobs", 2)
    assert (result.returncode, len(rows(catalog))) == (1, 2)
    assert "no usable examples" in result.stderr
    asked(server)
    server.model = answer
    assert (enrich().returncode, asked(server)) == (0, ["tune-sql"])


def test_it_gives_up_after_three_failures_in_a_row(catalog, server):
    add_filler(catalog, 10)
    server.model = lambda request: "I would rather not."
    result = enrich("--batch-size", 1)
    assert (result.returncode, len(server.requests)) == (2, 3)
    assert not (catalog / "routing").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_what_it_has(catalog, server, stop):
    reached, released = threading.Event(), threading.Event()

    def stall_on_the_third(request):
        if len(server.requests) == 3:
            reached.set()
            released.wait(60)
        return answer(request)

    server.model = stall_on_the_third
    server.handle_error = lambda *_: None  # The reply finds its reader gone.
    command = [TOOLKIT, "enrich", "--model", "m", "--yes", "--batch-size", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        assert reached.wait(60)
        process.send_signal(stop)
        process.wait(30)
    released.set()
    assert len(rows(catalog)) == 2
    asked(server)
    enrich()
    assert asked(server) == ["release-notes"]


def test_personal_examples_lie_in_the_data_folder(home, tmp_path, server):
    mine = skill(home / ".claude/skills/tune-sql", "Speed up queries.")
    skill(tmp_path / "kit/skills/deploy")
    shipped = {"path": "skills/deploy/SKILL.md", "tasks": ["put it live"], "digest": "x"}
    write(tmp_path / "kit/routing/examples.jsonl", shipped)
    toolkit("add", tmp_path / "kit")
    enrich()
    assert asked(server) == ["tune-sql"]
    with open(f"{data_folder()}/examples.jsonl") as file:
        assert json.load(file)["path"] == str(mine)
    assert decide("the checkout page takes ages to load")["choice"]["id"] == "tune-sql"


def test_refusals(catalog, server, tmp_path):
    for arguments, said in [
        ([], "say who writes"),
        (["--with", "cursor"], "--with takes one of claude, codex, gemini"),
        (["--model", "m", "--jobs", "0"], "--jobs must be"),
        (["--model", "m", "tune-sq"], "did you mean tune-sql"),
    ]:
        assert_one_line_error(toolkit("enrich", *arguments), said)
    result = toolkit("enrich", "--with", "claude", env={"PATH": tmp_path})
    assert_one_line_error(result, "not on the PATH")
    (catalog / "routing").symlink_to(tmp_path)
    assert_one_line_error(enrich(), "never written through")
    assert server.requests == []


def test_an_agent_runs_in_an_empty_folder_and_its_failure_is_quoted(catalog, tmp_path, monkeypatch):
    script = '#!/bin/sh\necho "Error: not signed in, with $(ls -A | wc -l) files" >&2\nexit 1\n'
    write(tmp_path / "bin/claude", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    result = toolkit("enrich", "--with", "claude", "--yes")
    assert result.returncode == 2
    assert "Claude Code failed: Error: not signed in, with 0 files" in result.stderr


def test_a_run_for_one_skill_keeps_the_examples_of_another_that_moved(catalog, server):
    enrich()
    asked(server)
    (catalog / "library/data").rename(catalog / "library/db")
    enrich("dockerize")
    enrich()
    assert (asked(server), len(rows(catalog))) == ([], 3)


@pytest.mark.parametrize("partial", ["sparse", "submodule"])
def test_skills_that_are_not_checked_out_keep_their_examples(catalog, server, partial):
    if partial == "submodule":
        commit_all(catalog / "library/data")
    enrich()
    commit_all(catalog)
    if partial == "submodule":
        shutil.rmtree(catalog / "library/data")
    else:
        git(catalog, "sparse-checkout", "set", "plugins", "routing")
    assert enrich().stdout == "The examples are current.\n"
    assert len(rows(catalog)) == 3
    assert toolkit("lint", "--rule", "stale-examples").stdout == "No problems.\n"


def test_files_that_a_sparse_checkout_lacks_are_not_started_afresh(catalog, server):
    enrich()
    toolkit("teach", "the page crawls", "tune-sql")
    commit_all(catalog)
    git(catalog, "sparse-checkout", "set", "library")
    for result in (enrich(), toolkit("teach", "hello there", "--none")):
        assert_one_line_error(result, "git sparse-checkout add routing")
    assert not (catalog / "routing").exists()
