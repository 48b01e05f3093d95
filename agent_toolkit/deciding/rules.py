"""The seven rules, over either scorer. Each takes a list of candidates and returns a new one."""

from typing import NamedTuple

from agent_toolkit.cache.lookup import entries_named
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.deciding.copies import merge_copies
from agent_toolkit.deciding.orders import Order, is_refused, users_order
from agent_toolkit.records import AGENT, NO_CATEGORY, WORKFLOW, Entry
from agent_toolkit.scoring.candidate import (
    Candidate,
    Part,
    Scope,
    Scorer,
    ahead,
    best_first,
    candidate_for,
)
from agent_toolkit.scoring.task import Task

CATEGORY, GATE, MULTI_DOMAIN, FALLBACK = "category", "gate", "multi-domain", "fallback"
_BY_DEFAULT = 0.5  # The confidence in the gate agent when no reviewer has evidence.


class Ranking(NamedTuple):
    candidates: list[Candidate]  # Best first, before rule 7.
    rules: list[str]
    parts: list[Part]
    order: Order | None = None  # What the user said outright, if that settled it.

    @property
    def best(self) -> Candidate | None:
        """Rule 7."""
        return self.candidates[0] if self.candidates and self.candidates[0].fits else None


def apply_rules(task: Task, scorer: Scorer, snapshot: Snapshot, scope: Scope) -> Ranking:
    def named(name: str, kind: str) -> list[Entry]:
        found = filter(scope.admits, entries_named(snapshot, name))
        return [entry for entry in found if entry.kind == kind and not is_refused(task, entry)]

    ranked = scorer.judge(shortlist(task, scorer))
    if not scorer.is_by_hand and (order := users_order(task, snapshot, scope)):
        if not order.entry:
            return Ranking([each._replace(fits=False) for each in ranked], [order.rule], [], order)
        chosen = candidate_for(order.entry, ranked).chosen(order.confidence)
        first = chosen.moved(order.rule, note=order.note)
        return Ranking(ahead([first], ranked), [order.rule], [], order)
    rules = []
    parts = scorer.parts(task, ranked)
    if scorer.asks_for_review(task):
        reviewers = _vouched_for(scorer.reviewers(task, ranked))
        if not reviewers:
            reviewers = _by_default(named(snapshot.settings.gate_agent, AGENT), ranked)
        if reviewers:
            ranked = ahead(reviewers, ranked)
            rules.append(GATE)
    is_covered = bool(ranked) and ranked[0].entry.kind == WORKFLOW and ranked[0].fits
    if len(parts) < 2 or is_covered:
        return _finish(ranked, rules, [])
    workflows = named(snapshot.settings.multi_domain_workflow, WORKFLOW)
    return _finish(_decompose(ranked, parts, workflows), [*rules, MULTI_DOMAIN], parts)


def shortlist(task: Task, scorer: Scorer) -> list[Candidate]:
    """The candidates in the order of their scores, before rule 7."""
    ranked = _lift_categories(task, scorer.rank(task), scorer)
    if scorer.is_by_hand:
        return ranked
    return merge_copies([each for each in ranked if not is_refused(task, each.entry)])


def _lift_categories(task: Task, ranked: list[Candidate], scorer: Scorer) -> list[Candidate]:
    haystack = task.whole if scorer.is_by_hand else task.haystack
    present = {each.entry.category or NO_CATEGORY for each in ranked} - {NO_CATEGORY}
    named = set(filter(haystack.names, present))
    if not named:
        return ranked
    lifted = []
    for candidate in ranked:
        category = candidate.entry.category
        if category in named:
            candidate = candidate.moved(CATEGORY, scorer.category_points(candidate), category)
        lifted.append(candidate)
    return best_first(lifted)


def _vouched_for(reviewers: list[Candidate]) -> list[Candidate]:
    return [each.moved(GATE, note="reviewers come first")._replace(fits=True) for each in reviewers]


def _by_default(agents: list[Entry], ranked: list[Candidate]) -> list[Candidate]:
    if not agents:
        return []
    agent = candidate_for(agents[0], ranked).chosen(_BY_DEFAULT)
    return [agent.moved(GATE, note="the default reviewer")]


def _decompose(
    ranked: list[Candidate], parts: list[Part], workflows: list[Entry]
) -> list[Candidate]:
    chosen = [part.candidate for part in parts]
    if not workflows:
        if ranked[0].fits:
            return ranked
        return ahead(best_first(chosen), ranked)
    words = []
    for candidate in chosen:
        words += candidate.matched()[:2]
    workflow = Candidate(workflows[0], labels=tuple(words))
    workflow = workflow.chosen(sum(each.confidence for each in chosen) / len(chosen))
    workflow = workflow.moved(
        MULTI_DOMAIN, sum(each.score for each in chosen), "the sum of its parts"
    )
    return ahead([workflow, *chosen], ranked)


def _finish(ranked: list[Candidate], rules: list[str], parts: list[Part]) -> Ranking:
    shown = ranked[:5]
    if any(move.rule == CATEGORY for each in shown for move in each.moves):
        rules = [CATEGORY, *rules]
    if any(each.is_scattered for each in shown):
        rules = [*rules, FALLBACK]
    return Ranking(ranked, rules, parts)
