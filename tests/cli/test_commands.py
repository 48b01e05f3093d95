"""The command line, through a pipe and on a terminal."""

import json
import os
import subprocess
import sys

import pytest
from helpers import (
    TOOLKIT,
    assert_one_line_error,
    decide,
    index_of,
    markdown,
    skill,
    toolkit,
    write,
)

from agent_toolkit import Catalog, __version__, build_index


def on_terminal(*arguments, env=None):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm-256color", "COLUMNS": "80"} | (env or {})
    with subprocess.Popen([TOOLKIT, *arguments], stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # How Linux says that the other end has closed.
            pass
    os.close(ours)
    return shown.decode()


def test_a_decision_has_the_documented_keys_and_equals_pythons(catalog):
    decision = decide("shrink a docker image")
    assert decision == json.loads(json.dumps(Catalog().route("shrink a docker image").to_dict()))
    assert decision.keys() >= {"task", "strategy", "rules", "choice", "matches", "parts", "mcp"}
    assert decision["choice"] == decision["matches"][0]
    assert " ".join(decision["choice"]) == (
        "kind id path tier namespace category description score confidence matched"
    )


@pytest.mark.parametrize("command", [["route", "docker"], ["route", "--json", "docker"], ["hook"]])
def test_the_fast_path_imports_nothing_heavy(catalog, command):
    build_index()
    env = {"PYTHONPROFILEIMPORTTIME": 1}
    result = toolkit(*command, "-C", catalog, stdin='{"prompt": "docker"}', env=env)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "dockerize" in result.stdout
    assert "tantivy" in imported
    assert imported.isdisjoint({"typer", "rich", "yaml", "git", "numpy", "openai"})


def test_both_ways_in_give_the_same(catalog):
    plain = toolkit("route", "docker image").stdout
    assert "kit:dockerize" in plain
    assert toolkit("route", "docker", "image", "--top", "5").stdout == plain
    assert (
        toolkit("-C", catalog, "route", "-", stdin="docker image".encode("utf-16")).stdout == plain
    )


def test_exit_statuses(catalog):
    assert [toolkit("route", task).returncode for task in ("docker", "hello")] == [0, 1]
    assert toolkit("route", "docker", "--no-such-flag").returncode == 2
    assert toolkit("--version").stdout == f"toolkit {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["route", " "], "the task is empty"),
        (["route", "x", "--top", "0"], "--top"),
        (["route", "x", "--tier", "gold"], "installed or library"),
        (["route", "x", "--category", "devop"], "did you mean devops?"),
        (["route", "x", "--scorer", "best"], "full or triggers"),
        (["route", "x", "-C", "nowhere"], "not a folder"),
        (["route", "--batch", "none.jsonl"], "none.jsonl: No such file"),
        (["show", "dockerise"], "did you mean dockerize?"),
        (["check", "--staged"], "needs git"),
        (["stats"], "TOOLKIT_LOG"),
    ],
)
def test_mistakes_get_one_line(catalog, arguments, said):
    assert_one_line_error(toolkit(*arguments), said)


@pytest.mark.parametrize(
    "command", [["route", "x"], ["build-index"], ["check"], ["list"], ["lint"]]
)
def test_no_catalog(command):
    assert_one_line_error(toolkit(*command), "no catalog here", "-C DIR")


def test_a_task_past_the_limit(catalog):
    assert_one_line_error(toolkit("route", "-", stdin="docker " * 200_000), "1 MiB")


@pytest.mark.parametrize("scorer", ["full", "triggers"])
def test_filters_and_top(catalog, scorer):
    def found(*flags):
        return [m["id"] for m in decide("docker postgres", "--scorer", scorer, *flags)["matches"]]

    assert found("--tier", "library") == found("--category", "Data") == ["tune-sql"]
    assert (len(found()), len(found("--top", "1"))) == (2, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_batch_puts_an_error_in_place_of_a_bad_line(catalog, encoding):
    lines = ['{"task": "docker", "id": 7}', "", "oops", '{"task": 3}', '{"task": "grüß dich"}']
    result = toolkit("route", "--batch", "-", stdin="\r\n".join(lines).encode(encoding))
    first, *bad, last = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, first["choice"]["id"], first["id"]) == (2, "dockerize", 7)
    assert [row["line"] for row in bad if row["error"]] == [3, 4]
    assert (last["task"], last["choice"]) == ("grüß dich", None)
    assert toolkit("route", "--batch", write("ok.jsonl", lines[-1])).returncode == 0


def test_a_long_batch_from_a_file_equals_one_from_a_pipe(catalog):
    tasks = ["docker", "slow postgres", "", "hello"] * 100
    text = "".join(json.dumps({"task": task, "id": at}) + "\n" for at, task in enumerate(tasks))
    from_file = toolkit("route", "--batch", write("tasks.jsonl", text), "--log", "log.jsonl")
    assert from_file.stdout == toolkit("route", "--batch", "-", stdin=text).stdout
    assert json.loads(from_file.stdout.splitlines()[-3])["choice"]["id"] == "tune-sql"
    assert (from_file.returncode, len(from_file.stderr.splitlines())) == (2, 100)
    assert json.loads(toolkit("stats", "log.jsonl", "--json").stdout)["decisions"] == 300


