"""What the opt-in log of decisions says about a catalog."""

import json
import os
from collections import Counter
from typing import NamedTuple

from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import INSTALLED, LIBRARY, SKILL, Entry, Json

_WORTH_INSTALLING = 3  # Times chosen.


class Chosen(NamedTuple):
    id: str
    path: str  # Absolute.


class LoggedDecision(NamedTuple):
    strategy: str
    chosen: list[Chosen]  # The choice and its parts.


def read_log(log: str) -> tuple[list[LoggedDecision], list[int]]:
    """The decisions, and the numbers of the lines that hold none."""
    path = os.path.expanduser(log)
    if not os.path.isfile(path):
        raise ToolkitError(f"no log at {log}; `toolkit route --log {log} …` writes it")
    decisions, damaged = [], []
    with open(path, "rb") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                decisions.append(_decision(json.loads(line)))
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                damaged.append(number)
    return decisions, damaged


def summarize_usage(decisions: list[LoggedDecision], entries: list[Entry], base: str) -> Json:
    by_path: Counter[str] = Counter()
    by_id: Counter[str] = Counter()
    strategies: Counter[str] = Counter()
    silent = 0
    for decision in decisions:
        by_path.update(chosen.path for chosen in decision.chosen)
        by_id.update(chosen.id for chosen in decision.chosen)
        if decision.strategy:
            strategies[decision.strategy] += 1
        if not decision.chosen:
            silent += 1

    never_chosen = []
    often_chosen: Counter[str] = Counter()
    for entry in entries:
        if entry.kind != SKILL:
            continue
        times = by_path[_absolute(base, entry.path)]
        if entry.tier == INSTALLED and not times:
            never_chosen.append(entry.id)
        elif entry.tier == LIBRARY and times >= _WORTH_INSTALLING:
            often_chosen[entry.id] = times
    return {
        "decisions": len(decisions),
        "silent": silent,
        "silent_share": round(silent / len(decisions), 3) if decisions else None,
        "strategies": _ranked(strategies),
        "skills": _ranked(by_id),
        "never_chosen": never_chosen,
        "worth_installing": list(_ranked(often_chosen)),
    }


def _decision(row: Json) -> LoggedDecision:
    base = row.get("catalog") or ""
    chosen = []
    for match in [row["choice"], *row.get("parts", [])]:
        if match:
            chosen.append(Chosen(str(match["id"]), _absolute(base, match["path"])))
    return LoggedDecision(str(row["strategy"] or ""), chosen)


def _absolute(base: str, path: str) -> str:
    return os.path.normpath(os.path.join(base, path))


def _ranked(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
