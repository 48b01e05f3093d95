"""Rule 7 for the scorer `full`: whether a candidate fits, and how sure we are."""

from functools import lru_cache
from math import exp, log

from agent_toolkit.scoring import constants, formula
from agent_toolkit.scoring.candidate import Candidate
from agent_toolkit.scoring.lexicon import RELATED
from agent_toolkit.scoring.query import PAIR, Query
from agent_toolkit.scoring.weighing import Weighing

# Speech that is aimed at the assistant or that answers it, and not a task.
_ADDRESS = ("you", "your", "youre", "yourself")
_POLITE = ("can you", "could you", "would you", "will you", "you to", "you help")
_ANSWERS = ("yes", "yeah", "yep", "no", "ok", "okay", "sure", "thanks", "thank", "sorry", "let's")
_EVERYDAY_ZIPF, _LEAST_RARITY, _MOST_RARITY = 6.2, 0.1, 3.2
_SUREST = 0.99

Features = dict[str, float]


def judge(ranked: list[Candidate]) -> list[Candidate]:
    judged = []
    scores = [candidate.score for candidate in ranked]
    for candidate in ranked:
        if candidate.score <= 0:
            continue
        weights = constants.CONFIDENCE
        if candidate.weighing.similarity is not None:
            weights = constants.SEMANTIC_CONFIDENCE
        fit = fit_of(candidate)
        odds = formula.logit(weights, confidence_features(candidate, fit, scores))
        candidate = candidate._replace(
            fits=candidate.fits or fit > 0,
            estimate=min(formula.sigmoid(odds), _SUREST),
            chance_of_fitting=formula.sigmoid(min(fit, 0)),
        )
        judged.append(candidate)
    return judged


def fit_of(candidate: Candidate) -> float:
    is_semantic = candidate.weighing.similarity is not None
    weights = constants.SEMANTIC_FIT if is_semantic else constants.FIT
    return formula.logit(weights, fit_features(candidate))


def fit_features(candidate: Candidate) -> Features:
    """Absolute evidence. The best of a bad list ranks first too, so rank is no evidence."""
    weighing = candidate.weighing
    features = _of_task(weighing.query) | _strength(candidate) | _coverage(weighing)
    if weighing.similarity is not None:
        features["similarity"] = weighing.similarity
    return features


def confidence_features(candidate: Candidate, fit: float, scores: list[float]) -> Features:
    is_semantic = candidate.weighing.similarity is not None
    table = constants.SEMANTIC if is_semantic else constants.RANKING
    scale = table["sharpness"] / candidate.weighing.query.unit
    best = max(scores)
    total = sum([exp((score - best) * scale) for score in scores]) + 1e-9
    share = min(exp((candidate.score - best) * scale) / total, _SUREST)
    return {"fit": log(formula.sigmoid(fit / 2)), "lead": log((share + 1e-4) / (1 - share))}


@lru_cache(maxsize=8)
def _rarities(query: Query) -> dict[str, float]:
    """How far each of the task's terms is from everyday English, whatever the catalog."""
    return {
        text: min(max(_EVERYDAY_ZIPF - term.facts.commonness, _LEAST_RARITY), _MOST_RARITY)
        for text, term in query.own.items()
    }


@lru_cache(maxsize=8)
def _of_task(query: Query) -> Features:
    haystack, rarities = query.task.haystack, _rarities(query)
    is_polite = any(map(haystack.holds, _POLITE))
    known = {term.source for term in query.known.values() if term.kind != RELATED}
    unknown = sum(rarity for text, rarity in rarities.items() if text not in known)
    length = len(query.sequence)
    return {
        "catalog_size": log(query.catalog_size),
        "task_rarity": log(sum(rarities.values()) + 0.5),
        "rarest_word": max(rarities.values(), default=0),
        "content_share": length / max(length, len(haystack.text.split())),
        "unknown_words": unknown / (sum(rarities.values()) + 0.5),
        "addresses_assistant": not is_polite and any(map(haystack.holds, _ADDRESS)),
        "answers_assistant": haystack.text.partition(" ")[0].strip(",.!") in _ANSWERS,
    }


def _strength(candidate: Candidate) -> Features:
    """How many points there are, and how many of them are of the kinds that come by chance."""
    weighing = candidate.weighing
    pairs = only_in_body = by_synonym = 0.0
    for points, term, impact in weighing.hits.values():
        if term.kind == PAIR:
            pairs += max(impact, 0)
        elif points > 0:
            only_in_body += points * (term.text not in weighing.document.summary)
            by_synonym += points * (term.kind == RELATED)
    score = log(max(weighing.word_score, 0) + 0.2)
    return {
        "score": score,
        "score_by_catalog_size": score * log(weighing.query.catalog_size),
        "score_for_task_length": min(candidate.score / weighing.query.unit, 3),
        "pairs": log(pairs + 0.2),
        "only_in_body": log(only_in_body + 0.2),
        "by_synonym": log(by_synonym + 0.2),
        "body_length": log(weighing.document.profile.lengths[-1] + 20),
    }


def _coverage(weighing: Weighing) -> Features:
    """How much of the task the entry accounts for."""
    document, rarities = weighing.document, _rarities(weighing.query)
    explained = in_summary = strongest = in_name = summary_words = 0.0
    for source, (_, term, impact) in weighing.hits.items():
        if term.kind != PAIR and impact > 0:
            rarity = rarities[source] * term.likeness**2
            explained += rarity
            in_name += rarity * (term.text in document.name)
            in_summary += rarity * (term.text in document.summary)
            summary_words += term.kind != RELATED and term.text in document.summary
            strongest = max(strongest, rarity * impact)
    total = sum(rarities.values()) + 0.5
    named = sum(term in weighing.query.known for term in document.name)
    return {
        "unexplained": log(total - explained + 0.5),
        "in_summary": in_summary / total,
        "strongest_word": strongest,
        "name_covered": named / max(len(document.name), 1),
        "in_name": in_name / total,
        "summary_words": log(1 + summary_words),
    }
