"""Each signal of the ranking, with two entries that differ by it alone.

The favoured entry lies later by path, so that a signal that is lost shows as a tie going the other
way. The scores are those of the words, before the fitted models read them.
"""

import json

import pytest
from helpers import add_filler, markdown, skill, write

from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.deciding.rules import shortlist
from agent_toolkit.router import Router
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.scoring.full import FullScorer
from agent_toolkit.scoring.task import Task

# Invented words have no meaning, synonym or commonness that could tell two entries apart.
PAD = "blorf snarp"
LONG = " ".join(f"wug{letter}{other}" for letter in "bcdfghjklm" for other in "bcdfghjklm")


def ranking(root, task):
    scorer = FullScorer(Router(Origin(CATALOG, str(root))).snapshot(), Scope())
    return shortlist(Task(task), scorer)


def scores(root, task):
    """Of the entries in the folders a and z."""
    found = {each.entry.path.split("/")[1]: each.score for each in ranking(root, task)}
    return found.get("a", 0), found.get("z", 0)


def pair(root, worse, better):
    for folder, fields in (("a", worse), ("z", better)):
        fields = {"description": PAD, "name": f"quib{folder}", "category": "same"} | fields
        skill(root / "library" / folder / fields["name"], **fields)


def described(text, **more):
    return {"description": text, **more}


def examples(root, folder, *tasks):
    line = {"path": f"library/{folder}/quib{folder}/SKILL.md", "tasks": tasks}
    write(root / "routing/examples.jsonl", json.dumps(line) + "\n")


USAGE = f"{LONG}\n{LONG}\n## {{}}\nzorbix"
SIGNALS = {
    "name over description": ("zorbix", described("zorbix"), {"name": "zorbix"}),
    "description over body": ("zorbix", {"body": USAGE.format("Notes")}, described("zorbix")),
    "a tag": ("zorbix", {"tags": ["flumox"]}, {"tags": ["zorbix"]}),
    "the body": ("zorbix", {"body": USAGE.format("Notes")[:-1]}, {"body": USAGE.format("Notes")}),
    "when to use": (
        "zorbix",
        {"body": USAGE.format("Notes")},
        {"body": USAGE.format("When to use")},
    ),
    "when not to use": (
        "zorbix",
        {"body": USAGE.format("When not to use")},
        {"body": USAGE.format("Notes")},
    ),
    "the body's first lines": (
        "zorbix",
        {"body": f"{LONG} {LONG} zorbix"},
        {"body": f"zorbix {LONG} {LONG}"},
    ),
    "a short description": ("zorbix", described(f"zorbix {LONG}"), described("zorbix")),
    "a short name": ("zorbix", {"name": "zorbix-blorf-snarp"}, {"name": "zorbix"}),
    "a short body": ("zorbix", {"body": "zorbix " + f"{LONG} " * 9}, {"body": f"zorbix {LONG}"}),
    "a count in the entry": (
        "zorbix",
        described("zorbix blorf snarp"),
        described("zorbix blorf zorbix"),
    ),
    "a pair": ("zorbix flumox", described("flumox zorbix"), described("zorbix flumox")),
    "a pair in the body": ("zorbix flumox", {"body": "flumox zorbix"}, {"body": "zorbix flumox"}),
    "a whole label": (
        "zorbix",
        {"tags": ["zorbix blorf", "snarp"]},
        {"tags": ["zorbix", "blorf snarp"]},
    ),
    "an early word": ("flumox wugbb wugcc zorbix", described("zorbix"), described("flumox")),
    "a repeated word": (
        "zorbix flumox wugbb flumox wugcc flumox",
        described("zorbix"),
        described("flumox"),
    ),
    "the same spelling": ("zorbixing", described("zorbixed"), described("zorbixing")),
    "not for": (
        "zorbix flumox",
        described("zorbix. Not for flumox."),
        described("zorbix. Not for snarp."),
    ),
    "a typo": ("zorbxi", described("flumox"), described("zorbix")),
    "two typos": ("zrobixflumxo", described("flumox"), described("zorbixflumox")),
    "a prefix": ("zorbi", described("flumox"), described("zorbixflumox")),
    "joined words": ("zorbix flumox", described("snarp"), described("zorbixflumox")),
    "a compound": ("zorbixflumox", described("snarp"), described("zorbix flumox")),
    "a version": ("zorbix3", described("flumox"), described("zorbix")),
    "an abbreviation": ("k8s", described("flumox"), described("kubernetes")),
    "a numeronym": ("a11y", described("flumox"), described("accessibility")),
    "a word for an abbreviation": ("database", described("flumox"), described("db")),
    "a plural abbreviation": ("zrbs", described("flumox"), described("zrb")),
    "a phrase for an abbreviation": ("pull request", described("flumox"), described("PR")),
    "an abbreviation for a phrase": ("PR", described("request pull"), described("pull request")),
    "initials": ("zfb", {"name": "flumox-zorbix-blorf"}, {"name": "zorbix-flumox-blorf"}),
    "a synonym": ("pictures", described("flumox"), described("photos")),
    "meaning": ("zorbix oven", described("zorbix lawsuit"), described("zorbix pastry")),
    "prose over code": ("`zorbix` flumox", described("zorbix"), described("flumox")),
    "prose over an identifier": ("zorbix_wugbb flumox", described("zorbix"), described("flumox")),
    "prose over a path": ("src/zorbix/a.c flumox", described("zorbix"), described("flumox")),
    "prose over a URL": ("https://zorbix.example flumox", described("zorbix"), described("flumox")),
    "a file's type over its name": ("zorbix.flumox", described("zorbix"), described("flumox")),
    "prose over a pasted line": ("> zorbix\nflumox", described("zorbix"), described("flumox")),
    "an error over a pasted line": (
        "> zorbix\n> error flumox",
        described("zorbix"),
        described("flumox"),
    ),
    "what is ruled out": ("don't zorbix, just flumox", described("zorbix"), described("flumox")),
    "a failure": ("zorbix crashed", described("zorbix flumox"), described("zorbix troubleshoot")),
    "a named category": (
        "zorbix wug things",
        described("zorbix", category="things-wug"),
        described("zorbix", category="wug-things"),
    ),
}


