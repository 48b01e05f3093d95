"""Nothing lost, and nothing stale."""

import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import TOOLKIT, add_filler, chosen, decide, skill, small_catalog, toolkit, write

from agent_toolkit import Catalog, build_index, check
from agent_toolkit.cache import store

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses ulimit")


def cache_files(home):
    return sorted(path for path in (home / "cache").rglob("*") if path.is_file())


def drop_cache(home):
    """Moved, since an open engine's own thread may be making a lock file in it."""
    (home / "cache").rename(home / f"dropped-{len(list(home.iterdir()))}")


def test_route_works_before_a_build_and_writes_nothing_to_the_catalog(catalog):
    before = sorted(catalog.rglob("*"))
    assert decide("postgres")["choice"]["id"] == "tune-sql"
    assert sorted(catalog.rglob("*")) == before


def test_check_writes_nothing_at_all(catalog, home):
    assert not check().ok
    assert cache_files(home) == []


@pytest.mark.parametrize("damage", [b"", b"garbage", None])
def test_each_damaged_cache_file_is_made_good(catalog, home, damage):
    build_index()
    right = Catalog().route("postgres")
    for position in range(len(cache_files(home))):
        file = cache_files(home)[position]
        file.unlink() if damage is None else file.write_bytes(damage)
        assert Catalog().route("postgres") == right
        drop_cache(home)
        build_index()


def test_a_damaged_index_is_said_in_one_line(catalog):
    build_index()
    write(catalog / "INDEX.json", (catalog / "INDEX.json").read_bytes()[:600])
    result = toolkit("route", "postgres")
    assert result.stdout.startswith("tune-sql")
    assert result.stderr.count("\n") == 1
    assert "damaged" in result.stderr
    assert build_index().ok


@pytest.mark.parametrize("size", [0, 400])
def test_changes_after_a_build_are_noticed(catalog, size):
    add_filler(catalog, size)
    skill(catalog / "library/zoo/zebras", "Groom zebras.")
    build_index()
    assert toolkit("route", "postgres").stderr == ""
    skill(catalog / "library/zoo/zebras", "Count zebras.")
    assert decide("zebras")["choice"]["description"] == "Count zebras."
    build_index()
    (catalog / "library/zoo/zebras/SKILL.md").unlink()
    result = toolkit("route", "count zebras")
    assert result.returncode == 1
    assert "behind" in result.stderr
    build_index()
    skill(catalog / "library/data/bees", "Keep honeybees.")
    assert decide("keep honeybees")["choice"]["id"] == "bees"


def test_an_unwritable_cache_costs_only_time(catalog, tmp_path):
    env = {"XDG_CACHE_HOME": write(tmp_path / "a-file", "")}
    assert toolkit("build-index", env=env).returncode == 0
    assert decide("postgres", env=env) == decide("postgres")


@linux_only
def test_a_full_disk_leaves_the_old_files_whole(catalog):
    build_index()
    before = {path: path.read_bytes() for path in catalog.iterdir() if path.is_file()}
    add_filler(catalog, 100)
    result = toolkit("build-index", wrapper=["sh", "-c", 'ulimit -f 8; exec "$0" "$@"'])
    assert result.returncode == 2
    assert result.stderr.startswith("toolkit: cannot write")
    assert {path: path.read_bytes() for path in catalog.iterdir() if path.is_file()} == before
    assert decide("postgres")["choice"]["id"] == "tune-sql"


def test_a_killed_build_leaves_the_old_files_whole(catalog, home):
    build_index()
    add_filler(catalog, 1500)
    folders = len(list((home / "cache").rglob("generation-*")))
    with subprocess.Popen([TOOLKIT, "build-index"], stdout=subprocess.PIPE) as build:
        while build.poll() is None and len(list((home / "cache").glob("*/*/gen*"))) == folders:
            pass
        build.kill()
    assert len(json.loads((catalog / "INDEX.json").read_text())["skills"]) in (3, 1503)
    assert decide("postgres")["choice"]["id"] == "tune-sql"
    assert build_index().ok


def test_builds_and_routes_at_once(catalog):
    add_filler(catalog, 60)
    jobs = [["build-index"], ["route", "postgres"], ["route", "postgres"]] * 5
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda job: toolkit(*job), jobs))
    assert [result.returncode for result in results] == [0] * len(jobs)
    assert all(r.stdout.startswith("tune-sql") for r in results if r.args[1] == "route")
    assert check().ok


def test_a_generation_swept_while_it_is_copied_is_not_built_on(catalog, home, monkeypatch):
    draft_generation = store.draft_generation

    def after_losing_a_file(*arguments):
        lost.unlink(missing_ok=True)
        return draft_generation(*arguments)

    build_index()
    for position in range(len(cache_files(home))):
        lost = cache_files(home)[position]
        with monkeypatch.context() as patch:
            patch.setattr(store, "draft_generation", after_losing_a_file)
            build_index()
        assert chosen(Catalog().route("postgres")) == "tune-sql"
        drop_cache(home)
        build_index()


def test_caches_do_not_pile_up(catalog, tmp_path, home):
    build_index(small_catalog(tmp_path / "gone"))
    shutil.rmtree(tmp_path / "gone")
    for number in range(3):
        skill(catalog / f"library/new-{number}")
        build_index()
    assert len(list((home / "cache").rglob("generation-*"))) == 1


@pytest.mark.parametrize("seed", range(3))
def test_any_series_of_edits_equals_a_cold_build(catalog, home, seed):
    rng = random.Random(seed)
    words = "kiln glaze clay wheel loom yarn dye forge anvil lathe chisel resin".split()
    for step in range(14):
        for _ in range(30 if step == 0 else 4):
            folder = catalog / f"library/{rng.choice('ab')}/s{rng.randrange(30)}"
            if folder.exists() and rng.random() < 0.4:
                shutil.rmtree(folder)
            elif rng.random() < 0.1:
                write(folder / "SKILL.md", "")
            else:
                body = " ".join(rng.choices(words, k=rng.randrange(40)))
                skill(folder, " ".join(rng.sample(words, 2)), body, tags=rng.sample(words, 1))
        build_index()
    tasks = [" ".join(rng.sample(words, size)) for size in (1, 1, 2, 2, 3, 5)] + ["chisle anvil"]

    def outcome():
        decisions = [Catalog().route(task, explain=True) for task in tasks]
        assert any(map(chosen, decisions))
        return decisions, (catalog / "INDEX.json").read_bytes()

    warm = outcome()
    drop_cache(home)
    os.unlink(catalog / "INDEX.json")
    build_index()
    assert outcome() == warm
