"""Play the conversations through the hook, beside bm25s and MiniLM, and print the tables.

Each project is played with constants that were fitted without it: run fit.py first, with the same
scratch folder.
"""

import compileall
import json
import os
import random
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import bm25s
import numpy as np
import peer
import suites
import trials
from tables import print_table

import agent_toolkit
from agent_toolkit.deciding.options import Options
from agent_toolkit.integrations.typed_text import typed_text
from agent_toolkit.records import SKILL
from agent_toolkit.scoring import confidence, constants, features
from agent_toolkit.scoring.semantic.embedder import Embedder
from agent_toolkit.system.parallel import map_in_order
from agent_toolkit.system.user import UserSettings
from agent_toolkit.text.replies import is_bare_reply

NAME = "conversations"
UNASKED = Options(for_agent=True, unasked=True)
MOST_WRONG = 3.5  # A peer's best threshold catches most calls within this many errors in 100.
COLUMNS = [
    "suggestions that fit (%)",
    "wrong per 100 prompts",
    "calls caught (%)",
    "without `commit`",
]


def score(conversations, suggested, ids):
    """A call is caught if a fitting skill was suggested at that turn, or an expected one before."""
    n = Counter()
    for conversation, answers in zip(conversations, suggested, strict=True):
        given = set()
        for turn, answer in zip(conversation["turns"], answers, strict=True):
            expected = ids.intersection(turn.get("expected", ()))
            fits = answer in expected or answer in turn.get("acceptable", ())
            if turn["kind"] == "machine":
                n.update(machine=1, machine_answered=bool(answer))
            else:
                is_caught = bool(expected) and (fits or bool(given & expected))
                n.update(typed=1, answered=bool(answer), wrong=bool(answer) and not fits)
                n.update(calls=bool(expected), caught=is_caught, repeated=answer in given)
                if expected and "commit" not in expected:
                    n.update(other_calls=1, others_caught=is_caught)
                if turn["kind"] == trials.REPLY:
                    n.update(replies=1, replies_answered=bool(answer))
            given |= {answer} - {None}
    return n


def share(part, whole):
    return round(100 * part / whole, 1) if whole else "–"


def figures(n):
    fit = share(n["answered"] - n["wrong"], n["answered"])
    caught = share(n["caught"], n["calls"]), share(n["others_caught"], n["other_calls"])
    return [fit, share(n["wrong"], n["typed"]), *caught]


def once_each(answers):
    return [None if answer in answers[:at] else answer for at, answer in enumerate(answers)]


def skills_in(data, catalog):
    return [e for e in data.router(catalog).snapshot().entries if e.kind == SKILL]


def through_the_hook(data, catalog):
    """Whole processes, each from a copy of the package that has its fold's constants."""
    for fold in range(suites.FOLDS):
        copy = data.scratch / f"package-{fold}" / "agent_toolkit"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(Path(agent_toolkit.__file__).parent, copy)
        shutil.copyfile(data.constants_without(fold), copy / "scoring" / "constants.py")
        compileall.compile_dir(copy, quiet=1, force=True)
    data.router(catalog).snapshot()

    def play(conversation):
        package = data.scratch / f"package-{data.fold_of(conversation['project'])}"
        environment = os.environ | {"PYTHONPATH": str(package), "HOME": os.environ["HOME"]}
        command = [sys.executable, "-P", "-m", "agent_toolkit", "hook", "-C", catalog]
        session, answers = os.urandom(8).hex(), []
        for turn in conversation["turns"]:
            event = json.dumps({"prompt": turn["task"], "session_id": session}).encode()
            said = subprocess.run(
                command, input=event, env=environment, capture_output=True, check=True
            )
            # The first line starts "agent-toolkit suggests the KIND ID".
            answers.append(
                said.stdout.partition(b" suggests the ")[2].split()[1].decode()
                if said.stdout
                else None
            )
        return answers

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(play, data.conversations))


@contextmanager
def constants_from(file):
    def adopt(tables):
        for name in filter(str.isupper, tables):
            getattr(constants, name).clear()
            getattr(constants, name).update(tables[name])
        for cached in (confidence._layers, features._probes, features.probed):
            cached.cache_clear()

    adopt(runpy.run_path(file))
    yield
    adopt(runpy.run_path(constants.__file__))


def in_process(data, catalog):
    """The hook's decisions without its processes, for the many catalogs."""
    router, suggested = data.router(catalog), {}
    router.prepare(UNASKED)

    def answer(turn):
        task = typed_text(turn["task"])
        if not task or is_bare_reply(task):
            return None
        choice = router.route(task, UNASKED, look=False).choice
        return choice and choice.id

    for fold in range(suites.FOLDS):
        own = {
            at: c for at, c in enumerate(data.conversations) if data.fold_of(c["project"]) == fold
        }
        with constants_from(data.constants_without(fold)):
            answers = iter(
                list(map_in_order(answer, [t for c in own.values() for t in c["turns"]]))
            )
        for at, conversation in own.items():
            suggested[at] = once_each([next(answers) for _ in conversation["turns"]])
    return [suggested[at] for at in sorted(suggested)]


