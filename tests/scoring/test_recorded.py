"""The numbers of whole decisions, so that no change moves them unnoticed.

After a refit, or an edit to the project's catalog, run this with RECORD=1 and read the diff.
"""

import json
import os
import shutil

import pytest
from helpers import PROJECT, write

from agent_toolkit import Catalog

RECORD = PROJECT / "tests/data/decisions.jsonl"
ODD_TASKS = [
    "dokcer imgae is huge",
    "the `kubectl` call in deploy/run.sh fails\n> error: ImagePullBackOff on k8s",
    "open a pull request for release-notes.md, but don't touch the changelog",
    "security review, then verify the migration",
    "recommit the kubepod dockerfile for devops",
]


def decisions(root):
    lines = (PROJECT / "tests/data/tasks.jsonl").read_text(encoding="utf-8").splitlines()
    catalog = Catalog(root)
    for task in [json.loads(line)["task"] for line in lines] + ODD_TASKS:
        for scorer in ("full", "triggers"):
            decision = catalog.route(task, scorer=scorer, top=3, nearest=True)
            matches = (decision.matches or decision.nearest) + decision.parts
            yield {
                "task": task,
                "scorer": scorer,
                "rules": decision.rules,
                "is_chosen": bool(decision.choice),
                "matches": [[match.id, *match.matched] for match in matches],
                "numbers": [n for match in matches for n in (match.score, match.confidence)],
            }


def test_decisions_on_the_projects_catalog_with_half_its_examples(root):
    for folder in ("library", "plugins", "workflows"):
        shutil.copytree(PROJECT / folder, root / folder)
    examples = (PROJECT / "routing/examples.jsonl").read_text(encoding="utf-8").splitlines()
    write(root / "routing/examples.jsonl", "\n".join(examples[::2]))
    found = list(decisions(root))
    if os.environ.get("RECORD"):
        write(RECORD, "".join(json.dumps(row) + "\n" for row in found))
    recorded = map(json.loads, RECORD.read_text(encoding="utf-8").splitlines())
    for row, expected in zip(found, recorded, strict=True):
        assert row == expected | {"numbers": pytest.approx(expected["numbers"], abs=0.011)}
