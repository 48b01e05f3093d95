"""Copies of one skill are shown once, the installed copy first."""

from collections import defaultdict

from agent_toolkit.records import INSTALLED, Entry
from agent_toolkit.scoring.candidate import Candidate

_SAME_DESCRIPTION = 0.8


def overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)


def are_copies(first: Entry, second: Entry) -> bool:
    """One name, and nearly the same description."""
    if first.kind != second.kind or (first.name != second.name and first.id != second.id):
        return False
    wording = (set(entry.description.lower().split()) for entry in (first, second))
    return overlap(*wording) >= _SAME_DESCRIPTION


def merge_copies(ranked: list[Candidate]) -> list[Candidate]:
    if len({c.entry.name for c in ranked}) == len({c.entry.id for c in ranked}) == len(ranked):
        return ranked
    kept: list[Candidate] = []
    for candidate in ranked:
        twins = (at for at, each in enumerate(kept) if are_copies(each.entry, candidate.entry))
        at = next(twins, None)
        if at is None:
            kept.append(candidate)
        elif candidate.entry.tier == INSTALLED and kept[at].entry.tier != INSTALLED:
            better = kept[at].moved("copy", note=f"scored as {kept[at].entry.path}")
            kept[at] = better._replace(entry=candidate.entry)
    return kept


def without_copies(further: list[Candidate], shown: list[Candidate]) -> list[Candidate]:
    by_name: dict[str, list[Entry]] = defaultdict(list)
    kept = []
    for at, candidate in enumerate(shown + further):
        entry = candidate.entry
        is_copy = any(are_copies(entry, each) for each in by_name[entry.id] + by_name[entry.name])
        if at >= len(shown) and not is_copy:
            kept.append(candidate)
        for name in {entry.id, entry.name}:
            by_name[name].append(entry)
    return kept
