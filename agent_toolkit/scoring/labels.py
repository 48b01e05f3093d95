"""What names, triggers and "not for" clauses say beyond the weight of their words."""

from collections import Counter

from agent_toolkit.cache.engine import ANYWHERE, Engine
from agent_toolkit.scoring.lexicon import RELATED
from agent_toolkit.scoring.weighed import Contest, Weighed
from agent_toolkit.text.english import commonness
from agent_toolkit.text.words import terms

EVERYDAY = 5.6  # The Zipf value from which a word is too common to be a trigger.
_ORDINARY = 3.7  # From here, a word is as likely meant in its plain sense as for a product.
_MOST_USERS = 10  # A trigger whose word more entries use than this is not one entry's own.
_RULED_OUT = 0.5  # The share of its score that an entry loses on a task that it is not for.
_MOST_LABELS = 30  # More is stuffing.


def weigh_labels(contest: Contest, engine: Engine) -> None:
    """A telling trigger that one entry alone declares is evidence enough by itself."""
    holders = Counter(label for candidate in contest.candidates for label in candidate.labels)
    for candidate in contest.candidates:
        if word := _name_used_as_plain_word(candidate):
            candidate.move("plain-word", -candidate.score, f"“{word}” is not the name here")
        elif candidate.document.is_not_for(contest.query.own.keys()):
            candidate.move("not-for", -candidate.score * _RULED_OUT, "the description rules it out")
            candidate.word_score *= 1 - _RULED_OUT
        elif len(candidate.document.labels) <= _MOST_LABELS:
            own = (label for label in candidate.labels if holders[label] == 1)
            candidate.is_called_for = any(_is_telling(label, engine) for label in own)
    called = [candidate for candidate in contest.candidates if candidate.is_called_for]
    if called and engine.size <= _MOST_USERS:
        # So few entries give no measure of a word's rarity, and the author's word is worth more.
        chosen = max(called, key=lambda candidate: candidate.score)
        rivals = [each.score for each in contest.candidates if not each.labels]
        if (behind := max(rivals, default=0) - chosen.score) >= 0:
            chosen.move("trigger", behind + 0.01, "only this entry declares it")


def _is_telling(label: str, engine: Engine) -> bool:
    own = terms(label)
    if " " not in label and all(commonness(term) >= EVERYDAY for term in own):
        return False
    return min((engine.count(ANYWHERE, term) for term in own), default=0) <= _MOST_USERS


def _name_used_as_plain_word(candidate: Weighed) -> str | None:
    """The product Linear is not meant by "fit a linear model".

    The signs: the skill writes its name only with a capital, the task writes it in lower case
    before another content word, and nothing else in the task is in the skill's summary.
    """
    document, query = candidate.document, candidate.contest.query
    term = query.own.get(document.name[0]) if len(document.name) == 1 else None
    if not term or commonness(term.text) < _ORDINARY or term.word in candidate.entry.triggers:
        return None
    others = {t.text for _, t, _ in candidate.hits.values() if t is not term and t.kind != RELATED}
    following = query.spellings[query.sequence.index(term.text) + 1 :]
    description = candidate.entry.description
    is_plain = (
        following
        and f"{term.word} {following[0]}" in candidate.contest.task
        and others.isdisjoint(document.summary)
        and term.word.capitalize() in description
        and term.word not in description
    )
    return term.word if is_plain else None
