"""The opt-in log of decisions, and what it says about a catalog."""

import json
import os
import time
from collections import Counter

from agent_toolkit.catalog.locate import Origin
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import INSTALLED, LIBRARY, SKILL, Entry, Json

_WORTH_INSTALLING = 3  # Times chosen.


def record(log: str, decision: Decision, origin: Origin) -> str | None:
    """Append a decision. Returns the trouble, if any: a log must never cost an answer."""
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    line = json.dumps({"time": now, "catalog": origin.base or None} | decision.to_dict()) + "\n"
    path = os.path.abspath(os.path.expanduser(log))
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        # One unbuffered write keeps lines whole when processes append at once.
        with open(path, "ab", 0, opener=lambda at, flags: os.open(at, flags, 0o600)) as file:
            file.write(line.encode())
    except OSError as error:
        return f"cannot write the log {log}: {error.strerror}"
    return None


def read_log(log: str) -> tuple[list[Json], list[int]]:
    """What each decision chose, and the numbers of lines that hold no decision."""
    rows, damaged = [], []
    if not os.path.isfile(path := os.path.expanduser(log)):
        raise ToolkitError(f"no log at {log}; `toolkit route --log {log} …` writes it")
    with open(path, "rb") as file:
        for number, line in enumerate(file, 1):
            try:
                rows += [_essentials(json.loads(line))] if line.strip() else []
            except (ValueError, KeyError, TypeError, AttributeError):
                damaged.append(number)
    return rows, damaged


def _essentials(decision: Json) -> Json:
    chosen = filter(None, [decision["choice"], *decision.get("parts", [])])
    base = decision.get("catalog") or ""
    return {
        "strategy": decision["strategy"] and str(decision["strategy"]),
        "chosen": [(str(match["id"]), _absolute(base, match["path"])) for match in chosen],
    }


def _absolute(base: str, path: str) -> str:
    return os.path.normpath(os.path.join(base, path))


def summarize_usage(rows: list[Json], entries: list[Entry], base: str) -> Json:
    by_path = Counter(path for row in rows for _, path in row["chosen"])
    uses = [(e, by_path[_absolute(base, e.path)]) for e in entries if e.kind == SKILL]
    often = [(e.id, n) for e, n in uses if e.tier == LIBRARY and n >= _WORTH_INSTALLING]
    silent = sum(not row["chosen"] for row in rows)
    return {
        "decisions": len(rows),
        "silent": silent,
        "silent_share": round(silent / len(rows), 3) if rows else None,
        "strategies": _ranked(Counter(row["strategy"] for row in rows if row["strategy"])),
        "skills": _ranked(Counter(name for row in rows for name, _ in row["chosen"])),
        "never_chosen": [e.id for e, times in uses if e.tier == INSTALLED and not times],
        "worth_installing": list(_ranked(Counter(dict(often)))),
    }


def _ranked(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
