"""What names, triggers and "not for" clauses say beyond the weight of their words."""

from collections import Counter

from agent_toolkit.cache.engine import ANYWHERE, Engine
from agent_toolkit.scoring.candidate import Candidate, ahead
from agent_toolkit.scoring.query import LOOSE
from agent_toolkit.scoring.ranker import Weighing
from agent_toolkit.text.english import commonness
from agent_toolkit.text.vectors import vector_of
from agent_toolkit.text.words import terms

EVERYDAY = 5.6  # The Zipf value from which a word is too common to be a trigger.
_ORDINARY = 3.7  # From here, a word is as likely meant in its plain sense as for a product.
_SAME_FIELD = 0.2  # From this cosine, a word belongs to a description's subject.
_MOST_USERS = 10  # A trigger whose word more entries use than this is not one entry's own.
_RULED_OUT = 0.5  # The share of its score that an entry loses on a task that it is not for.
_MOST_LABELS = 30  # More is stuffing.


def weigh_labels(candidates: list[Candidate], engine: Engine) -> list[Candidate]:
    """A telling trigger that one entry alone declares is evidence enough by itself."""
    holders = Counter(label for candidate in candidates for label in candidate.labels)
    weighed = [_weighed(candidate, holders, engine) for candidate in candidates]
    called = [candidate for candidate in weighed if candidate.fits]
    if called and engine.size <= _MOST_USERS:
        # So few entries give no measure of a word's rarity, and the author's word is worth more.
        chosen = max(called, key=lambda candidate: candidate.score)
        behind = max((each.score for each in weighed if not each.labels), default=0) - chosen.score
        if behind >= 0:
            lifted = chosen.moved("trigger", behind + 0.01, "only this entry declares it")
            return ahead([lifted], weighed)
    return weighed


def _weighed(candidate: Candidate, holders: Counter[str], engine: Engine) -> Candidate:
    weighing: Weighing = candidate.weighing
    if word := _name_used_as_plain_word(weighing):
        return candidate.moved("plain-word", -candidate.score, f"“{word}” is not the name here")
    if weighing.document.is_not_for(weighing.query.own.keys()):
        weighing = weighing._replace(word_score=weighing.word_score * (1 - _RULED_OUT))
        lost = -candidate.score * _RULED_OUT
        return candidate._replace(weighing=weighing).moved(
            "not-for", lost, "the description rules it out"
        )
    if len(weighing.document.labels) <= _MOST_LABELS:
        for label in candidate.labels:
            if holders[label] == 1 and _is_telling(label, engine):
                return candidate._replace(fits=True)
    return candidate


def _is_telling(label: str, engine: Engine) -> bool:
    own = terms(label)
    if " " not in label and all(commonness(term) >= EVERYDAY for term in own):
        return False
    return min((engine.count(ANYWHERE, term) for term in own), default=0) <= _MOST_USERS


def _name_used_as_plain_word(weighing: Weighing) -> str | None:
    """The product Linear is not meant by "fit a linear model".

    The signs: the skill writes its name only with a capital, the task writes it in lower case
    before a word from another field, and nothing else in the task is in the skill's summary.
    """
    document, query = weighing.document, weighing.query
    if len(document.name) != 1 or document.name[0] not in query.own:
        return None
    term, description = query.own[document.name[0]], document.entry.description
    is_proper_name = term.word.capitalize() in description and term.word not in description
    if not is_proper_name or commonness(term.text) < _ORDINARY:
        return None
    for hit in weighing.hits.values():
        if (
            hit.term is not term
            and hit.term.kind not in LOOSE
            and hit.term.text in document.summary
        ):
            return None
    following = query.spellings[query.sequence.index(term.text) + 1 :][:1]
    if not following or f"{term.word} {following[0]}" not in query.task.text:
        return None
    subject = vector_of(sorted(document.summary - {term.text}))
    if vector_of(terms(following[0])).cosine(subject) >= _SAME_FIELD:
        return None
    return term.word
