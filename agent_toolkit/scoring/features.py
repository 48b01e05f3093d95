"""What the fitted models see of a task and its finalists. None of it names a word or an entry."""

from functools import cache, cached_property, lru_cache
from math import log

from agent_toolkit.records import SKILL
from agent_toolkit.scoring import constants
from agent_toolkit.scoring.candidate import Candidate
from agent_toolkit.scoring.lexicon import RELATED, TYPO
from agent_toolkit.scoring.query import LOOSE, PAIR, SYMPTOM, Query
from agent_toolkit.scoring.ranker import Weighing
from agent_toolkit.scoring.task import is_request
from agent_toolkit.text.english import rarity_of
from agent_toolkit.text.request import CODE, ERROR, FILE_NAME, FILE_TYPE, PROSE
from agent_toolkit.text.stopwords import STOPWORDS
from agent_toolkit.text.vectors import Vector, vector_of
from agent_toolkit.text.words import terms

Features = dict[str, float]

# Speech that is aimed at the assistant, answers it, or points back into the conversation.
_ADDRESS = frozenset("you your you're youre yourself".split())
_POLITE = ("can you", "could you", "would you", "will you", "you to", "you help")
_ANSWERS = frozenset("also and but no now ok okay so sorry sure thank thanks yeah yep yes".split())
_POINTERS = frozenset("above again also instead it now still that them these this those".split())
_QUESTIONS = frozenset("are did do does is was were what what's when where which who why".split())
_INCIDENTAL = 0.3  # What a word of a path or a pasted line adds to all that a task says.
_OPENING_TERMS, _MOST_CLAUSES = 2, 16
_FIRST_WORDS, _MOST_WORDS, _MOST_SPANS, _SHORTEST_CODE = 12, 70, 60, 6
_NOWHERE = 50  # The position of a name that the task does not hold.
# These keep a ratio or a logarithm finite where there are no words or no points.
_SOME_RARITY, _SOME_POINTS = 0.5, 0.2
_COMPARED = ("closeness", "similarity", "example_points", "example_closeness")


class Clause:
    def __init__(self, text: str, rarities: dict[str, float]) -> None:
        self.terms = [term for term in dict.fromkeys(terms(text)) if term in rarities]
        self.total = sum([rarities[term] for term in self.terms]) + _SOME_RARITY
        self.is_request = is_request(text)

    @cached_property
    def vector(self) -> Vector:
        return vector_of(self.terms)


_NO_CLAUSE = Clause("", {})


class TaskView:
    """What all the finalists for one task are measured against."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.rarities: dict[str, float] = {}
        for text, term in query.own.items():
            self.rarities[text] = rarity_of(term.facts.commonness)
            if term.facts.setting not in (PROSE, ERROR, CODE, FILE_TYPE):
                self.rarities[text] *= _INCIDENTAL
        self.total = sum(self.rarities.values()) + _SOME_RARITY
        steps = query.task.steps
        if len(steps) > _MOST_CLAUSES:
            steps = [*steps[: _MOST_CLAUSES // 2], *steps[-_MOST_CLAUSES // 2 :]]
        self.clauses = [Clause(step, self.rarities) for step in steps]
        self.openers: set[str] = set()
        self.orders: set[str] = set()  # The verbs and objects of the clauses that ask.
        for clause in self.clauses:
            self.openers.update(clause.terms[:1])
            if clause.is_request:
                self.orders.update(clause.terms[:_OPENING_TERMS])
        self.literals = _literals(query)
        self._plain = [word.strip(".,:;!?") for word in query.task.haystack.text.split()] or [""]
        self.function_words = sorted(STOPWORDS.intersection(self._plain[:_MOST_WORDS]))
        if self._plain[0] in STOPWORDS:
            self.function_words.append(f"^{self._plain[0]}")
        self.features = self._features()

    def clause_for(self, weighing: Weighing) -> tuple[Clause, float]:
        """The clause that an entry's summary holds best, and how well. A name counts double."""
        document = weighing.document
        held = {}
        for source, (_, term, impact) in weighing.hits.items():
            if impact > 0 and source in self.rarities and term.text in document.summary:
                held[source] = self.rarities[source] * term.likeness**2
                if term.text in document.name:
                    held[source] *= 2
        best, most = _NO_CLAUSE, 0.0
        for clause in self.clauses:
            share = sum([held[text] for text in clause.terms if text in held]) / (clause.total + 1)
            if share > most:
                best, most = clause, share
        return best, most

    def _features(self) -> Features:
        query, haystack = self.query, self.query.task.haystack
        plain = self._plain
        is_polite = any(phrase in haystack.text for phrase in _POLITE)
        known = {term.source for term in query.direct}
        unknown = sum(rarity for text, rarity in self.rarities.items() if text not in known)
        in_prose = sum(term.facts.setting == PROSE for term in query.own.values())
        return {
            "catalog_size": log(query.catalog_size),
            "task_rarity": log(self.total),
            "rarest_word": max(self.rarities.values(), default=0),
            "mean_rarity": self.total / (len(query.own) + 1),
            "content_share": min(len(query.sequence) / len(plain), 1),
            "prose_share": (in_prose + 1) / (len(query.own) + 1),
            "unknown_words": unknown / self.total,
            "addresses_assistant": not is_polite and not _ADDRESS.isdisjoint(plain),
            "answers_assistant": plain[0] in _ANSWERS,
            "points_back": len(_POINTERS.intersection(plain[:_FIRST_WORDS])),
            "is_question": plain[0] in _QUESTIONS or haystack.text.endswith("?"),
            "lines": log(query.task.typed.count("\n") + 1),
            "wording": sum([constants.WORDING.get(word, 0) for word in self.function_words]),
            "has_order": bool(self.orders),
            "reports_failure": query.task.failure,
        }


