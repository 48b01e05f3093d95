"""Real catalogs, real repositories and the installed command."""

import json
import os
import random
import shutil
import subprocess
import sysconfig
from pathlib import Path

import yaml

PROJECT = Path(__file__).resolve().parents[1]
SCRIPTS = sysconfig.get_path("scripts")
TOOLKIT = shutil.which("toolkit", path=SCRIPTS)


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict | list):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def markdown(path, body="", **fields):
    return write(path, f"---\n{yaml.safe_dump(fields, allow_unicode=True)}---\n{body}")


def skill(folder, description="Does one thing.", body="", **fields):
    fields = {"name": Path(folder).name, "description": description} | fields
    return markdown(Path(folder, "SKILL.md"), body, **fields)


def small_catalog(root):
    skill(
        root / "plugins/kit/skills/dockerize",
        "Write Dockerfiles and shrink container images.",
        category="devops",
        triggers=["docker", "container image"],
    )
    skill(
        root / "library/data/tune-sql",
        "Speed up slow Postgres queries with indexes.",
        triggers=["postgres", "slow query"],
    )
    skill(
        root / "library/writing/release-notes",
        "Draft release notes from merged changes.",
        triggers=["changelog", "release notes"],
    )
    return root


def add_filler(root, count):
    """Skills made of invented words, so that only the catalog's size changes."""
    rng = random.Random(count)
    syllables = [a + b for a in "bdfgklmnprstvz" for b in ("ax", "ek", "ix", "oz", "uv")]
    vocabulary = ["".join(rng.sample(syllables, 3)) for _ in range(count * 3)]
    for number in range(count):
        words = rng.sample(vocabulary, 12)
        folder = root / f"library/filler-{number % 7}/{words[0]}-{number}"
        header = f"name: {folder.name}\ndescription: {' '.join(words[:8])}\ntags: [{words[8]}]"
        write(folder / "SKILL.md", f"---\n{header}\n---\n{' '.join(words)}\n")


def run(*command, stdin="", cwd=None, env=None, **options):
    result = subprocess.run(
        [str(word) for word in command],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        capture_output=True,
        cwd=cwd,
        env=os.environ | {key: str(value) for key, value in (env or {}).items()},
        timeout=300,
        **options,
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert "Traceback" not in result.stderr, result.stderr
    assert "is multi-threaded" not in result.stderr, result.stderr
    return result


def toolkit(*arguments, wrapper=(), **options):
    return run(*wrapper, TOOLKIT, *arguments, **options)


def decide(task, *arguments, **options):
    return json.loads(toolkit("route", task, "--json", *arguments, **options).stdout)


def git(root, *arguments, **options):
    result = run("git", *arguments, cwd=root, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def commit_all(root, **options):
    if not (root / ".git").exists():
        git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Change", "--no-verify", "--allow-empty", **options)


def index_of(root):
    return json.loads((root / "INDEX.json").read_text(encoding="utf-8"))


def chosen(decision):
    return decision.choice and decision.choice.id


def assert_one_line_error(result, *fragments):
    assert (result.returncode, result.stdout) == (2, "")
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for fragment in fragments:
        assert fragment in result.stderr


def install_plugin(home, name, enabled=True):
    """Lay out what `claude plugin install` leaves behind, and return the plugin's folder."""
    folder = home / ".claude/plugins/cache/market" / name / "1.0.0"
    write(folder / ".claude-plugin/plugin.json", {"name": name})
    installs = {f"{name}@market": [{"scope": "user", "installPath": str(folder)}]}
    write(home / ".claude/plugins/installed_plugins.json", {"version": 2, "plugins": installs})
    write(home / ".claude/settings.json", {"enabledPlugins": {f"{name}@market": enabled}})
    return folder
