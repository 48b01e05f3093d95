"""The labelled suites, unpacked into a scratch folder, and the split between tuning and testing."""

import argparse
import json
import os
import random
import shutil
import subprocess
import tempfile
import zlib
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from agent_toolkit.catalog.examples import EXAMPLES_FILE
from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.records import SKILL
from agent_toolkit.reports.evaluation import percent
from agent_toolkit.reports.task_files import parse_cases
from agent_toolkit.router import Router

NAMES = ("original", "authors", "toole", "large")
FOLDS = 5
NOT_SINGLE_ANSWER = ("multi", "workflow", "none")


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", help="the folder with `unpack` and `suites`")
    arguments.add_argument("--scratch", help="keep unpacked catalogs and caches here for next time")
    return arguments


@contextmanager
def opened(data, scratch=None):
    """Keeps the user's own cache and settings out of it. A named `scratch` is kept for reuse."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(scratch or temporary).resolve()
        folder.mkdir(exist_ok=True)
        for name in [name for name in os.environ if name.startswith("TOOLKIT_")]:
            del os.environ[name]
        models = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "huggingface")
        os.environ.setdefault("HF_HOME", str(models))
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        os.environ["XDG_CONFIG_HOME"] = str(folder / "config")
        yield Suites(Path(data).resolve(), folder)


class Suites:
    def __init__(self, data, scratch):
        self.data, self.scratch = data, scratch
        self.router = cache(lambda folder: Router(Origin(CATALOG, str(folder))))
        self.authors = sorted({row["author"] for row in self.rows("authors/tasks.jsonl")})
        self.conversations = self.rows("conversations/conversations.jsonl")
        self.projects = sorted({conversation["project"] for conversation in self.conversations})

    def constants_without(self, fold):
        return self.scratch / f"constants-without-{fold}.py"

    def fold_of(self, project):
        return self.projects.index(project) % FOLDS

    def catalog(self, name):
        folder = self.scratch / name
        if not folder.exists():
            subprocess.run([self.data / "unpack", name, folder], check=True)
        return folder

    def subset(self, label, parts, examples=0, bodies=True, spare=False):
        """A catalog of some skills. `parts` gives their paths by suite; None stands for all.

        `examples` is the share of the skills that get their examples, with `spare` less one each.
        """
        folder = self.scratch / label
        recipe = folder / f"recipe-{zlib.crc32(repr((parts, examples, bodies, spare)).encode())}"
        if recipe.exists():
            return folder
        shutil.rmtree(folder, ignore_errors=True)
        rng, lines = random.Random(label), []
        for name, paths in parts.items():
            source = self.catalog(name)
            if paths is None:
                paths = [entry.path for entry in self.router(source).snapshot().entries]
            for path in paths:
                data = (source / path).read_bytes()
                if not bodies:
                    data = data.partition(b"\n---")[0] + b"\n---\n"
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)
            for row in self.rows(f"{name}/examples.jsonl") if examples else ():
                if (folder / row["path"]).exists() and rng.random() < examples:
                    if spare:
                        row["tasks"].remove(spare_example(row))
                    lines.append(json.dumps(row) + "\n")
        if lines:
            (folder / "routing").mkdir()
            (folder / EXAMPLES_FILE).write_text("".join(lines), encoding="utf-8")
        recipe.touch()
        return folder

    def with_examples(self, name, share=1):
        return self.subset(f"{name}-examples-{share}", {name: None}, share)

    def skills(self, name, prefix=""):
        entries = self.router(self.catalog(name)).snapshot().entries
        return [e.path for e in entries if e.kind == SKILL and e.path.startswith(prefix)]

    def author_alone(self, author):
        return self.subset(
            f"author-{author}", {"authors": self.skills("authors", f"library/{author}/")}
        )

    def rows(self, file):
        return [json.loads(line) for line in self._text(file).split("\n") if line]

    def cases(self, file):
        return parse_cases(self._text(file), file)

    def single_answer(self, name):
        cases = self.cases(f"{name}/tasks.jsonl")
        return [case for case in cases if case.kind not in NOT_SINGLE_ANSWER]

    def is_for_tuning(self, case):
        """Every second author, half the tasks of the other suites, and nothing of `large`."""
        if case.source.startswith("authors/"):
            return author_of(case) in self.authors[::2]
        return not case.source.startswith("large/") and zlib.crc32(case.task.encode()) % 2 == 0

    def held_out_and_all(self, cases, flags):
        """The percentage of true flags among held-out tasks, and among all."""
        pairs = zip(cases, flags, strict=True)
        held_out = [flag for case, flag in pairs if not self.is_for_tuning(case)]
        return f"{percent(held_out)} ({percent(flags)})"

    def _text(self, file):
        return (self.data / "suites" / file).read_text(encoding="utf-8")


def spare_example(row):
    return row["tasks"][zlib.crc32(row["path"].encode()) % len(row["tasks"])]


def author_of(case):
    return (case.expected or case.not_expected)[0].split("/")[1]