def features_of(finalists: list[Candidate]) -> list[Features]:
    """The finalists come best first."""
    view = TaskView(finalists[0].weighing.query)
    unit, best = view.query.unit, finalists[0].score
    rows = []
    for candidate in finalists:
        weighing: Weighing = candidate.weighing
        row = {
            "score": candidate.score / unit,
            "score_of_best": candidate.score / best,
            "word_score": log(max(weighing.word_score, 0) + _SOME_POINTS),
            "has_own_trigger": candidate.fits,
        }
        row |= _points(weighing)
        for features_for in (_coverage, _name, _entry, _examples):
            row |= features_for(weighing, view)
        row |= view.features
        rows.append(row)
    for name in _COMPARED:
        most = max([row[name] for row in rows])
        for row in rows:
            row[f"{name}_behind"] = most - row[name]
    return rows


@lru_cache(maxsize=5000)
def probed(subject: str, vector: Vector) -> Features:
    """How far a text leans towards talk with a coding agent, a call for a skill, and small talk."""
    return {f"{subject}_{name}": vector.cosine(direction) for name, direction in _probes().items()}


@cache
def _probes() -> dict[str, Vector]:
    return {name: Vector(values) for name, values in constants.PROBES.items()}


def probed_vectors(weighing: Weighing, clause: Clause) -> dict[str, Vector]:
    document = weighing.document
    shared = [hit.term.text for hit in weighing.hits.values() if hit.term.text in document.summary]
    return {
        "task": weighing.query.vector,
        "clause": clause.vector,
        "match": vector_of(shared),
        "entry": document.vector,
        "name": document.name_vector,
    }


def _points(weighing: Weighing) -> Features:
    """Where the points come from: some kinds come by chance more easily than others."""
    document = weighing.document
    pairs = summary_pairs = in_summary = loose = incidental = symptom = repaired = 0.0
    for points, term, impact in weighing.hits.values():
        if impact <= 0:
            continue
        if term.kind == PAIR:
            pairs += impact
            summary_pairs += document.has_summary_pair(term.text)
        elif term.kind == SYMPTOM:
            symptom = impact * term.likeness
        elif term.kind == RELATED:
            loose += points
        elif term.text in document.summary:
            in_summary += points
        incidental += points * (term.facts.setting != PROSE)
        repaired += points * (term.kind == TYPO)
    total = max(weighing.word_score, 0) + _SOME_POINTS
    return {
        "pairs": log(pairs + _SOME_POINTS),
        "summary_pairs": summary_pairs,
        "summary_points": in_summary / weighing.query.unit,
        "share_from_summary": in_summary / total,
        "share_from_synonyms": loose / total,
        "share_incidental": incidental / total,
        "share_repaired": repaired / total,
        "symptom": symptom,
        "labels": len(weighing.labels),
    }


