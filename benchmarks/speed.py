"""Time whole processes beside the speed peer, interleaved, and print the tables."""

import compileall
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import suites
from tables import print_table
from warm import declared_microseconds, mcp_milliseconds, python_milliseconds

import agent_toolkit
from agent_toolkit.system.program import absolute_command

PEER = [sys.executable, Path(__file__).with_name("peer.py")]
TOOLKIT = absolute_command()
SIZES = ("small", "original", "large")
QUERY_ROUNDS, INDEX_ROUNDS = 21, {"small": 5, "original": 5, "large": 3}
# In a large catalog a route leaves a process comparing files, which must not slow the next job.
SETTLING_SECONDS = 0.1
PEAK_MEMORY = (
    "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], capture_output=True); "
    "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss >> (20 if sys.platform == 'darwin' else 10))"
)


def timed(command, stdin="", terminal=False):
    """Milliseconds. A run that fails would be fast, so only a plain yes or no is accepted."""
    ours, theirs = os.openpty() if terminal else (None, subprocess.PIPE)
    time.sleep(SETTLING_SECONDS)
    started = time.perf_counter()
    result = subprocess.run(command, input=stdin.encode(), stdout=theirs, stderr=subprocess.PIPE)
    elapsed = (time.perf_counter() - started) * 1000
    for descriptor in (ours, theirs) if terminal else ():
        os.close(descriptor)
    if result.returncode > 1 or b"Traceback" in result.stderr:
        sys.exit(f"{command} failed: {result.stderr.decode()}")
    return elapsed


def interleaved(jobs, rounds):
    """The median of each job, which is a function of the round's number."""
    runs = [{name: job(number) for name, job in jobs.items()} for number in range(rounds)]
    return {name: median(run[name] for run in runs) for name in jobs}


def pasted_log(number):
    rng = random.Random(number)
    sources = ["db.pool", "http.server", "kafka.consumer", "auth.session", "scheduler"]
    events = ["connection reset by peer", "retrying request", "timeout waiting for lock"]
    lines = (
        f"2027-01-02T10:{n // 60:02}:{n % 60:02}Z WARN {rng.choice(sources)} "
        f"{rng.choice(events)} trace={rng.getrandbits(96):x}"
        for n in range(1300)
    )
    return "Why does this service keep falling over?\n" + "\n".join(lines)[:100_000]


