"""What the default scorer does beyond counting triggers."""

import pytest
from helpers import add_filler, chosen, markdown, skill
from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit import Catalog

SKILLS = {
    "notes/obsidian": "Search and edit notes in an Obsidian vault.",
    "web/hooks": "Fix React components whose useEffect reruns.",
    "food/patisserie": "Bake éclairs and crème brûlée.",
    "ops/kube-bench": "Run the CIS benchmark on a cluster.",
    "ops/crashes": "Diagnose pods stuck in CrashLoopBackOff or OOMKilled.",
    "zh/invoices": "识别发票并生成报销单。",
    "ja/minutes": "会議の議事録を作成します。",
    "de/contracts": "Prüft Verträge auf Fristen und Kündigung.",
    "docs/pdf-text": "Extract text from PDF files. Not for scanned images or handwriting.",
    "docs/ocr": "Recognize the text in scanned documents.",
    "pm/linear": "Manage issues and cycles in Linear.",
    "science/papers": "Write a literature review from academic papers.",
    "media/albums": "Organize photos into albums.",
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    root = tmp_path_factory.mktemp("shelf")
    for folder, description in SKILLS.items():
        skill(root / "library" / folder, description)
    skill(
        root / "library/db/locks", "Database help.", "## When to use\nDeadlock detected in MySQL."
    )
    junk = "help use make work text notes search files fix run edit photos pods".split()
    skill(root / "library/magnet", "Anything.", triggers=junk + [f"word{n}" for n in range(90)])
    markdown(root / "plugins/kit/agents/zc-gate.md", description="Gives the final verdict.")
    add_filler(root, 20)
    return root


LOG = "\n".join(f"2026-01-01 12:00:{n % 60:02} INFO review id={n * 7919:x}" for n in range(2500))


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("obsidain vault", "obsidian"),
        ("search my vaults", "obsidian"),
        ("use effect reruns in react", "hooks"),
        ("creme brulee", "patisserie"),
        ("kubebench", "kube-bench"),
        ("帮我识别这张发票", "invoices"),
        ("昨日の会議の議事録をお願いします", "minutes"),
        ("Bitte die Kündigungsfrist in diesem Vertrag prüfen", "contracts"),
        ("mysql says deadlock detected", "locks"),
        ("organize my pictures", "albums"),
        ("extract the text from scanned images", "ocr"),
        ("extract text from a pdf", "pdf-text"),
        ("fit a linear model", None),
        ("list my linear issues", "linear"),
        ("Kube Bench", "kube-bench"),
        ("ocr", "ocr"),
        ("help me make this work", None),
        ("write a literature review", "papers"),
        pytest.param(f"why is my pod in CrashLoopBackOff?\n{LOG}", "crashes", id="pasted log"),
        ('"obsidian" AND (vault OR -x:*) ^2 ~', "obsidian"),
    ],
)
def test_routes(shelf, task, expected):
    assert chosen(Catalog(shelf).route(task)) == expected


def test_what_a_skill_is_not_for_does_not_find_it(shelf):
    decision = Catalog(shelf).route("handwriting", nearest=True)
    assert "pdf-text" not in [match.id for match in decision.matches or decision.nearest]


def test_copies_are_shown_once_with_the_installed_one_first(catalog):
    skill(catalog / "library/a/kiln", "Fire pottery in a kiln.", "Pottery, pottery.")
    skill(catalog / "plugins/kit/skills/kiln", "Fire pottery in a kiln.")
    skill(catalog / "library/b/kiln", "Dry timber.")
    paths = [match.path for match in Catalog().route("fire pottery kiln").matches]
    assert paths == ["plugins/kit/skills/kiln/SKILL.md", "library/b/kiln/SKILL.md"]


def test_only_multi_step_work_goes_to_a_workflow(catalog):
    phases = [{"phase": name} for name in ("Measure", "Index", "Announce")]
    when = "Measure slow queries, add indexes and announce the result."
    markdown(catalog / "workflows/speed.md", when_to_use=when, phases=phases, skills=["tune-sql"])
    assert chosen(Catalog().route("speed up a slow postgres query")) == "tune-sql"
    task = "measure our slow queries, add the indexes, then announce it"
    assert chosen(Catalog().route(task)) == "speed"


WORDS = [*" ".join(SKILLS.values()).split(), "review", "and", ",", "ops", "obsidain"]
TASKS = st.text() | st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


def test_any_text_gives_a_decision_whose_parts_add_up(shelf):
    catalog = Catalog(shelf)

    @given(TASKS, st.sampled_from(["full", "triggers"]))
    def holds(task, scorer):
        decision = catalog.route(task, scorer=scorer, explain=True)
        assert (decision.choice is None) == (decision.strategy is None) == (not decision.matches)
        for match in decision.matches + decision.parts + (decision.nearest or []):
            assert sum(part.points for part in match.explain) == pytest.approx(match.score)
            assert 0 <= match.confidence <= 1
        assert chosen(catalog.route(task, scorer=scorer, top=1)) == chosen(decision)

    holds()


def test_explain_names_words_fields_and_rules(shelf):
    parts = Catalog(shelf).route("obsidain notes", explain=True).choice.explain
    assert ("obsidain", "name", "typo: obsidian") in [(p.word, p.field, p.note) for p in parts]
    assert [part.rule for part in parts if part.rule] == ["meaning", "category"]
