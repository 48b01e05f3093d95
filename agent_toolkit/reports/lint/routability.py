"""What only a router can see."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from typing import NamedTuple

from agent_toolkit.cache.engine import ANYWHERE
from agent_toolkit.cache.profile import split_refusals
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.deciding.copies import are_copies, overlap
from agent_toolkit.records import SKILL, WARNING, Entry, Problem
from agent_toolkit.reports.lint.facts import Facts
from agent_toolkit.reports.lint.memo import Memo
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.scoring.full import FullScorer
from agent_toolkit.scoring.labels import EVERYDAY
from agent_toolkit.system.parallel import map_in_order
from agent_toolkit.system.progress import Progress
from agent_toolkit.text.english import commonness
from agent_toolkit.text.words import terms

_RIVALS = 6
_TOO_ALIKE, _ALIKE = 0.8, 0.4
# A description can lose to another entry only if that has this share of its terms.
_COVERED, _COVERED_IF_SHORT, _SHORT_DESCRIPTION = 0.8, 0.6, 6
_MOST_HOLDERS_TRIED = 100  # For each term, which keeps the work linear in the catalog's size.
_BROAD_SHARE, _FEWEST_FOR_A_SHARE = 0.4, 50


class _Summary(NamedTuple):
    entry: Entry
    description: frozenset[str]
    terms: frozenset[str]  # With those of its name, tags and triggers.


class _Rivals:
    """Finds the entries that have most of a description's terms, by the rarest of them."""

    def __init__(self, entries: list[Entry], facts: Mapping[str, Facts]) -> None:
        self.summaries: list[_Summary] = []
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, entry in enumerate(entries):
            description = frozenset(facts[entry.path].description_terms.split())
            all_terms = description.union(facts[entry.path].label_terms.split())
            self.summaries.append(_Summary(entry, description, all_terms))
            for term in all_terms:
                self._holders[term].append(number)
        by_rarity = sorted(self._holders, key=lambda term: (len(self._holders[term]), term))
        self._rarity = {term: rank for rank, term in enumerate(by_rarity)}
        for holders in self._holders.values():
            del holders[_MOST_HOLDERS_TRIED:]

    def covering(self, own: _Summary) -> list[_Summary]:
        size = len(own.description)
        share = _COVERED
        if size <= _SHORT_DESCRIPTION:
            share = _COVERED_IF_SHORT
        may_lack = int(size - size * share + 1e-9)
        # Whoever lacks no more than that has at least two of these.
        rarest = sorted(own.description, key=self._rarity.__getitem__)[: may_lack + 2]
        needed = len(rarest) - may_lack
        held = Counter(chain.from_iterable(map(self._holders.__getitem__, rarest)))
        found = []
        for number in sorted([number for number, count in held.items() if count >= needed]):
            rival = self.summaries[number]
            if _share_a_name(rival.entry, own.entry):
                continue
            if len(own.description - rival.terms) <= may_lack:
                found.append(rival)
        return found


class _Finding(NamedTuple):
    path: str
    twin: str = ""  # The path of an entry that is described in nearly the same words.
    goes_to: str = ""  # Where the description routes, if not to its own entry.


def description_problems(
    snapshot: Snapshot, facts: Mapping[str, Facts], progress: Progress
) -> Iterator[Problem]:
    """Descriptions are compared again only when one of them, or a name or a label, has changed."""
    summaries = []
    for entry in snapshot.entries:
        own = facts[entry.path]
        summaries += [entry.path, str(entry.manual), own.description_terms, own.label_terms]
    memo = Memo(snapshot, "descriptions", depends_on="\n".join(summaries))
    rows = memo.load()
    if rows is None:
        rows = [tuple(each) for each in _compare(snapshot, facts, progress) if each]
        memo.save(rows)
    twins = set()  # A skill that was named as another's look-alike is not named again.
    for path, twin, goes_to in map(_Finding._make, rows):
        line = facts[path].description_line
        if goes_to:
            cause = f"its own description routes to {goes_to}"
            fix = "describe the tasks it is for, in the words that a user would type"
            yield Problem(path, line, WARNING, "unreachable", cause, fix)
        elif path not in twins:
            twins.add(twin)
            cause = f"its description is nearly that of {twin}"
            fix = "merge them, or say in each description what sets it apart"
            yield Problem(path, line, WARNING, "look-alike", cause, fix)


