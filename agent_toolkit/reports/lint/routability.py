"""What only a router can see."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from agent_toolkit.cache.engine import ANYWHERE
from agent_toolkit.cache.profile import split_refusals
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.deciding.copies import are_copies, overlap
from agent_toolkit.records import SKILL, WARNING, Entry, Problem
from agent_toolkit.reports.lint.source import Source
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.scoring.full import FullScorer
from agent_toolkit.scoring.labels import EVERYDAY
from agent_toolkit.text.english import commonness
from agent_toolkit.text.words import terms

_RIVALS = 6
_TOO_ALIKE = 0.8
_NEARLY = "its description is nearly that of "
_BROAD_SHARE, _FEWEST_FOR_A_SHARE = 0.4, 50


class Routability:
    """The search engine proposes each skill's rivals, so no skill is compared with all others."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._engine = snapshot.engine
        self._scorer = FullScorer(snapshot, Scope())

    def description_problems(self, source: Source) -> Iterator[Problem]:
        entry = source.entry
        wanted = split_refusals(entry.description)[0]
        ranked = self._scorer.rivals(wanted, _RIVALS)
        rivals = [each.entry for each in ranked if not _share_a_name(each.entry, entry)]
        own = set(terms(wanted))
        twin = next((r for r in rivals[:3] if overlap(own, _terms_of(r)) >= _TOO_ALIKE), None)
        if twin:
            cause = _NEARLY + twin.path
            fix = "merge them, or say in each description what sets it apart"
            yield source.at_key("description", WARNING, "look-alike", cause, fix)
        elif not ranked or not self._scorer.fits(ranked[0]) or ranked[0].entry in rivals:
            is_taken = ranked and ranked[0].entry in rivals
            cause = (
                f"its own description routes to {ranked[0].entry.path if is_taken else 'nothing'}"
            )
            fix = "describe the tasks it is for, in the words that a user would type"
            yield source.at_key("description", WARNING, "unreachable", cause, fix)

    def trigger_problems(self, source: Source) -> Iterator[Problem]:
        if broad := list(filter(self._is_broad, source.entry.triggers)):
            line = source.line_of(rf"(?:trigger|keyword)[\s\S]{{0,4000}}?(?={re.escape(broad[0])})")
            cause = f"these triggers match nearly anything: {', '.join(broad[:6])}"
            fix = "use phrases that only this skill's tasks would hold"
            yield Problem(source.entry.path, line, WARNING, "broad-trigger", cause, fix)

    def _is_broad(self, trigger: str) -> bool:
        own = terms(trigger)
        if len(own) != 1 or " " in trigger:
            return False
        share = self._engine.count(ANYWHERE, own[0]) / max(self._engine.size, _FEWEST_FOR_A_SHARE)
        return commonness(own[0]) >= EVERYDAY or share > _BROAD_SHARE


def each_pair_once(problems: Iterable[Problem]) -> Iterator[Problem]:
    """A skill that was already named as another's look-alike is not reported again."""
    named = set()
    for problem in problems:
        if problem.rule == "look-alike":
            if problem.path in named:
                continue
            named.add(problem.cause.removeprefix(_NEARLY))
        yield problem


def drifted_copies(entries: list[Entry]) -> Iterator[Problem]:
    """Each copy is set against the first of its name, which is the installed one if any is."""
    namesakes = defaultdict(list)
    for entry in entries:
        if entry.kind == SKILL:
            namesakes[entry.name].append(entry)
    for first, *others in namesakes.values():
        for other in others:
            is_copy = are_copies(first, other) or overlap(_terms_of(first), _terms_of(other)) > 0.4
            if is_copy and first.digest != other.digest:
                cause = f"it differs from its copy {first.path}"
                fix = "keep one, or make one a link to the other"
                yield Problem(other.path, 1, WARNING, "drifted-copy", cause, fix)


def _share_a_name(first: Entry, second: Entry) -> bool:
    return first.id == second.id or first.name == second.name


def _terms_of(entry: Entry) -> set[str]:
    return set(terms(split_refusals(entry.description)[0]))
