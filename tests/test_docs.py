"""The docs' examples, run against a copy of the project's own catalog."""

import re
import shutil

import pytest
import yaml
from helpers import PROJECT, chosen, commit_all, decide, run, skill, toolkit, write
from markdown_it import MarkdownIt

from agent_toolkit import Catalog, build_index
from agent_toolkit.catalog.settings_file import load_settings
from agent_toolkit.catalog.trees import WorkingTree
from agent_toolkit.reports.lint.runner import RULES
from agent_toolkit.settings import Settings

PAGES = [PROJECT / "README.md", PROJECT / "ROUTING.md", *sorted(PROJECT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt().parse(page.read_text(encoding="utf-8"))


def blocks(language, name=None):
    return [
        pytest.param(token.content, id=f"{page.name}:{token.map[0] + 1}")
        if name is None
        else token.content
        for page in PAGES
        for token in tokens(page)
        if token.info == language and name in (None, page.name)
    ]


def table_rows(name):
    lines = (PROJECT / name).read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]
    return [row for row in rows if row][2:]


@pytest.fixture
def clone(root, monkeypatch):
    for folder in ("library", "plugins", "workflows", "routing", "tests/data"):
        shutil.copytree(PROJECT / folder, root / folder)
    monkeypatch.chdir(root)
    build_index()
    return root


@pytest.mark.parametrize("code", blocks("python"))
def test_python(clone, code, model_server, monkeypatch, capsys):
    monkeypatch.setenv("TOOLKIT_MODEL_URL", model_server.url)
    model_server.answer("write-tests", "it asks for tests")
    exec(code, {})
    assert capsys.readouterr().out == "write-tests llm it asks for tests\n" * ("model=" in code)


@pytest.mark.parametrize("session", blocks("console"))
def test_shell(clone, session):
    """Each line shown must be in the output, where … stands for any text."""
    for step in re.split(r"(?m)^\$ ", session)[1:]:
        command, *shown = step.splitlines()
        result = run("sh", "-c", command)
        assert result.returncode == (shown[:1] == ["Nothing fits."]), result.stderr
        for line in shown:
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert re.search(f"(?m)^{pattern}$", result.stdout), result.stdout


@pytest.mark.parametrize("text", blocks("toml"))
def test_settings(root, text):
    write(root / "toolkit.toml", text)
    is_the_default = load_settings(WorkingTree(str(root), None))[0] == Settings()
    assert is_the_default == ("[tiers]" in text)


@pytest.mark.parametrize("text", blocks("jsonl"))
def test_task_files(clone, text):
    assert toolkit("eval", "-", "--min-right", 100, stdin=text).returncode == 0


def test_the_sample_skill_and_workflow(clone):
    sample_skill, workflow = blocks("markdown", "catalog.md")
    write(clone / "library/rotate-logs/SKILL.md", sample_skill)
    write(clone / "workflows/tidy-server.md", workflow)
    assert toolkit("lint").stdout == "No problems.\n"
    assert chosen(Catalog().route("log files are filling the disk")) == "rotate-logs"


def test_the_plain_hook(clone):
    commit_all(clone)
    write(clone / ".git/hooks/pre-commit", *blocks("sh", "checks.md")).chmod(0o755)
    assert run("git", "commit", "--allow-empty", "-m", "Nothing").returncode == 0
    skill(clone / "library/writing/write-readme", "Something else.")
    assert "Out of date" in run("git", "commit", "-am", "Edit").stderr


def test_the_framework_is_offered_hooks_that_exist():
    offered = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_bytes())
    [repository] = yaml.safe_load(blocks("yaml", "checks.md")[0])["repos"]
    assert repository["hooks"] == [{"id": hook["id"]} for hook in offered]


def test_every_lint_rule_is_described():
    assert [row[0] for row in table_rows("docs/checks.md")] == list(RULES)


@pytest.mark.parametrize("row", table_rows("ROUTING.md"), ids=lambda row: row[1])
def test_routing_by_hand(row):
    choice = decide(row[0], "--scorer", "triggers", "--index", PROJECT / "INDEX.json")["choice"]
    assert (choice["id"] if choice else "nothing") == row[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [child.attrs.get("href") or child.attrs.get("src") for child in inline]
    for target in filter(lambda target: target and "://" not in target, targets):
        path, _, anchor = target.partition("#")
        text = (page.parent / path if path else page).read_text(encoding="utf-8")
        headings = re.findall(r"(?m)^#+ (.*)", text.lower())
        assert anchor in ["", *(re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings)]