def our_first_prompts(data, name, catalog):
    cases, router = data.single_answer(name), data.router(catalog)
    router.prepare(UNASKED)
    choices = map_in_order(lambda case: router.route(case.task, UNASKED, look=False).choice, cases)
    right = [
        bool(choice) and choice.path in case.expected
        for case, choice in zip(cases, choices, strict=True)
    ]
    return data.held_out_and_all(cases, right)


def bm25s_scores(skills, tasks):
    ranker = bm25s.BM25()
    ranker.index(peer.tokenize([f"{s.name} {s.description}" for s in skills]), show_progress=False)
    found = ranker.retrieve(peer.tokenize(tasks), k=1, show_progress=False)
    return found.documents[:, 0], found.scores[:, 0]


def minilm_scores(skills, tasks):
    embedder = Embedder(UserSettings().embedding_model)
    vectors = np.array([embedder.embed(f"{s.name}: {s.description}") for s in skills])
    cosines = np.array([embedder.embed(task) for task in tasks]) @ vectors.T
    return cosines.argmax(axis=1), cosines.max(axis=1)


def peer_row(data, scores_of):
    """A peer is given the typed text, and says each skill once, as our hook does."""
    skills = skills_in(data, data.catalog(NAME))
    tasks = [typed_text(turn["task"]) for c in data.conversations for turn in c["turns"]]
    best, scores = scores_of(skills, tasks)
    tried = []
    for threshold in np.quantile(scores, np.arange(0.5, 1, 0.005)):
        answers = (
            skills[at].id if task and s > threshold else None
            for task, at, s in zip(tasks, best, scores, strict=True)
        )
        suggested = [once_each([next(answers) for _ in c["turns"]]) for c in data.conversations]
        n = score(data.conversations, suggested, {skill.id for skill in skills})
        if 100 * n["wrong"] <= MOST_WRONG * n["typed"]:
            tried.append((n["caught"], threshold, n))
    _, threshold, n = max(tried, key=lambda each: each[:2])
    right = []
    for name in ("authors", "original"):
        cases, skills = data.single_answer(name), skills_in(data, data.catalog(name))
        rows = zip(cases, *scores_of(skills, [case.task for case in cases]), strict=True)
        flags = [s > threshold and skills[at].path in c.expected for c, at, s in rows]
        right.append(data.held_out_and_all(cases, flags))
    return [*figures(n), *right]


def headline_table(data, with_peers):
    peers = {"bm25s": bm25s_scores, "MiniLM": minilm_scores} if with_peers else {}
    rows = [[label, *peer_row(data, scores_of)] for label, scores_of in peers.items()]
    ids = {skill.id for skill in skills_in(data, data.catalog(NAME))}
    for label, catalog_of in {
        "`toolkit hook`": data.catalog,
        "with examples": data.with_examples,
    }.items():
        suggested = through_the_hook(data, catalog_of(NAME))
        n = score(data.conversations, suggested, ids)
        right = [
            our_first_prompts(data, name, catalog_of(name)) for name in ("authors", "original")
        ]
        rows.append([label, *figures(n), *right])
        machine = f"{n['machine_answered']} of {n['machine']} machine messages answered"
        print(f"{label}: {machine}, {n['repeated']} repeats")
        for parity in (0, 1):
            half = [
                (c, s)
                for c, s in zip(data.conversations, suggested, strict=True)
                if data.projects.index(c["project"]) % 2 == parity
            ]
            print(
                "  projects",
                ("read", "never read")[parity],
                figures(score(*zip(*half, strict=True), ids)),
            )
    print_table(["In conversations", *COLUMNS, "right on authors (%)", "on original"], rows)


def other_catalogs_table(data):
    parts = trials.parts_of_the_catalog(data, random.Random(1), "measured", 5)
    rows = []
    for label, catalog in parts.items():
        ids = {skill.id for skill in skills_in(data, catalog)}
        rows.append(
            [label, len(ids), *figures(score(data.conversations, in_process(data, catalog), ids))]
        )
    print_table(["Part of the catalog", "skills", *COLUMNS], rows)
    for name in ("original", "large"):
        n = score(data.conversations, in_process(data, data.catalog(name)), set())
        answered = share(n["replies_answered"], n["replies"])
        print(f"With {name}, {answered}% of replies get a suggestion.")


def print_tables(data, with_peers):
    if not data.constants_without(0).exists():
        sys.exit("For the hook's tables, run benchmarks/fit.py first, with the same --scratch.")
    headline_table(data, with_peers)
    other_catalogs_table(data)
