"""Measure routing on the labelled suites, beside bm25s and MiniLM, and print the tables."""

import numpy as np
import peer
import suites
from tables import print_table

from agent_toolkit.deciding.options import TRIGGERS, Options
from agent_toolkit.deciding.rules import MULTI_DOMAIN
from agent_toolkit.records import SKILL
from agent_toolkit.reports.evaluation import calibration, evaluate, percent, tally
from agent_toolkit.scoring.embedding import Embedder
from agent_toolkit.system.user import UserSettings

MODEL = UserSettings().embedding_model
DEFAULT, SEMANTIC = "default", "`--semantic`"
OURS = {
    "`--scorer triggers`": Options(scorer=TRIGGERS),
    DEFAULT: Options(),
    SEMANTIC: Options(embedding_model=MODEL),
}


def bm25s_top_five(data, name, tasks):
    ranker, paths = peer.build(data.catalog(name))
    found = ranker.retrieve(peer.tokenize(tasks), k=5, show_progress=False).documents
    return [[paths[at] for at in row] for row in found]


def minilm_top_five(data, name, tasks):
    embedder = Embedder(MODEL)
    skills = [e for e in data.router(data.catalog(name)).snapshot().entries if e.kind == SKILL]
    vectors = np.array([embedder.embed(f"{skill.name}: {skill.description}") for skill in skills])
    rows = (np.argsort(-(vectors @ embedder.embed(task)))[:5] for task in tasks)
    return [[skills[at].path for at in row] for row in rows]


def peer_cell(top_five, data, name):
    cases = data.single_answer(name)
    pairs = list(zip(cases, top_five(data, name, [case.task for case in cases]), strict=True))
    first = percent(found[0] in case.expected for case, found in pairs)
    return f"{first} / {percent(bool(set(found) & set(case.expected)) for case, found in pairs)}"


def run(data, catalog, cases, options):
    return evaluate(data.router(catalog), cases, options)


def held_out(data, results):
    return [result for result in results if not data.is_for_tuning(result.case)]


def main_table(data, rankers, with_peers):
    peers = {"bm25s": bm25s_top_five, "MiniLM": minilm_top_five} if with_peers else {}
    rows = [
        [label, *(peer_cell(top_five, data, name) for name in suites.NAMES)]
        for label, top_five in peers.items()
    ]
    answered, silences, bands = {}, [], {}
    for label, options in rankers.items():
        tasks, chat = (
            [run(data, data.catalog(name), cases(name), options) for name in suites.NAMES]
            for cases in (data.single_answer, lambda _: data.cases("no-task.jsonl"))
        )
        answered[label] = dict(zip(suites.NAMES, tasks, strict=True))
        rows.append([label, *("{right} / {top_five}".format(**tally(each)) for each in tasks)])
        silences.append([f"{label}, silent on non-tasks", *(tally(r)["silent"] for r in chat)])
        if options.scorer != TRIGGERS:
            right = [tally(held_out(data, each))["right"] for each in tasks]
            silent = [tally(held_out(data, each))["silent"] for each in chat]
            rows.append([f"{label}, held-out tasks only", *right])
            silences.append([f"{label}, silent on held-out non-tasks", *silent])
            bands[label] = calibration([r for each in tasks + chat for r in held_out(data, each)])
    print_table(["Right first / in the top five (%)", *suites.NAMES], rows + silences)
    print_table(
        ["Right (%) by confidence, held out", *("{from}–{to}".format(**b) for b in bands[DEFAULT])],
        [[label, *("{right} of {choices}".format(**b) for b in bands[label])] for label in bands],
    )
    return answered


def rules_table(data, rankers, answered):
    cases = data.cases("original/tasks.jsonl")
    kinds = ("none", "multi", "workflow", "gate")
    rows = []
    for label, options in rankers.items():
        results = run(data, data.catalog("original"), cases, options)
        right = [tally([r for r in results if r.case.kind == kind])["right"] for kind in kinds]
        fired = [
            percent(MULTI_DOMAIN in result.decision.rules for result in answered[label][name])
            for name in ("original", "authors")
        ]
        rows.append([label, *right, *fired])
    needless = ["needless multi-domain", "the same in authors"]
    print_table(["original, right by kind (%)", *kinds, *needless], rows)


def authors_table(data):
    files = ("authors/tasks.jsonl", "authors/near-misses.jsonl")
    rows, totals = [], [[], [], []]
    for author in data.authors:
        own = [[c for c in data.cases(file) if suites.author_of(c) == author] for file in files]
        catalog = data.author_alone(author)
        results = [run(data, catalog, c, Options()) for c in (*own, data.cases("no-task.jsonl"))]
        for total, each in zip(totals, results, strict=True):
            total += each
        label = author if author in data.authors[::2] else f"{author} (held out)"
        rows.append([label, data.router(catalog).snapshot().engine.size, *_alone(*results)])
    columns = ["Each author alone", "skills", "right (%)", "near-misses avoided (%)", "silent (%)"]
    print_table(columns, [*rows, ["all", sum(row[1] for row in rows), *_alone(*totals)]])


def _alone(tasks, near_misses, chat):
    return tally(tasks)["right"], tally(near_misses)["right"], tally(chat)["silent"]


def main():
    parser = suites.parser(__doc__)
    parser.add_argument("--quick", action="store_true", help="only the default scorer")
    arguments = parser.parse_args()
    rankers = {DEFAULT: OURS[DEFAULT]} if arguments.quick else OURS
    with suites.opened(arguments.data, arguments.scratch) as data:
        rules_table(data, rankers, main_table(data, rankers, not arguments.quick))
        authors_table(data)


if __name__ == "__main__":
    main()
