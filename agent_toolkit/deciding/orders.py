"""What the user has said outright: an entry asked for or refused by name, or a taught task."""

from functools import lru_cache
from typing import NamedTuple

from agent_toolkit.cache.lookup import entries_named
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.records import Entry, Lesson
from agent_toolkit.scoring.candidate import Scope
from agent_toolkit.scoring.task import Task
from agent_toolkit.text.english import commonness, rarity_of
from agent_toolkit.text.vectors import vector_of
from agent_toolkit.text.words import slug, terms

NAME, TAUGHT = "name", "taught"

_LONGEST_NAME = 200
_MOST_NAMES = 20
_ALIKE = 0.65  # From here, a task is like one that was taught.


class Order(NamedTuple):
    entry: Entry | None  # None if the user taught that nothing fits.
    rule: str
    note: str
    confidence: float = 1


def users_order(task: Task, snapshot: Snapshot, scope: Scope) -> Order | None:
    """The very task that was taught comes first, then a name, and then a task like a taught one."""
    taught = _taught(task, snapshot, scope)
    if taught and taught.confidence == 1:
        return taught
    if len(task.typed) <= _LONGEST_NAME and (entry := _admitted(task.typed, snapshot, scope)):
        return Order(entry, NAME, "the task is its name")
    for name, kind in task.request.asked_for[:_MOST_NAMES]:
        if entry := _admitted(name, snapshot, scope, kind):
            return Order(entry, NAME, "the task asks for it by name")
    return taught


def is_refused(task: Task, entry: Entry) -> bool:
    if not task.request.refused:
        return False
    names = slug(entry.id), slug(entry.name), slug(entry.namespace or entry.id)
    return any(slug(name) in names for name in task.request.refused)


def _admitted(name: str, snapshot: Snapshot, scope: Scope, kind: str = "") -> Entry | None:
    for entry in entries_named(snapshot, name):
        if scope.admits(entry) and kind in ("", entry.kind):
            return entry
    return None


def _taught(task: Task, snapshot: Snapshot, scope: Scope) -> Order | None:
    # Among equals, the latest comes first.
    likenesses = [(_likeness(task, lesson), lesson) for lesson in reversed(snapshot.taught)]
    for likeness, lesson in sorted(likenesses, key=lambda pair: -pair[0]):
        if likeness < _ALIKE:
            break
        if not lesson.path:
            return Order(None, TAUGHT, "you taught that nothing fits", likeness)
        entry = _admitted(lesson.path, snapshot, scope)
        if entry and not is_refused(task, entry):
            return Order(entry, TAUGHT, "you taught it for such a task", likeness)
    return None


def _likeness(task: Task, lesson: Lesson) -> float:
    """1 for the same task; else the mean of the words' overlap and their closeness in meaning."""
    taught = _parsed(lesson.task)
    if taught.whole.text == task.whole.text:
        return 1
    ours, theirs = _weighted(task.text), _weighted(taught.text)
    shared = sum(weight for term, weight in theirs.items() if term in ours)
    if not shared:
        return 0
    overlap = 2 * shared / (sum(ours.values()) + sum(theirs.values()))
    closeness = vector_of(ours).cosine(vector_of(theirs)) or overlap
    return min((overlap + closeness) / 2, 0.99)


_parsed = lru_cache(maxsize=2000)(Task)


@lru_cache(maxsize=2000)
def _weighted(text: str) -> dict[str, float]:
    return {term: rarity_of(commonness(term)) for term in terms(text)}