def test_an_index_alone(catalog, tmp_path):
    build_index()
    index = index_of(catalog)
    alone = write(tmp_path / "alone.json", index)
    assert decide("slow postgres", "--index", alone, cwd=tmp_path)["choice"]["id"] == "tune-sql"
    assert "Speed up" in toolkit("show", "tune-sql", "--index", alone).stdout
    index["skills"][0]["path"] = "../../secret"
    assert_one_line_error(toolkit("route", "x", "--index", write(alone, index)), "leads outside")
    assert_one_line_error(toolkit("route", "x", "--index", write(alone, "[1]")), "not an index")


def test_list_and_show(catalog):
    rows = [line.split("\t") for line in toolkit("list", "--tier", "library").stdout.splitlines()]
    assert [row[0] for row in rows] == ["tune-sql", "release-notes"]
    path = "plugins/kit/skills/dockerize/SKILL.md"
    for name in ("dockerize", "kit:dockerize", path, path.removesuffix("/SKILL.md")):
        assert toolkit("show", name).stdout == (catalog / path).read_text()
    skill(catalog / "library/dockerize")
    result = toolkit("show", "dockerize")
    assert (result.returncode, result.stderr.split()[-2:]) == (
        2,
        [path, "library/dockerize/SKILL.md"],
    )


def test_completion(catalog):
    env = {"_TOOLKIT_COMPLETE": "complete_bash", "COMP_WORDS": "toolkit show tu", "COMP_CWORD": 2}
    assert toolkit(env=env).stdout.split() == ["tune-sql"]


@pytest.mark.parametrize("command", [["route", "kiln"], ["list"], ["show", "kiln"]])
def test_markup_and_escape_codes_stay_text(catalog, command):
    skill(catalog / "library/kiln", "[red]Hot[/] \x1b]0;x\x07 :fire:", "\x1b[2J")
    for shown in (on_terminal(*command), toolkit(*command).stdout):
        assert "[red]Hot[/]" in shown
        assert ":fire:" in shown
        assert "\x1b]0" not in shown
        assert "\x1b[2J" not in shown


def test_a_terminal_gets_colour_phases_and_a_hint(catalog):
    phase = {"phase": "Glaze", "owner_agent": "potter", "exit_criteria": "It shines."}
    markdown(catalog / "workflows/pottery.md", when_to_use="Making pots.", phases=[phase])
    shown = on_terminal("route", "pottery")
    assert all(text in shown for text in ("32m", "Glaze", "potter", "It shines."))
    assert "32m" not in on_terminal("route", "pottery", env={"NO_COLOR": "1"})
    assert "\x1b" not in toolkit("route", "pottery").stdout
    assert "--nearest" in on_terminal("route", "good morning")
    assert "tune-sql" in toolkit("route", "--nearest", "are you feeling slow today?").stdout


@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [("onnxruntime", ["route", "x", "--semantic"], "semantic"), ("mcp", ["serve"], "mcp")],
)
def test_a_missing_extra_prints_its_install_command(catalog, module, command, extra):
    hide = (
        f"import sys; sys.modules['{module}'] = None; import agent_toolkit.__main__ as m; m.main()"
    )
    result = subprocess.run([sys.executable, "-c", hide, *command], capture_output=True, text=True)
    assert_one_line_error(result, f'pip install ".[{extra}]"')


def test_the_log_is_opt_in_and_stats_sum_it_up(catalog, home):
    toolkit("route", "postgres zebrafish")
    assert not any(b"zebrafish" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    env = {"TOOLKIT_LOG": home / "log.jsonl"}
    tasks = "".join(f'{{"task": "{task}"}}\n' for task in ["postgres"] * 3)
    toolkit("route", "--batch", "-", stdin=tasks, env=env)
    toolkit("route", "hello", env=env)
    assert json.loads(toolkit("stats", "--json", env=env).stdout) == {
        "decisions": 4,
        "silent": 1,
        "silent_share": 0.25,
        "strategies": {"first-match": 3},
        "skills": {"tune-sql": 3},
        "never_chosen": ["dockerize"],
        "worth_installing": ["tune-sql"],
    }
    assert "tune-sql  3  ███" in toolkit("stats", env=env).stdout


def test_a_terminal_gets_no_stray_blank_line(catalog):
    toolkit("build-index")
    assert on_terminal("check", env={"TERM": "dumb"}) == "The index is current.\r\n"


def test_a_miss_is_not_shown_as_a_likely_answer(catalog):
    decision = Catalog(catalog).route("are you feeling slow today?", nearest=True)
    assert decision.choice is None
    assert 0 < decision.nearest[0].confidence < 0.5
