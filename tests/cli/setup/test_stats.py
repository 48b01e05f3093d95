import json
import tracemalloc

from helpers import assert_one_line_error, skill, toolkit, write

from agent_toolkit.hosts.registry import host_named
from agent_toolkit.reports.transcripts import read_usage
from agent_toolkit.system.user import settings_file


def prompt(text="hello"):
    return {"type": "user", "message": {"content": text}, "timestamp": "2026-03-01T12:00:00Z"}


def suggestion(name):
    text = f"agent-toolkit suggests the skill {name} (matched: x; 90% sure)."
    return {
        "type": "attachment",
        "attachment": {"type": "hook_additional_context", "content": [text]},
    }


def call(tool, **arguments):
    content = [{"type": "tool_use", "name": tool, "input": arguments}]
    return {"type": "assistant", "message": {"content": content}}


def save(home, name, *rows):
    lines = [row if isinstance(row, bytes) else json.dumps(row).encode() for row in rows]
    return write(home / f".claude/projects/p/{name}.jsonl", b"\n".join(lines))


def counts(*arguments, **options):
    report = json.loads(toolkit("stats", "--json", *arguments, **options).stdout)
    keys = ("suggested", "loaded_after_suggestion", "loaded_alone", "typed")
    return {row["id"]: [row[key] for key in keys] for row in report["skills"]}


def test_each_kind_of_use_is_counted_under_the_skills_id(home):
    file = skill(home / ".claude/skills/sew", name="sew-buttons")
    read = call("Read", file_path=str(file))
    save(home, "a", prompt(), suggestion("sew"), read, read, prompt(), call("Skill", skill="sew"))
    save(home, "b", prompt(), suggestion("sew"))
    save(home, "c", prompt(), call("Skill", skill="kit:sew-buttons"))
    save(home, "d", prompt("<command-name>/sew</command-name>"), read)
    assert counts() == {"sew": [2, 1, 2, 1]}
    assert "sew            2            1      2      1" in toolkit("stats").stdout


def test_what_a_fork_copied_counts_once(home):
    rows = [prompt(), suggestion("sew"), call("Skill", skill="knit"), call("Skill", skill="sew")]
    rows = [row | {"uuid": f"row-{number}"} for number, row in enumerate(rows)]
    save(home, "fork", *rows)
    save(home, "parent", *rows[:3])
    assert counts() == {"sew": [1, 1, 0, 0], "knit": [0, 0, 1, 0]}
    assert "1 prompt in 2 conversations" in toolkit("stats").stdout


def test_the_agents_own_commands_and_subagents_are_no_skills(home):
    listing = {"type": "attachment", "attachment": {"type": "skill_listing", "names": ["deploy"]}}
    typed = [prompt(f"<command-name>/{name}</command-name>") for name in ("clear", "deploy")]
    save(home, "a", listing, *typed, call("Agent", subagent_type="Explore"))
    assert counts() == {"deploy": [0, 0, 0, 1]}


def test_odd_rows_are_skipped_and_nothing_is_stored(home):
    odd = [b"\xff\x00", b'["user"]', b'{"type": "user"', b'"user"' + b"[" * 100_000]
    odd += [
        call("Skill", skill=3),
        prompt("zebrafish") | {"timestamp": "9999-12-31T23:59:59-23:00"},
    ]
    file = save(home, "a", *odd, call("Skill", skill="sew"))
    assert counts() == {"sew": [0, 0, 1, 0]}
    assert toolkit("stats").returncode == 0
    others = [path for path in home.rglob("*") if path.is_file() and path != file]
    assert not any(b"zebrafish" in path.read_bytes() for path in others)


def test_a_huge_row_is_never_held_whole_and_moves_the_bar(home):
    save(home, "a", prompt("x" * 64 * 2**20), call("Skill", skill="sew"))
    steps = []

    def progress(items, total, label):
        for item in items:
            steps.append(total)
            yield item

    tracemalloc.start()
    usage = read_usage([host_named("claude")], {}, progress)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (usage.skills["sew"].alone, steps) == (1, [64] * 64)
    assert peak < 32 * 2**20


def test_an_ignored_suggestion_comes_with_the_setting_that_mutes_it(home):
    for name in "abc":
        save(home, name, prompt(), suggestion("sew"), suggestion("knit"))
    save(home, "d", prompt(), suggestion("darn"), call("Skill", skill="knit"))
    setting = toolkit("stats").stdout.splitlines()[-1]
    assert json.loads(setting) == {"mute": ["sew"]}
    write(settings_file(), setting)
    assert "mute" not in toolkit("stats").stdout


def test_a_log_comes_first_unless_the_conversations_are_asked_for(catalog, home):
    assert_one_line_error(toolkit("stats"), "no agent has saved")
    save(home, "a", prompt(), suggestion("sew"))
    env = {"TOOLKIT_LOG": home / "log.jsonl"}
    toolkit("route", "postgres", env=env)
    with open(home / "log.jsonl", "a") as log:
        log.write("[" * 100_000)
    result = toolkit("stats", "--json", env=env)
    assert json.loads(result.stdout)["skills"] == {"tune-sql": 1}
    assert "log.jsonl:2: not a decision" in result.stderr
    assert counts("--conversations", env=env) == {"sew": [1, 0, 0, 0]}