def _coverage(weighing: Weighing, view: TaskView) -> Features:
    """How much of the task the entry accounts for."""
    document = weighing.document
    explained = strongest = 0.0
    described: dict[str, float] = {}
    for source, (_, term, impact) in weighing.hits.items():
        if source in view.rarities and impact > 0:
            rarity = view.rarities[source] * term.likeness**2
            explained += rarity
            strongest = max(strongest, rarity * impact)
            if term.text in document.summary:
                described[source] = rarity
    return {
        "unexplained": log(view.total - explained + _SOME_RARITY),
        "explained": explained / view.total,
        "in_summary": sum(described.values()) / view.total,
        "summary_words": len(described),
        "strongest_word": strongest,
        "orders_in_summary": len(view.orders.intersection(described)),
        "opening_covered": len(document.opening.intersection(view.query.known)),
        "literals": sum([literal in document.spelling for literal in view.literals]),
    }


def _name(weighing: Weighing, view: TaskView) -> Features:
    """A name says what an entry is for, so a word of it that the task lacks tells too."""
    name = weighing.document.name
    sources = {}
    for source, (_, term, impact) in weighing.hits.items():
        if term.text in name and term.kind not in LOOSE and impact > 0:
            sources[term.text] = source
    rarities = weighing.document.name_rarities
    missing = [rarity for text, rarity in rarities.items() if text not in sources]
    positions = [view.query.own[source].facts.position for source in sources.values()]
    return {
        "name_covered": 1 - sum(missing) / (sum(rarities.values()) or 1),
        "name_words": len(sources),
        "name_missing": max(missing, default=0),
        "in_name": sum(map(view.rarities.__getitem__, sources.values())) / view.total,
        "name_position": log(1 + min(positions, default=_NOWHERE)),
        "name_rivals": log(min(map(view.query.rivals, sources), default=view.query.catalog_size)),
        "name_opens": not view.openers.isdisjoint(sources.values()),
        "orders_in_name": len(view.orders.intersection(sources.values())),
    }


def _entry(weighing: Weighing, view: TaskView) -> Features:
    document, vector = weighing.document, weighing.query.vector
    lengths = document.profile.lengths
    clause, share = view.clause_for(weighing)
    features = {
        "closeness": weighing.closeness,
        "best_clause": share,
        "clause_asks": clause.is_request,
        "clause_closeness": clause.vector.cosine(document.vector),
        "clause_name_closeness": clause.vector.cosine(document.name_vector),
        "name_closeness": vector.cosine(document.name_vector),
        "is_semantic": weighing.similarity is not None,
        "similarity": weighing.similarity or 0,
        "handicap": document.handicap,
        "body_length": log(lengths["body"] + 20),
        "description_length": log(lengths["description"] + 2),
        "is_skill": document.entry.kind == SKILL,
    }
    for subject, each in probed_vectors(weighing, clause).items():
        features |= probed(subject, each)
    return features


def _examples(weighing: Weighing, view: TaskView) -> Features:
    document = weighing.document
    points = 0.0
    held = {}
    for source, (_, term, _) in weighing.hits.items():
        if term.text in document.in_examples and source in view.rarities and term.kind not in LOOSE:
            count = document.in_examples[term.text]
            points += term.weight * count / (count + 1)
            held[term.text] = view.rarities[source]
    best = 0.0
    for example in document.examples:
        shared = [rarity for text, rarity in held.items() if text in example]
        best = max(best, sum(shared) / view.total * len(shared) / len(example))
    return {
        "has_examples": bool(document.in_examples),
        "example_points": points / weighing.query.unit,
        "in_examples": sum(held.values()) / view.total,
        "best_example": best**0.5,
        "example_closeness": weighing.query.vector.cosine(document.example_vector),
    }


def _literals(query: Query) -> set[str]:
    """Names of files and pieces of code, as they are spelled."""
    found = set()
    spans = query.task.request.spans
    for at, (text, setting) in enumerate(spans[:_MOST_SPANS]):
        if setting == FILE_NAME and text.endswith("."):
            found.add((text + spans[at + 1].text).lower())
        elif setting == CODE and len(text) >= _SHORTEST_CODE:
            found.add(text.strip("`.,:;()").lower())
    return found - {""}
