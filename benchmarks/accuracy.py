"""Measure routing on the labelled suites, beside bm25s and MiniLM, and print the tables."""

import one_thread  # noqa: F401

# isort: split
import conversations
import numpy as np
import peer
import suites
from tables import print_table

from agent_toolkit.deciding.options import TRIGGERS, Options
from agent_toolkit.deciding.rules import MULTI_DOMAIN
from agent_toolkit.records import SKILL
from agent_toolkit.reports.evaluation import calibration, evaluate, percent, tally
from agent_toolkit.scoring.semantic.embedder import Embedder
from agent_toolkit.system.user import UserSettings

MODEL = UserSettings().embedding_model
DEFAULT, WITH_EXAMPLES = "default", "with examples"
# Each with its options, and whether the catalog has its examples.
OURS = {
    "`--scorer triggers`": (Options(scorer=TRIGGERS), False),
    DEFAULT: (Options(), False),
    "`--semantic`": (Options(embedding_model=MODEL), False),
    WITH_EXAMPLES: (Options(), True),
    "with examples and `--semantic`": (Options(embedding_model=MODEL), True),
}
TABLES = ("suites", "hook")


def bm25s_choices(data, name, tasks):
    ranker, paths = peer.build(data.catalog(name))
    found = ranker.retrieve(peer.tokenize(tasks), k=1, show_progress=False).documents
    return [paths[row[0]] for row in found]


def minilm_choices(data, name, tasks):
    embedder = Embedder(MODEL)
    skills = [e for e in data.router(data.catalog(name)).snapshot().entries if e.kind == SKILL]
    vectors = np.array([embedder.embed(f"{skill.name}: {skill.description}") for skill in skills])
    return [skills[np.argmax(vectors @ embedder.embed(task))].path for task in tasks]


def right(data, results):
    return data.held_out_and_all(
        [each.case for each in results], [each.is_right for each in results]
    )


def peer_cell(choices_of, data, name):
    cases = data.single_answer(name)
    choices = choices_of(data, name, [case.task for case in cases])
    return data.held_out_and_all(
        cases, [path in c.expected for c, path in zip(cases, choices, strict=True)]
    )


def run(data, catalog, cases, options):
    return evaluate(data.router(catalog), cases, options)


def main_table(data, rankers, with_peers):
    peers = {"bm25s": bm25s_choices, "MiniLM": minilm_choices} if with_peers else {}
    rows = [
        [label, *(peer_cell(f, data, name) for name in suites.NAMES)] for label, f in peers.items()
    ]
    answered, silences, bands = {}, [], {}
    for label, (options, has_examples) in rankers.items():
        names = [name for name in suites.NAMES if name != "large" or not has_examples]
        catalog_of = data.with_examples if has_examples else data.catalog
        tasks = [run(data, catalog_of(n), data.single_answer(n), options) for n in names]
        chat = [run(data, catalog_of(n), data.cases("no-task.jsonl"), options) for n in names]
        answered[label] = dict(zip(names, tasks, strict=True))
        rows.append([label, *(right(data, each) for each in tasks), *["–"] * has_examples])
        silences.append([label, *(right(data, each) for each in chat), *["–"] * has_examples])
        held_out = [r for each in tasks + chat for r in each if not data.is_for_tuning(r.case)]
        if options.scorer != TRIGGERS:
            bands[label] = calibration(held_out)
    print_table(["Right (%), held out (and all)", *suites.NAMES], rows)
    print_table(["Silent on non-tasks (%)", *suites.NAMES], silences)
    print_table(
        ["Right (%) by confidence, held out", *("{from}–{to}".format(**b) for b in bands[DEFAULT])],
        [[label, *("{right} of {choices}".format(**b) for b in bands[label])] for label in bands],
    )
    return answered


def half_examples_table(data, answered):
    """Skills with examples must not draw the tasks of those without."""
    rows = [["no skill has examples"], ["the other half has"]]
    for name in suites.NAMES[:3]:
        catalog = data.with_examples(name, 0.5)
        lines = (catalog / "routing/examples.jsonl").read_text(encoding="utf-8")
        plain = [r for r in answered[name] if not any(f'"{p}"' in lines for p in r.case.expected)]
        rows[0].append(tally(plain)["right"])
        rows[1].append(tally(run(data, catalog, [r.case for r in plain], Options()))["right"])
    print_table(["Right (%) on tasks for skills without examples", *suites.NAMES[:3]], rows)


def rules_table(data, rankers, answered):
    cases = data.cases("original/tasks.jsonl")
    kinds = ("none", "multi", "workflow", "gate")
    rows = []
    for label, (options, has_examples) in rankers.items():
        catalog = data.with_examples("original") if has_examples else data.catalog("original")
        results = run(data, catalog, cases, options)
        shares = [tally([r for r in results if r.case.kind == kind])["right"] for kind in kinds]
        fired = [
            percent(MULTI_DOMAIN in result.decision.rules for result in answered[label][name])
            for name in ("original", "authors")
        ]
        rows.append([label, *shares, *fired])
    needless = ["needless multi-domain", "the same in authors"]
    print_table(["original, right by kind (%)", *kinds, *needless], rows)


def authors_table(data):
    files = ("authors/tasks.jsonl", "authors/near-misses.jsonl")
    totals = {"fitted on": [[], [], []], "held out": [[], [], []]}
    for author in data.authors:
        own = [[c for c in data.cases(file) if suites.author_of(c) == author] for file in files]
        group = totals["fitted on" if author in data.authors[::2] else "held out"]
        for total, cases in zip(group, (*own, data.cases("no-task.jsonl")), strict=True):
            total += run(data, data.author_alone(author), cases, Options())
    rows = [[label, *(tally(each)["right"] for each in group)] for label, group in totals.items()]
    print_table(["Each author alone", "right (%)", "near-misses avoided (%)", "silent (%)"], rows)


def main():
    parser = suites.parser(__doc__)
    parser.add_argument("--quick", action="store_true", help="no peers, and no other scorers")
    parser.add_argument("--only", choices=TABLES, help="only these tables")
    arguments = parser.parse_args()
    rankers = {k: OURS[k] for k in (DEFAULT, WITH_EXAMPLES)} if arguments.quick else OURS
    with suites.opened(arguments.data, arguments.scratch) as data:
        if arguments.only != "hook":
            answered = main_table(data, rankers, not arguments.quick)
            half_examples_table(data, answered[DEFAULT])
            rules_table(data, rankers, answered)
            authors_table(data)
        if arguments.only != "suites":
            conversations.print_tables(data, not arguments.quick)


if __name__ == "__main__":
    main()
