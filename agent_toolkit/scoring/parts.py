"""Rule 5 for the `full` scorer: the separate requests in one task."""

from agent_toolkit.records import SKILL
from agent_toolkit.scoring.candidate import Part, best_first
from agent_toolkit.scoring.clauses import is_request, steps_of
from agent_toolkit.scoring.ranker import Ranker
from agent_toolkit.scoring.weighed import Weighed
from agent_toolkit.text.words import terms

_LONGEST_TASK, _MOST_REQUESTS = 500, 6
_DEPTH = 6  # Only the winner matters for a part, so few candidates are weighed.
_LEAST_COVERAGE = 0.6  # The share of the task's words that its parts must hold between them.
_MOST_OVERLAP = 0.35  # How well one part's skill may do on another part's words.
_MOST_SHARED_BY_BEST = 0.5  # How well the best skill for the whole task may do on both.


def find_parts(task: str, best: Weighed, ranker: Ranker, gate_terms: frozenset[str]) -> list[Part]:
    if len(task) > _LONGEST_TASK:
        return []
    requests = [s for s in steps_of(task) if is_request(s) and not gate_terms.issuperset(terms(s))]
    if not 2 <= len(requests) <= _MOST_REQUESTS or not _make_up(task, requests):
        return []
    leaders: dict[str, Weighed] = {}
    for at, request in enumerate(requests):
        if len(hopeful := [*leaders, *requests[at:]]) < 2 or not _make_up(task, hopeful):
            return []
        for leader in best_first(ranker.rank(request, depth=_DEPTH).candidates)[:1]:
            is_strong = leader.entry.kind == SKILL and leader.fits and _is_about(leader, gate_terms)
            if is_strong and all(_are_apart(leader, other, best) for other in leaders.values()):
                leaders[request] = leader
    if not _make_up(task, list(leaders)):
        return []
    return [Part(request, leader) for request, leader in leaders.items()]


def _make_up(task: str, requests: list[str]) -> bool:
    return len(terms(" ".join(requests))) >= _LEAST_COVERAGE * len(terms(task))


def _is_about(leader: Weighed, gate_terms: frozenset[str]) -> bool:
    """Whether the skill's name, description or labels, and not only its body, hold the request."""
    return not leader.document.summary.isdisjoint(leader.contest.query.known.keys() - gate_terms)


def _are_apart(first: Weighed, second: Weighed, best: Weighed) -> bool:
    return (
        first.entry.category != second.entry.category
        and max(_share(first, second), _share(second, first)) <= _MOST_OVERLAP
        and min(_share(best, first), _share(best, second)) <= _MOST_SHARED_BY_BEST
    )


def _share(candidate: Weighed, other: Weighed) -> float:
    """How well a candidate would do on another's words, as a share of that other's score."""
    points = sum(
        points / impact * candidate.document.impact(term)
        for points, term, impact in other.hits.values()
        if impact > 0
    )
    return points / (other.word_score or 1)
