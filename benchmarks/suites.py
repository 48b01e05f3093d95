"""The labelled suites, unpacked into a scratch folder, and the split between tuning and testing."""

import argparse
import os
import shutil
import subprocess
import tempfile
import zlib
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from agent_toolkit.catalog.locate import CATALOG, Origin
from agent_toolkit.reports.task_files import parse_cases, parse_task_line
from agent_toolkit.router import Router

NAMES = ("original", "authors", "toole", "large")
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
        rows = self._text("authors/tasks.jsonl").split("\n")
        self.authors = sorted({parse_task_line(row)["author"] for row in rows if row})

    def catalog(self, name):
        folder = self.scratch / name
        if not folder.exists():
            subprocess.run([self.data / "unpack", name, folder], check=True)
        return folder

    def author_alone(self, author):
        folder = self.scratch / f"author-{author}"
        if not folder.exists():
            source = self.catalog("authors") / "library" / author
            shutil.copytree(source, folder / "library" / author)
        return folder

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

    def _text(self, file):
        return (self.data / "suites" / file).read_text(encoding="utf-8")


def author_of(case):
    return (case.expected or case.not_expected)[0].split("/")[1]
