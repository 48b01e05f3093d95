"""A route equals one from a cold cache, whatever has happened to the files or the cache."""

import os
import random
import shutil
import sys

import pytest
from helpers import (
    add_filler,
    chosen,
    commit_all,
    decide,
    git,
    markdown,
    run,
    skill,
    toolkit,
    write,
)

from agent_toolkit import Catalog, build_index
from agent_toolkit.cache import refresh
from agent_toolkit.cache.engine import Engine
from agent_toolkit.catalog.locate import origin_for_reading, personal_origin
from agent_toolkit.deciding.options import Options
from agent_toolkit.router import Router

WORDS = "kiln glaze clay wheel loom yarn dye forge anvil lathe chisel resin".split()


class Mischief:
    """Each method changes a catalog, or its cache, in one random way."""

    def __init__(self, root, cache, seed):
        self.root, self.cache, self.rng = root, cache, random.Random(seed)

    def some_skill(self):
        return self.rng.choice(sorted(self.root.rglob("SKILL.md"))).parent

    def name(self):
        return f"s{self.rng.randrange(10**6)}"

    def words(self):
        return " ".join(self.rng.sample(WORDS, 3))

    def add(self):
        homes = ["library", "library/a", f"library/{self.name()}", f"plugins/{self.name()}/skills"]
        skill(self.root / self.rng.choice(homes) / self.name(), self.words())

    def nest(self):
        skill(self.some_skill() / self.rng.choice([".", "more"]) / self.name(), self.words())

    def edit(self):
        skill(self.some_skill(), self.words(), self.words())

    def edit_keeping_size_and_time(self):
        file = self.some_skill() / "SKILL.md"
        before = file.stat()
        write(file, file.read_text().replace("kiln", "yarn").replace("forge", "lathe"))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def rename(self):
        folder = self.some_skill()
        folder.rename(folder.with_name(self.name()))

    def delete(self):
        (self.some_skill() / "SKILL.md").unlink()

    def add_a_command(self):
        markdown(self.root / f"plugins/kit/commands/{self.name()}.md", description=self.words())

    def rename_the_plugin(self):
        write(self.root / "plugins/kit/.claude-plugin/plugin.json", {"name": self.name()})

    def ignore(self):
        files = [".gitignore", "library/.gitignore", ".git/info/exclude"]
        names = {self.some_skill().name for _ in range(3)}
        write(self.root / self.rng.choice(files), "\n".join(sorted(names)))

    def track(self):
        git(self.root, "add", "-f", self.some_skill())

    def untrack(self):
        git(self.root, "rm", "-rqf", "--cached", "--ignore-unmatch", "library")

    def exclude(self):
        write(self.root / "toolkit.toml", f'exclude = ["{self.some_skill().name}"]')

    def give_examples(self):
        path = (self.some_skill() / "SKILL.md").relative_to(self.root).as_posix()
        write(self.root / "routing/examples.jsonl", {"path": path, "tasks": [self.words()]})

    def damage_the_cache(self):
        files = [file for file in self.cache.rglob("*") if file.is_file() and file.stat().st_size]
        file = self.rng.choice(sorted(files, key=lambda file: (file.suffix, file.name)))
        before = file.stat()
        with file.open("r+b") as stream:
            if self.rng.random() < 0.3:
                stream.truncate(before.st_size // 2)
            else:
                stream.seek(self.rng.randrange(before.st_size))
                stream.write(b"\xff" * min(64, before.st_size - stream.tell()))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


HELPERS = ("some_skill", "name", "words")
STEPS = [name for name in vars(Mischief) if name[0] != "_" and name not in HELPERS]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_change_a_route_equals_a_cold_cache(catalog, home, tmp_path, monkeypatch, seed):
    mischief = Mischief(catalog, home / "cache", seed)
    for _ in range(20):
        mischief.add()
    commit_all(catalog)
    build_index()
    kept_open = Router(origin_for_reading())
    options = Options(top=50)
    steps = STEPS + ["ignore", "damage_the_cache"] * 3
    for number, step in enumerate(mischief.rng.sample(steps, len(steps))):
        settle(kept_open)
        getattr(mischief, step)()
        task = " ".join(mischief.rng.sample(WORDS, 6))
        routers = [kept_open, Router(origin_for_reading())]
        mischief.rng.shuffle(routers)
        warm = [(router.route(task, options), router.opened().entries) for router in routers]
        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cold-{number}"))
            cold = Router(origin_for_reading())
            assert warm == [(cold.route(task, options), cold.opened().entries)] * 2, step


def settle(router):
    """A snapshot that is made right after a change is not trusted, and would hide a fault."""
    while router.snapshot() is not router.snapshot():
        pass


def test_an_edit_to_any_skill_counts_at_once(catalog):
    add_filler(catalog, 200)
    build_index()
    settle(Router(origin_for_reading()))
    last = sorted(catalog.glob("library/filler-6/*"))[-1]
    skill(last, "Speed up slow Postgres queries about zeppelin altimeters.")
    assert decide("slow postgres queries on zeppelin altimeters")["choice"]["id"] == last.name


def test_a_skill_in_a_folder_that_held_only_ignored_files(catalog):
    write(catalog / ".gitignore", ".DS_Store")
    write(catalog / "library/zeppelin/.DS_Store", "")
    commit_all(catalog)
    router = Router(origin_for_reading())
    settle(router)
    skill(catalog / "library/zeppelin")
    assert len(router.snapshot().entries) == 4


def test_a_route_forks_before_it_imports_the_engine():
    program = "import sys, agent_toolkit.cli.route; print('tantivy' in sys.modules)"
    assert run(sys.executable, "-c", program).stdout == "False\n"


@pytest.fixture
def large(catalog, monkeypatch):
    """A catalog whose cache was written as if it were large. Returns a way to edit a skill."""
    monkeypatch.setattr(refresh, "_SMALL_CATALOG", 0)
    monkeypatch.setattr(refresh, "_FEW_PATHS", 0)
    monkeypatch.setattr(refresh, "_NEVER_DEFERRED", 3)
    settle(Router(origin_for_reading()))
    return lambda text: skill(catalog / "library/writing/release-notes", text)


def test_in_a_large_catalog_an_edit_counts_before_nothing_fits(large):
    large("Calibrates zeppelin altimeters.")
    assert decide("calibrate zeppelin altimeters")["choice"]["id"] == "release-notes"


def test_in_a_large_catalog_an_edit_counts_from_the_next_route(large):
    large("Calibrates zeppelin altimeters.")
    assert decide("slow postgres query")["choice"]["id"] == "tune-sql"
    matches = decide("slow postgres query, calibrate zeppelin altimeters")["matches"]
    assert "release-notes" in [match["id"] for match in matches]


def test_a_long_lived_router_does_the_same(large):
    router = Router(origin_for_reading())
    for number in range(3):
        large(f"Edit {number}.")
        for _ in range(2):
            router.route("slow postgres query", Options())
        assert f"Edit {number}." in [entry.description for entry in router.opened().entries]


def test_in_a_large_catalog_a_file_that_is_gone_is_never_returned(large, catalog):
    shutil.rmtree(catalog / "library/data/tune-sql")
    assert toolkit("route", "slow postgres query").returncode == 1


class PanicException(BaseException):
    """As the engine raises."""


@pytest.mark.parametrize("error", [PanicException, ValueError])
def test_an_error_from_the_engine_rebuilds_the_cache_once(catalog, monkeypatch, error):
    def failing(engine, *arguments):
        if engine is damaged or always:
            raise error
        return search(engine, *arguments)

    router, search, always = Router(origin_for_reading()), Engine.search, False
    settle(router)
    damaged = router.opened().engine
    monkeypatch.setattr(Engine, "search", failing)
    assert chosen(router.route("slow postgres query", Options())) == "tune-sql"
    always = True
    with pytest.raises(error):
        Catalog().route("slow postgres query")


def test_a_new_project_starts_from_the_users_cache(home, root, monkeypatch):
    skill(home / ".claude/skills/mine")
    skill(root / ".claude/skills/ours")
    refresh.refresh(personal_origin())
    prepared, prepare = [], refresh.prepare
    monkeypatch.setattr(refresh, "prepare", lambda e, *r: prepared.append(e.id) or prepare(e, *r))
    assert len(refresh.refresh(personal_origin(str(root))).entries) == 2
    assert prepared == ["ours"]