def _compare(
    snapshot: Snapshot, facts: Mapping[str, Facts], progress: Progress
) -> Iterable[_Finding | None]:
    rivals = _Rivals(snapshot.entries, facts)
    scorer = FullScorer(snapshot, Scope())

    def judge(own: _Summary) -> _Finding | None:
        covering = rivals.covering(own)
        if twin := _twin_of(own, covering):
            return _Finding(own.entry.path, twin=twin.path)
        if other := _goes_astray(own, covering, scorer):
            return _Finding(own.entry.path, goes_to=other)
        return None

    skills = [own for own in rivals.summaries if own.entry.kind == SKILL and not own.entry.manual]
    return progress(map_in_order(judge, skills), len(skills), "Comparing descriptions")


def _twin_of(own: _Summary, rivals: list[_Summary]) -> Entry | None:
    def likeness(rival: _Summary) -> float:
        return len(own.description & rival.description) / len(own.description | rival.description)

    if rivals and likeness(closest := max(rivals, key=likeness)) >= _TOO_ALIKE:
        return closest.entry
    return None


def _goes_astray(own: _Summary, rivals: list[_Summary], scorer: FullScorer) -> str:
    """Where an entry's description goes; empty if to the entry itself."""
    if all(commonness(term) >= EVERYDAY for term in own.description):
        return "nothing"
    if not rivals:  # The scorer is slow, and could only agree.
        return ""
    entry = own.entry
    wanted, _ = split_refusals(entry.description)
    ranked = scorer.rivals(wanted, _RIVALS)
    if not ranked or ranked[0].score <= 0:
        return "nothing"
    if _share_a_name(ranked[0].entry, entry):
        return ""
    return ranked[0].entry.path


def trigger_problems(snapshot: Snapshot, facts: Mapping[str, Facts]) -> Iterator[Problem]:
    engine = snapshot.engine

    @cache
    def is_broad(trigger: str) -> bool:
        if " " in trigger or len(own := terms(trigger)) != 1:
            return False
        share = engine.count(ANYWHERE, own[0]) / max(engine.size, _FEWEST_FOR_A_SHARE)
        return commonness(own[0]) >= EVERYDAY or share > _BROAD_SHARE

    for entry in snapshot.entries:
        if entry.kind == SKILL and (broad := list(filter(is_broad, entry.triggers))):
            line = facts[entry.path].triggers_line
            cause = f"these triggers match nearly anything: {', '.join(broad[:6])}"
            fix = "use phrases that only this skill's tasks would hold"
            yield Problem(entry.path, line, WARNING, "broad-trigger", cause, fix)


def drifted_copies(entries: list[Entry], facts: Mapping[str, Facts]) -> Iterator[Problem]:
    """Each copy is set against the first of its name, which is the installed one if any is."""
    namesakes = defaultdict(list)
    for entry in entries:
        if entry.kind == SKILL:
            namesakes[entry.name].append(entry)
    for first, *others in namesakes.values():
        for other in others:
            are_of_two_plugins = first.plugin and other.plugin and first.plugin != other.plugin
            if are_of_two_plugins or first.digest == other.digest:
                continue
            ours, theirs = (set(facts[e.path].description_terms.split()) for e in (first, other))
            if are_copies(first, other) or overlap(ours, theirs) > _ALIKE:
                cause = f"it differs from its copy {first.path}"
                fix = "keep one, or make one a link to the other"
                yield Problem(other.path, 1, WARNING, "drifted-copy", cause, fix)


def _share_a_name(first: Entry, second: Entry) -> bool:
    return first.id == second.id or first.name == second.name
