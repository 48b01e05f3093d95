"""Rule 5 for the `full` scorer: the separate requests in one task."""

from collections.abc import Callable
from functools import cache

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
    rank: Callable[[str], list[Candidate]],
    judge: Callable[[list[Candidate]], list[Candidate]],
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
    rank = cache(rank)

    def fitting(request: str) -> list[Candidate]:
        return [each for each in judge(rank(request))[:1] if each.fits]

    # Most tasks have one subject, and the scores alone tell that in half the time.
    if not _parts(task, requests, best, rank, gate_terms):
        return []
    return _parts(task, requests, best, fitting, gate_terms)


def _parts(
    task: Task,
    requests: list[str],
    best: Candidate,
    rank: Callable[[str], list[Candidate]],
    gate_terms: frozenset[str],
) -> list[Part]:
    leaders: dict[str, Candidate] = {}
    for at, request in enumerate(requests):
        hopeful = [*leaders, *requests[at:]]
        if len(hopeful) < 2 or not _make_up(task, hopeful):
            return []
        for leader in rank(request)[:1]:
            is_apart = all(_are_apart(leader, other, best) for other in leaders.values())
            if is_apart and leader.entry.kind == SKILL and _is_about(leader, gate_terms):
                leaders[request] = leader
    if len(leaders) < 2 or not _make_up(task, list(leaders)):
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
