"""From a task to a decision, over one snapshot."""

import os
from collections import Counter

from agent_toolkit.cache.lookup import entries_named, suggestion
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.deciding.copies import without_copies
from agent_toolkit.deciding.decision import Decision, Match, Server
from agent_toolkit.deciding.options import TRIGGERS, Options, check_options
from agent_toolkit.deciding.rules import GATE, MULTI_DOMAIN, Ranking, apply_rules
from agent_toolkit.deciding.strategy import FIRST_MATCH, choose, contains_any
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Entry
from agent_toolkit.scoring.candidate import Candidate, Scope, Scorer, ahead, candidate_for
from agent_toolkit.scoring.full import FullScorer
from agent_toolkit.scoring.ranker import POOL
from agent_toolkit.scoring.task import Task
from agent_toolkit.system.progress import Progress

_MODEL_CANDIDATES = 20


class Decider:
    def __init__(self, snapshot: Snapshot, options: Options, progress: Progress) -> None:
        check_options(options, snapshot)
        self.snapshot, self._options = snapshot, options
        self._scope = Scope(
            options.tier, options.category, options.for_agent, options.muted, options.hidden
        )
        self._scorer = self._make_scorer(progress)

    def _make_scorer(self, progress: Progress) -> Scorer:
        options = self._options
        if options.scorer == TRIGGERS:
            from agent_toolkit.scoring.triggers import TriggerScorer

            return TriggerScorer(self.snapshot, self._scope)
        embeddings = None
        if options.embedding_model:
            from agent_toolkit.scoring.semantic import Embeddings

            embeddings = Embeddings(self.snapshot, options.embedding_model, progress)
        return FullScorer(self.snapshot, self._scope, embeddings)

    def rank(self, text: str) -> Ranking:
        task, options = Task(text), self._options
        ranking = apply_rules(task, self._scorer, self.snapshot, self._scope)
        wanted = options.top
        if options.model:
            wanted = max(wanted, _MODEL_CANDIDATES)
        if wanted <= POOL // 2 or wanted <= len(ranking.candidates):
            return ranking
        further = self._scorer.also_ran(task, ranking.candidates, wanted)
        return ranking._replace(
            candidates=ranking.candidates + without_copies(further, ranking.candidates)
        )

    def decide(self, task: str, ranking: Ranking, predicted: str | None) -> Decision:
        options, offered = self._options, dict[str, Entry]()

        def candidates() -> dict[str, str]:
            offered.update(self._for_the_model(ranking))
            return {name: entry.description for name, entry in offered.items()}

        if predicted is not None:
            offered[predicted] = self._named_by_predicate(predicted)
            if not self._scope._replace(tier=None, category=None).admits(offered[predicted]):
                predicted = None
        outcome = choose(task, predicted, options.model, candidates, _first(ranking))
        ranked, rules, parts = ranking
        if outcome.name is None:
            nearest = self._matches(ranked) if options.nearest else None
            return Decision(
                task, None, outcome.reason, [], None, [], [], [], nearest, outcome.model_error
            )
        if outcome.strategy != FIRST_MATCH:
            entry = offered[outcome.name]
            chosen = candidate_for(entry, ranked).chosen(1.0 if predicted else 0.5)
            if predicted or not ranking.best or ranking.best.entry != entry:
                rules, parts = [], []
            ranked = ahead([chosen], ranked)
        matches = self._matches(ranked)
        return Decision(
            task=task,
            strategy=outcome.strategy,
            reason=outcome.reason,
            rules=rules,
            choice=matches[0],
            matches=matches,
            parts=[Match.of(part.candidate, options.explain, part.words) for part in parts],
            mcp=self._servers([ranked[0].entry, *(part.candidate.entry for part in parts)]),
            model_error=outcome.model_error,
        )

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
    if not ranking.best:
        return None, "nothing fits"
    reason = "it is the best match"
    if MULTI_DOMAIN in ranking.rules:
        reason = f"the task has {len(ranking.parts)} parts in different categories"
    elif GATE in ranking.rules:
        reason = "the task asks for a review"
    return ranking.best.entry.id, reason
