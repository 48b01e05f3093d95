"""From a task to a decision, over one snapshot."""

import os
from collections import Counter

from agent_toolkit.cache.lookup import entries_named, one_entry, suggestion
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.deciding.copies import without_copies
from agent_toolkit.deciding.decision import Decision, Match, Server, Standing
from agent_toolkit.deciding.options import TRIGGERS, Options, check_options
from agent_toolkit.deciding.orders import TAUGHT, is_refused
from agent_toolkit.deciding.rules import GATE, MULTI_DOMAIN, Ranking, apply_rules
from agent_toolkit.deciding.strategy import FIRST_MATCH, Outcome, choose, contains_any
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Entry
from agent_toolkit.scoring.candidate import Candidate, Scope, Scorer, ahead, candidate_for
from agent_toolkit.scoring.constants import BARS
from agent_toolkit.scoring.full import FullScorer
from agent_toolkit.scoring.ranker import POOL
from agent_toolkit.scoring.task import Task
from agent_toolkit.system.progress import Progress

_MODEL_CANDIDATES = 20
_MODELS_CHOICE = 0.5  # The least confidence in it.


class Decider:
    def __init__(self, snapshot: Snapshot, options: Options, progress: Progress) -> None:
        check_options(options, snapshot)
        self.snapshot, self._options = snapshot, options
        self._scope = Scope(
            options.tier, options.category, options.for_agent, options.muted, options.hidden
        )
        self._floor = 0.0
        if options.unasked:
            self._floor = BARS["unasked"] if options.floor is None else options.floor
        self._scorer = self._make_scorer(progress)

    def _make_scorer(self, progress: Progress) -> Scorer:
        options = self._options
        if options.scorer == TRIGGERS:
            from agent_toolkit.scoring.triggers import TriggerScorer

            return TriggerScorer(self.snapshot, self._scope)
        embeddings = None
        if options.embedding_model:
            from agent_toolkit.scoring.semantic.embeddings import Embeddings

            embeddings = Embeddings(self.snapshot, options.embedding_model, progress)
        return FullScorer(self.snapshot, self._scope, embeddings, options.unasked)

    def rank(self, text: str) -> Ranking:
        task, options = Task(text), self._options
        ranking = apply_rules(task, self._scorer, self.snapshot, self._scope)
        ranked = ranking.candidates
        if ranking.best and not ranking.order and ranking.best.confidence < self._floor:
            ranked = [ranked[0]._replace(fits=False), *ranked[1:]]
        wanted = options.top
        if options.model:
            wanted = max(wanted, _MODEL_CANDIDATES)
        wanted = min(wanted, self.snapshot.engine.size)
        if wanted > max(POOL // 2, len(ranked)):
            ranked = ranked + without_copies(self._scorer.also_ran(task, ranked, wanted), ranked)
        return ranking._replace(candidates=ranked)

    def decide(self, task: str, ranking: Ranking, predicted: str | None) -> Decision:
        options, offered = self._options, dict[str, Entry]()

        def candidates() -> dict[str, str]:
            offered.update(self._for_the_model(ranking))
            return {name: entry.description for name, entry in offered.items()}

        if predicted is not None:
            offered[predicted] = self._named_by_predicate(predicted)
            if not self._scope._replace(tier=None, category=None).admits(offered[predicted]):
                predicted = None
        model = options.model
        if TAUGHT in ranking.rules:
            model = None  # The user's correction is not put to a vote.
        outcome = choose(task, predicted, model, candidates, _first(ranking))
        if outcome.name is None:
            decision = self._silence(task, ranking, outcome)
        elif outcome.strategy == FIRST_MATCH:
            decision = self._choice(task, ranking, outcome)
        else:
            ranking = _overruled(ranking, offered[outcome.name], by_predicate=predicted is not None)
            decision = self._choice(task, ranking, outcome)
        if options.why:
            return decision._replace(why=self._standing(options.why, decision, ranking))
        return decision

    def _silence(self, task: str, ranking: Ranking, outcome: Outcome) -> Decision:
        rules = ranking.rules if ranking.order else []
        decision = Decision(
            task, None, outcome.reason, rules, None, [], [], [], None, outcome.model_error
        )
        if not self._options.nearest:
            return decision
        from agent_toolkit.deciding.explanation import refusal

        decision = decision._replace(nearest=self._matches(ranking.candidates))
        if ranking.order or ranking.best:  # The user or a model said no, and `reason` tells.
            return decision
        return decision._replace(refusal=refusal(ranking.candidates))

    def _choice(self, task: str, ranking: Ranking, outcome: Outcome) -> Decision:
        matches, explain = self._matches(ranking.candidates), self._options.explain
        chosen = [ranking.candidates[0], *(part.candidate for part in ranking.parts)]
        return Decision(
            task=task,
            strategy=outcome.strategy,
            reason=outcome.reason,
            rules=ranking.rules,
            choice=matches[0],
            matches=matches,
            parts=[Match.of(part.candidate, explain, part.words) for part in ranking.parts],
            mcp=self._servers([candidate.entry for candidate in chosen]),
            model_error=outcome.model_error,
        )

    def _standing(self, name: str, decision: Decision, ranking: Ranking) -> Standing:
        from agent_toolkit.deciding.explanation import excluded, standing

        entry, task = one_entry(self.snapshot, name), Task(decision.task)
        if not self._scope.admits(entry):
            return excluded(entry, "the options leave it out")
        if is_refused(task, entry):
            return excluded(entry, "the task rules it out by name")
        choice = ranking.candidates[0] if decision.choice else None
        for place, candidate in enumerate(ranking.candidates, 1):
            if candidate.entry == entry:
                return standing(candidate, place, choice)
        return standing(self._scorer.assess(task, entry), None, choice)

    def ask_rules(self, task: str) -> str | None:
        """The predicate that `toolkit.toml` defines. For an agent, a bad rule costs only itself."""
        for words, skill in self.snapshot.settings.rules:
            if words and not contains_any(task, words):
                continue
            if not self._options.for_agent or entries_named(self.snapshot, skill):
                return skill
        return None

    def _matches(self, ranked: list[Candidate]) -> list[Match]:
        return [Match.of(each, self._options.explain) for each in ranked[: self._options.top]]

    def _named_by_predicate(self, name: str) -> Entry:
        if named := entries_named(self.snapshot, name):
            return named[0]
        hint = suggestion(name, [entry.id for entry in self.snapshot.entries])
        raise ToolkitError(f"the predicate names {name}, which is not in the catalog; {hint}")

    def _for_the_model(self, ranking: Ranking) -> dict[str, Entry]:
        scope = self._scope._replace(for_model=True)
        entries = [entry for entry in self.snapshot.entries if scope.admits(entry)]
        if len(entries) > _MODEL_CANDIDATES:
            ranked = (each.entry for each in ranking.candidates)
            entries = list(filter(scope.admits, ranked))[:_MODEL_CANDIDATES]
        ids = Counter(entry.id for entry in entries)
        return {entry.id if ids[entry.id] == 1 else entry.path: entry for entry in entries}

    def _servers(self, entries: list[Entry]) -> list[Server]:
        needed: dict[str, str] = {}
        for entry in entries:
            needed = self.snapshot.settings.servers_for(entry) | needed
        if not needed:
            return []
        from agent_toolkit.hosts.servers import configured_servers

        configured = configured_servers(self._options.host, os.path.realpath(os.curdir))
        return [Server(name, name.lower() in configured, needed[name]) for name in sorted(needed)]


def _first(ranking: Ranking) -> tuple[str | None, str]:
    """The first match's id, and the reason for it."""
    reason = "it is the best match"
    if ranking.order:
        reason = ranking.order.note
    elif not ranking.best:
        reason = "nothing fits"
    elif MULTI_DOMAIN in ranking.rules:
        reason = f"the task has {len(ranking.parts)} parts in different categories"
    elif GATE in ranking.rules:
        reason = "the task asks for a review"
    if not ranking.best:
        return None, reason
    return ranking.best.entry.id, reason


def _overruled(ranking: Ranking, entry: Entry, by_predicate: bool) -> Ranking:
    """A model that agrees with the rules leaves what they found."""
    chosen = candidate_for(entry, ranking.candidates).chosen(
        1.0 if by_predicate else _MODELS_CHOICE
    )
    ranked = ahead([chosen], ranking.candidates)
    if not by_predicate and ranking.best and ranking.best.entry == entry:
        return ranking._replace(candidates=ranked)
    return Ranking(ranked, [], [])