class Bench:
    def __init__(self, data, size):
        self.folder = data.scratch / f"speed-{size}"
        self.store = data.scratch / f"peer-{size}"
        self.rounds = INDEX_ROUNDS[size]
        shutil.rmtree(self.folder, ignore_errors=True)
        if size == "small":
            for tier in ("library", "plugins", "workflows"):
                shutil.copytree(Path(__file__).parents[1] / tier, self.folder / tier)
            self.git("init", "-q")
        else:
            subprocess.run([data.data / "unpack", size, self.folder], check=True)
        tasks = [case.task for case in data.cases("authors/tasks.jsonl") if len(case.task) < 200]
        self.tasks = random.Random(0).sample(tasks, 1500)
        self.edited = min(self.folder.rglob("SKILL.md"))

    def git(self, *arguments):
        subprocess.run(["git", "-C", self.folder, *arguments], check=True)

    def command(self, *arguments):
        return [*TOOLKIT, *arguments, "-C", self.folder]

    def go_cold(self):
        shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"], "agent-toolkit"), ignore_errors=True)
        for name in ("INDEX.json", "NAVIGATION.md"):
            (self.folder / name).unlink(missing_ok=True)

    def index_times(self):
        def cold(_):
            self.go_cold()
            return timed(self.command("build-index"))

        def after_edit(number):
            with self.edited.open("a", encoding="utf-8") as file:
                file.write(f"\nEdit {number}.\n")
            return timed(self.command("build-index"))

        def staged(_):
            self.git("add", "-A")
            return timed(self.command("check", "--staged"))

        jobs = {
            "peer": lambda _: timed([*PEER, "index", self.folder, self.store]),
            "`build-index`, cold": cold,
            "`build-index` after one edit": after_edit,
            "`check`": lambda _: timed(self.command("check")),
            "`check --staged`": staged,
        }
        return interleaved(jobs, self.rounds)

    def wire(self):
        """Make the catalog the default one of a new user, and return the hook's command."""
        home = self.store.with_name(f"home-{self.folder.name}")
        shutil.rmtree(home, ignore_errors=True)
        (home / ".claude").mkdir(parents=True)
        os.environ.update(HOME=str(home), XDG_CONFIG_HOME=str(home / ".config"))
        os.environ["XDG_DATA_HOME"] = str(home / "data")
        os.chdir(home)
        timed(self.command("setup", "claude", "--write"))
        settings = json.loads((home / ".claude/settings.json").read_bytes())
        for warming in (self.command("route", self.tasks[-1]), [*TOOLKIT, "route", self.tasks[-1]]):
            timed(warming)
        # The peer is started with no shell either.
        return shlex.split(settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"])[:-2]

    def hook_time(self, prompt):
        event = {"prompt": prompt, "session_id": os.urandom(8).hex(), "cwd": os.getcwd()}
        return timed(self.hook, json.dumps(event))

    def query_times(self, task_of, suffix):
        jobs = {
            "peer": lambda n: timed([*PEER, "query", self.store, "-"], task_of(n)),
            "`route`, piped": lambda n: timed(self.command("route", "-"), task_of(n)),
            "`hook`, as `setup` wires it": lambda n: self.hook_time(task_of(n)),
        }
        if not suffix:
            options = "route", "-", "--explain", "--top", "3"
            jobs |= {
                "`hook`, a bare “yes”": lambda _: self.hook_time("yes"),
                "`route` with options": lambda n: timed(self.command(*options), task_of(n)),
                "`route`, terminal": lambda n: timed(self.command("route", "-"), task_of(n), True),
            }
        times = interleaved(jobs, QUERY_ROUNDS)
        warm = [task_of(number) for number in range(QUERY_ROUNDS)]
        times["`route` over MCP, warm"] = mcp_milliseconds(self.command("serve"), warm)
        times["`Catalog.route`, warm"] = python_milliseconds(self.folder, warm)
        return {name if name == "peer" else name + suffix: value for name, value in times.items()}

    def megabytes(self, *arguments):
        probe = [sys.executable, "-c", PEAK_MEMORY, *self.command(*arguments)]
        return int(subprocess.run(probe, capture_output=True, check=True).stdout)

    def other_figures(self):
        batch = "".join(json.dumps({"task": task}) + "\n" for task in self.tasks)
        file = self.store / "tasks.jsonl"
        file.write_text(batch, encoding="utf-8")

        def rate(source, stdin=""):
            times = (timed(self.command("route", "--batch", source), stdin) for _ in range(3))
            return len(self.tasks) * 1000 / median(times)

        def usual(*arguments):
            return median(timed(self.command(*arguments)) for _ in range(5))

        name = str(self.edited.relative_to(self.folder))
        figures = {
            "`--batch` from a file, tasks a second": rate(file),
            "`--batch` from a pipe, tasks a second": rate("-", batch),
            "`route --semantic`, ms": usual("route", self.tasks[0], "--semantic"),
            "`list`, ms": usual("list"),
            "`show`, ms": usual("show", name),
            "`lint`, ms": timed(self.command("lint")),
            "`lint` again, ms": timed(self.command("lint")),
            "`teach`, ms": timed(self.command("teach", self.tasks[0], name)),
            "`setup --write`, ms": timed([*TOOLKIT, "setup", "--write"]),
            "`status`, ms": timed([*TOOLKIT, "status"]),
            "`route`, peak MB": self.megabytes("route", self.tasks[0]),
        }
        self.git(
            "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "All"
        )
        figures["`add` of a git repository, ms"] = timed([*TOOLKIT, "add", self.folder.as_uri()])
        figures["`update`, nothing new, ms"] = timed([*TOOLKIT, "update"])
        self.go_cold()
        return figures | {"cold `build-index`, peak MB": self.megabytes("build-index")}


def beside_peer(times, peer_label):
    peer = times.pop("peer")
    ours = {name: f"{value:,.1f} ms, {peer / value:.1f}×" for name, value in times.items()}
    return {peer_label: f"{peer:,.0f} ms"} | ours


def main():
    parser = suites.parser(__doc__)
    parser.add_argument("--size", action="append", choices=SIZES, help="only this catalog")
    parser.add_argument("--quick", action="store_true", help="only the times beside the peer")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(agent_toolkit.__file__).parent, quiet=1)  # As an installer does.
    sizes = arguments.size or SIZES
    timings, others = [], []
    with suites.opened(arguments.data, arguments.scratch) as data:
        for size in sizes:
            bench = Bench(data, size)
            builds = beside_peer(bench.index_times(), "peer, index")
            bench.hook = bench.wire()
            timings.append(
                builds
                | beside_peer(bench.query_times(bench.tasks.__getitem__, ""), "peer, query")
                | beside_peer(bench.query_times(pasted_log, ", 100 KB log"), "peer, 100 KB log")
            )
            figures = {} if arguments.quick else bench.other_figures()
            others.append({name: f"{value:,.0f}" for name, value in figures.items()})
    for title, columns in (("Median time, and times faster", timings), ("Other figures", others)):
        print_table([title, *sizes], [[name, *(c[name] for c in columns)] for name in columns[0]])
    print(f"A choice among three declared skills takes {declared_microseconds():.1f} µs.")


if __name__ == "__main__":
    main()