@pytest.mark.parametrize("signal", SIGNALS)
def test_the_signal_alone_decides(root, signal):
    task, worse, better = SIGNALS[signal]
    pair(root, worse, better)
    add_filler(root, 10)
    lower, higher = scores(root, task)
    assert higher > lower + 1e-3
    assert higher > 0.1


def test_a_word_in_the_name_counts_far_more_than_one_in_the_description(root):
    pair(root, described("zorbix"), {"name": "zorbix"})
    lower, higher = scores(root, "zorbix")
    assert higher > 1.3 * lower


def points_by_word(root, task):
    best = next(each for each in ranking(root, task) if "/z/" in each.entry.path)
    return {hit.term.word: hit.points for hit in best.weighing.hits.values()}


def test_a_word_that_few_entries_have_counts_more(root):
    pair(root, {}, described("zorbix flumox"))
    for number in range(30):
        skill(root / f"library/other/s{number}", PAD, body="zorbix")
    scorer = FullScorer(Router(Origin(CATALOG, str(root))).snapshot(), Scope())
    own = scorer.weigh(Task("zorbix flumox"))[0].weighing.query.own
    assert own["flumox"].weight > own["zorbix"].weight


def test_a_word_that_is_rare_in_english_counts_more(root):
    pair(root, {}, described("zorbix time"))
    points = points_by_word(root, "time zorbix")
    assert points["zorbix"] > 2 * points["time"]


def test_a_word_that_all_the_candidates_share_counts_less(root):
    """Both words are in as many entries, but only one is in the others' summaries."""
    pair(root, {}, described("zorbix flumox"))
    for number in range(12):
        skill(root / f"library/other/zorbix-{number}", "zorbix", body=f"{LONG} {LONG} flumox")
    points = points_by_word(root, "zorbix wugzz flumox")
    assert points["flumox"] > 1.3 * points["zorbix"]


def test_each_of_many_labels_is_worth_less(root):
    pair(root, {"tags": ["zorbix", *LONG.split()[:20]]}, {"tags": ["zorbix", LONG[:119]]})
    worse, better = (each.weighing.labels[0].points for each in reversed(ranking(root, "zorbix")))
    assert better > 2 * worse


def test_a_whole_refusal_costs_half(root):
    pair(root, described("zorbix blorf. Not for flumox wugbb."), {})
    [partly] = [each for each in ranking(root, "zorbix flumox") if each.score > 0]
    [wholly] = [each for each in ranking(root, "zorbix flumox wugbb") if each.score > 0]
    assert [move.rule for move in partly.moves] == ["meaning"]
    assert wholly.moves[-1].rule == "not-for"
    assert wholly.moves[-1].points == pytest.approx(-wholly.score)


def test_a_symptom_in_a_description_is_no_refusal(root):
    pair(root, described("Snarp. Do not load zorbix."), described("When pages do not load zorbix."))
    lower, higher = scores(root, "zorbix")
    assert lower == 0 < higher


def test_the_name_of_a_source_file_is_not_expanded(root):
    pair(root, {}, described("python"))
    assert scores(root, "zorbix.py")[1] == 0 < scores(root, "zorbix py")[1]


def test_an_example_is_evidence(root):
    pair(root, {}, {})
    examples(root, "z", "zorbix flumox")
    [found] = ranking(root, "zorbix flumox")
    assert "/z/" in found.entry.path
    assert {part.field for part in found.evidence() if part.word} == {"examples"}


def test_an_entry_without_examples_is_made_up_for_it(root):
    pair(root, described("zorbix"), described("zorbix"))
    before = scores(root, "zorbix")
    examples(root, "a", "snarp")
    with_examples, without = scores(root, "zorbix")
    assert with_examples == pytest.approx(before[0], abs=0.01)
    assert without > before[1] + 0.01


def test_a_name_is_found_behind_many_bodies_that_hold_all_the_words(root):
    words = "flumox wugbb wugcc wugdd wugff"
    skill(root / "library/z/zorbix", PAD)
    for number in range(40):
        skill(root / f"library/other/s{number}", PAD, body=f"zorbix {words}")
    assert scores(root, f"zorbix {words}")[1] > 0


def test_many_steps_lift_a_workflow_and_the_more_with_its_skills(root):
    skill(root / "library/a/helper", "zorbix")
    markdown(root / "workflows/alone.md", when_to_use="zorbix")
    markdown(root / "workflows/helped.md", when_to_use="zorbix", skills=["helper"])

    def lifts(task):
        moves = ((each.entry.id, move) for each in ranking(root, task) for move in each.moves)
        return {name: move.points for name, move in moves if move.rule == "workflow"}

    assert lifts("zorbix, then flumox") == {}
    found = lifts("zorbix, flumox, then snarp")
    assert found["helped"] > found["alone"] > 0


def test_among_few_entries_a_trigger_that_one_declares_beats_the_same_word_elsewhere(root):
    pair(root, {"name": "zorbix", "description": "zorbix"}, {"triggers": ["zorbix"]})
    lower, higher = scores(root, "zorbix flumox")
    assert higher == pytest.approx(lower + 0.01)
    add_filler(root, 10)
    higher, lower = scores(root, "zorbix flumox")
    assert higher > lower
