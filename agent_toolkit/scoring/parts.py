"""Rule 5 for the `full` scorer: the separate requests in one task."""

from collections.abc import Callable

from agent_toolkit.records import SKILL
from agent_toolkit.scoring.candidate import Candidate, Part
from agent_toolkit.scoring.task import Task, is_request
from agent_toolkit.text.words import terms

_LONGEST_TASK, _MOST_REQUESTS = 500, 6
_LEAST_COVERAGE = 0.6  # The share of the task's words that its parts must hold between them.
_MOST_OVERLAP = 0.35  # How well one part's skill may do on another part's words.
_MOST_SHARED_BY_BEST = 0.5  # How well the best skill for the whole task may do on both.


def find_parts(
    task: Task,
    best: Candidate,
    leader_for: Callable[[str], Candidate | None],
    gate_terms: frozenset[str],
) -> list[Part]:
    if len(task.text) > _LONGEST_TASK:
        return []
    requests = []
    for step in task.steps:
        if is_request(step) and not gate_terms.issuperset(terms(step)):
            requests.append(step)
    if not 2 <= len(requests) <= _MOST_REQUESTS:
        return []
    leaders: dict[str, Candidate] = {}
    for at, request in enumerate(requests):
        hopeful = [*leaders, *requests[at:]]
        if len(hopeful) < 2 or not _make_up(task, hopeful):
            return []
        leader = leader_for(request)
        if not leader or not leader.fits or leader.entry.kind != SKILL:
            continue
        is_apart = all(_are_apart(leader, other, best) for other in leaders.values())
        if is_apart and _is_about(leader, gate_terms):
            leaders[request] = leader
    if not _make_up(task, list(leaders)):
        return []
    return [Part(request, leader) for request, leader in leaders.items()]


def _make_up(task: Task, requests: list[str]) -> bool:
    return len(terms(" ".join(requests))) >= _LEAST_COVERAGE * len(terms(task.text))


def _is_about(leader: Candidate, gate_terms: frozenset[str]) -> bool:
    """Whether the skill's name, description or labels, and not only its body, hold the request."""
    subject = leader.weighing.query.known.keys() - gate_terms
    return not leader.weighing.document.summary.isdisjoint(subject)


def _are_apart(first: Candidate, second: Candidate, best: Candidate) -> bool:
    return (
        first.entry.category != second.entry.category
        and max(_share(first, second), _share(second, first)) <= _MOST_OVERLAP
        and min(_share(best, first), _share(best, second)) <= _MOST_SHARED_BY_BEST
    )


def _share(candidate: Candidate, other: Candidate) -> float:
    """How well a candidate would do on another's words, as a share of that other's score."""
    share = 0.0
    for points, term, impact in other.weighing.hits.values():
        if impact > 0:
            share += points / impact * candidate.weighing.document.impact(term)
    return float(share / (other.weighing.word_score or 1))
